#include "cli/command.h"

#include "cli/output.h"

static gboolean as_json, as_csv, with_cpu;
static const char *kind_word = "blocks", *by_word = "site";

static const GOptionEntry options[] = {
    {"of", 0, 0, G_OPTION_ARG_STRING, &kind_word,
     "blocks (the default), events, values, counters, spans or sections", "KIND"},
    {"by", 0, 0, G_OPTION_ARG_STRING, &by_word,
     "A row for each site (the default), name or section", "WHAT"},
    {"cpu", 0, 0, G_OPTION_ARG_NONE, &with_cpu, "Add the share of the time that was spent on a CPU",
     NULL},
    {"json", 0, 0, G_OPTION_ARG_NONE, &as_json, "Print JSON, with times in nanoseconds", NULL},
    {"csv", 0, 0, G_OPTION_ARG_NONE, &as_csv, "Print CSV, with times in nanoseconds", NULL},
    {0},
};

static void print(ProfCapture *capture, enum prof_kind kind, ProfGroupBy by)
{
    g_autoptr(ProfGrouping) grouping =
        by != PROF_BY_SITE || with_cpu ? prof_grouping_new(capture, kind, by, with_cpu) : NULL;
    ProfProgress progress = prof_progress_on_terminal("Grouping");
    if (grouping)
        prof_grouping_update(grouping, &progress);
    prof_show_status(NULL);

    g_autoptr(GPtrArray) rows =
        grouping ? prof_grouping_dup_tallies(grouping) : prof_sheet_dup_rows(capture, kind, FALSE);
    ProfSheet sheet = prof_sheet_for(kind, by, with_cpu);
    prof_sheet_sort(&sheet, rows, sheet.sorted_by, FALSE);
    prof_print_sheet(&sheet, rows, as_json ? PROF_AS_JSON : as_csv ? PROF_AS_CSV : PROF_AS_TABLE);
    if (rows->len == 0 && !prof_capture_is_empty(capture))
        prof_say("%s: It has no %s%s.", capture->path,
                 kind == PROF_KIND_BLOCK || kind >= PROF_KIND_SPAN ? "finished " : "", kind_word);
}

static int run(const ProfCommand *command, char **operands)
{
    static const char *const kinds[] = {"blocks", "events",   "values", "counters",
                                        "spans",  "sections", NULL};
    int kind = prof_choose(command, "--of", kind_word, kinds);
    int by = kind < 0 ? -1
                      : prof_choose(command, "--by", by_word,
                                    (const char *[]){"site", "name", "section", NULL});
    if (by < 0)
        return PROF_EXIT_USAGE;
    if (as_json && as_csv)
        return prof_say_usage(command, "give --json or --csv, not both");
    if (!prof_grouping_is_possible(kind, by))
        return prof_say_usage(command, "%s cannot be split by %s", kind_word, by_word);
    if (with_cpu && kind != PROF_KIND_BLOCK && kind != PROF_KIND_SECTION)
        return prof_say_usage(command, "--cpu is for blocks and sections");

    g_autoptr(ProfCapture) capture = prof_load_aloud(operands[0]);
    if (capture)
        print(capture, kind, by);
    return capture ? PROF_EXIT_OK : PROF_EXIT_FAILED;
}

const ProfCommand prof_stats_command = {
    .name = "stats",
    .operands = "FILE [--of KIND] [--by WHAT] [--cpu] [--json | --csv]",
    .summary = "Print each site's count and times, largest total first",
    .details = "Self time is a block's own, without its children's. The median is within 1%, and\n"
               "the other figures are exact. Unfinished blocks are left out.",
    .options = options,
    .fewest_operands = 1,
    .most_operands = 1,
    .run = run,
};
