#include "cli/listing.h"
#include "cli/scope.h"

static gboolean with_cpu, per_frame, is_tree, is_bottom_up, explains;
static const char *kind_word = "blocks", *by_word = "site";

static const GOptionEntry options[] = {
    {"of", 0, 0, G_OPTION_ARG_STRING, &kind_word,
     "blocks (the default), events, values, counters, spans, sections, frames, threads or "
     "bookmarks",
     "KIND"},
    {"by", 0, 0, G_OPTION_ARG_STRING, &by_word,
     "A row for each site (the default), name or section", "WHAT"},
    {"tree", 0, 0, G_OPTION_ARG_NONE, &is_tree, "The call tree, from the threads down", NULL},
    {"bottom-up", 0, 0, G_OPTION_ARG_NONE, &is_bottom_up,
     "The call tree, from each site up to its callers", NULL},
    {"explain", 0, 0, G_OPTION_ARG_NONE, &explains,
     "What took longer in one --frame than in a typical one", NULL},
    {"per-frame", 0, 0, G_OPTION_ARG_NONE, &per_frame,
     "Add the mean and the most time and calls for a frame", NULL},
    {"cpu", 0, 0, G_OPTION_ARG_NONE, &with_cpu, "Add the share of the time that was spent on a CPU",
     NULL},
    {0},
};

/* Returns the exit status. */
static int read_question(const ProfCommand *command, ProfQuestion *question)
{
    static const char *const kinds[] = {"blocks",   "events", "values",  "counters",  "spans",
                                        "sections", "frames", "threads", "bookmarks", NULL};
    int kind = prof_choose(command, "--of", kind_word, kinds);
    int by = kind < 0 ? -1
                      : prof_choose(command, "--by", by_word,
                                    (const char *[]){"site", "name", "section", NULL});
    if (by < 0 || !prof_check_scope_options(command) || !prof_check_listing_options(command))
        return PROF_EXIT_USAGE;
    int topic = explains       ? PROF_TOPIC_EXPLANATION
                : is_bottom_up ? PROF_TOPIC_BOTTOM_UP
                : is_tree      ? PROF_TOPIC_TOP_DOWN
                               : kind;
    const char *what = explains       ? "an explanation"
                       : is_bottom_up ? "a bottom-up tree"
                       : is_tree      ? "a tree"
                                      : kind_word;
    gint64 budget_ns = prof_get_budget_option_ns();
    if (topic != kind && (kind != PROF_KIND_BLOCK || (explains && (is_tree || is_bottom_up))))
        return prof_say_usage(command, "give one of --of, --tree and --explain");
    if (explains && !prof_has_frame_option())
        return prof_say_usage(command, "--explain needs one frame: --frame N, or --frame worst");
    if (!prof_topic_can_group(topic, by))
        return prof_say_usage(command, "%s cannot be split by %s", what, by_word);
    if (with_cpu && topic != PROF_KIND_BLOCK && topic != PROF_KIND_SECTION)
        return prof_say_usage(command, "--cpu is for blocks and sections");
    if (per_frame && !prof_topic_has_frame_figures(topic))
        return prof_say_usage(command, "--per-frame is for blocks and for --tree");
    gboolean is_list = topic >= PROF_TOPIC_FRAMES && topic <= PROF_TOPIC_BOOKMARKS;
    gboolean is_shared = topic == PROF_KIND_SPAN || topic == PROF_KIND_COUNTER;
    const char *idle_option = prof_find_filter_option(
        (is_list && topic != PROF_TOPIC_THREADS) || is_shared, is_list || is_shared,
        is_list || explains, topic > PROF_TOPIC_FRAMES);
    if (idle_option)
        return prof_say_usage(command, "%s is not for %s", idle_option, what);
    if (budget_ns && topic != PROF_TOPIC_FRAMES)
        return prof_say_usage(command, "--budget is for --of frames");
    *question = (ProfQuestion){topic,
                               PROF_WHOLE_SCOPE,
                               by,
                               with_cpu,
                               per_frame,
                               .all_frames = TRUE,
                               .budget_ns = budget_ns};
    return PROF_EXIT_OK;
}

static void say_why_empty(const ProfCapture *capture, const ProfQuestion *question)
{
    gboolean is_timed = question->topic == PROF_KIND_BLOCK ||
                        (question->topic >= PROF_KIND_SPAN && question->topic <= PROF_TOPIC_FRAMES);
    if (explains)
        prof_say("%s: Nothing in that frame took longer than it typically does.", capture->path);
    else if (!prof_capture_is_empty(capture))
        prof_say("%s: %s has no %s%s.", capture->path,
                 prof_scope_is_whole(&question->scope) ? "It" : "The part that was asked for",
                 is_timed ? "finished " : "", kind_word);
}

static int run(const ProfCommand *command, char **operands)
{
    ProfQuestion question = {0};
    int status = read_question(command, &question);
    if (status != PROF_EXIT_OK)
        return status;
    g_autoptr(ProfCapture) capture = prof_load_aloud(operands[0]);
    g_auto(ProfScope) scope = PROF_WHOLE_SCOPE;
    if (!capture || !prof_resolve_scope(capture, &scope))
        return PROF_EXIT_FAILED;
    const ProfPreset *preset = prof_get_preset(capture->path);
    question.scope = scope;
    question.budget_ns = question.budget_ns ? question.budget_ns : preset->budget_ns;

    g_autoptr(GError) error = NULL;
    ProfProgress progress = prof_progress_on_terminal("Adding up");
    g_autoptr(ProfReport) report = prof_report_ask(capture, &question, &progress, &error);
    if (!report)
        return prof_say_error(error);
    status = prof_print_report(command, report, preset->lists[PROF_PRESET_HIDDEN_COLUMNS]);
    if (report->rows->len == 0)
        say_why_empty(capture, &question);
    return status;
}

const ProfCommand prof_stats_command = {
    .name = "stats",
    .operands = "FILE [OPTION...]",
    .summary = "Print statistics, a call tree, or why a frame was slow",
    .details =
        "Self time is a block's own, without its children's. Percentiles are within 1%, and the\n"
        "other figures are exact. Blocks count if they lie wholly in the range. For example:\n\n"
        "  prof stats run.prof --sort self --top 10\n"
        "  prof stats run.prof --of frames --top 5\n"
        "  prof stats run.prof --frame worst --explain\n"
        "  prof stats run.prof --tree --thread main --from 2s --to 3s",
    .options = {options, prof_range_options, prof_filter_options, prof_preset_options,
                prof_budget_options, prof_listing_options},
    .fewest_operands = 1,
    .most_operands = 1,
    .run = run,
};
