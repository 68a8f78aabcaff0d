#include "formats/export.h"

#include "cli/scope.h"

static char *output, *format_word, *table_word;

static const GOptionEntry options[] = {
    {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output,
     "The file to write: .prof, .json, .html or .csv", "FILE"},
    {"format", 0, 0, G_OPTION_ARG_STRING, &format_word,
     "prof, easy, chrome, html or csv, whatever the file's name", "FORMAT"},
    {"of", 0, 0, G_OPTION_ARG_STRING, &table_word, "For CSV: stats (the default), frames or blocks",
     "TABLE"},
    {0},
};

/* Negative once it has said what is wrong. */
static int choose_form(const ProfCommand *command)
{
    /* In the order of ProfExportForm. */
    static const char *const formats[] = {"prof", "easy", "chrome", "html", "csv", NULL},
                             *const tables[] = {"stats", "frames", "blocks", NULL};
    int form = format_word ? prof_choose(command, "--format", format_word, formats)
                           : (int)prof_export_form_of(output);
    if (form == PROF_EXPORT_FORMS)
        return -prof_say_usage(
            command, "end the file's name in .prof, .json, .html or .csv, or give --format");
    if (form < 0 || !table_word)
        return form;
    if (form != PROF_EXPORT_CSV_STATS)
        return -prof_say_usage(command, "--of is for CSV");
    int table = prof_choose(command, "--of", table_word, tables);
    return table < 0 ? table : form + table;
}

static int run(const ProfCommand *command, char **operands)
{
    if (!output)
        return prof_say_usage(command, "name the file to write with -o");
    int form = choose_form(command);
    if (form < 0 || !prof_check_scope_options(command))
        return PROF_EXIT_USAGE;
    g_autoptr(GError) error = NULL;
    if (!prof_check_writable(output, &error))
        return prof_say_error(error);

    g_autoptr(ProfCapture) capture = prof_load_aloud(operands[0]);
    g_auto(ProfScope) scope = PROF_WHOLE_SCOPE;
    if (!capture || !prof_resolve_scope(capture, &scope))
        return PROF_EXIT_FAILED;
    g_autoptr(GString) omissions = g_string_new(NULL);
    ProfProgress progress = prof_progress_of_saving("Writing");
    if (!prof_export(capture, (ProfExcerpt){scope.range, .budget_ns = prof_get_budget_option_ns()},
                     (ProfExportForm)form, output, omissions, &progress, &error))
        return prof_say_error(error);
    prof_say("wrote %s%s%s", output,
             omissions->len ? ", without what that format cannot hold: " : "", omissions->str);
    return PROF_EXIT_OK;
}

const ProfCommand prof_export_command = {
    .name = "export",
    .operands = "FILE -o FILE.prof|json|html|csv [--format easy] [OPTION...]",
    .summary = "Write a capture as a web page, a Chrome trace, CSV, or for easy_profiler",
    .details = "Like every command, it also reads easy_profiler's files and Chrome traces.",
    .options = {options, prof_range_options, prof_budget_options},
    .fewest_operands = 1,
    .most_operands = 1,
    .run = run,
};
