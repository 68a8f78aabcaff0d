#include "cli/command.h"
#include "reader/write/symbols.h"

static GStrv folders;

static const GOptionEntry options[] = {
    {"debug-dir", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &folders,
     "Look for programs and debug files in this folder too, and below it. May be repeated", "DIR"},
    {0},
};

/* What is known of one module's addresses. */
typedef struct {
    const ProfDescriptor *module;
    guint n_addresses, n_named, n_with_lines;
} Tally;

static int compare_tallies(gconstpointer a, gconstpointer b)
{
    return strcmp(((const Tally *)a)->module->file, ((const Tally *)b)->module->file);
}

static GHashTable *dup_tallies(ProfCapture *capture, GHashTable *addresses)
{
    GHashTable *tallies = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    GHashTableIter all;
    g_hash_table_iter_init(&all, addresses);
    for (gpointer key; g_hash_table_iter_next(&all, &key, NULL);) {
        const ProfDescriptor *module = prof_capture_find_module(capture, (guint64)key);
        if (!module || (guint32)(guint64)key == 0)
            continue;
        if (!g_hash_table_contains(tallies, module))
            g_hash_table_insert(tallies, (gpointer)module,
                                g_memdup2(&(Tally){.module = module}, sizeof(Tally)));
        Tally *tally = g_hash_table_lookup(tallies, module);
        ProfCodePlace place;
        gboolean is_known =
            prof_capture_find_code_place(capture, (guint64)key, &place, &(gboolean){FALSE});
        tally->n_addresses++;
        tally->n_named += is_known && *place.frames[0].function;
        tally->n_with_lines += is_known && place.frames[0].line;
    }
    return tallies;
}

static void say_tally(ProfCapture *capture, const Tally *tally)
{
    const ProfDescriptor *module = tally->module;
    switch (prof_capture_check_module(capture, module)) {
    case PROF_MODULE_MISSING:
        prof_say("%s: no file with the build id %s was found, so it has only addresses",
                 module->file, module->function);
        break;
    case PROF_MODULE_OTHER_BUILD:
        prof_say("%s: the file there is another build than %s, which was recorded, so it has only "
                 "addresses",
                 module->file, module->function);
        break;
    case PROF_MODULE_FOUND:
        prof_say("%s: of %s, %s with names and %s with lines", module->file,
                 prof_words_counted(tally->n_addresses, "place").text,
                 prof_words_count(tally->n_named).text, prof_words_count(tally->n_with_lines).text);
        break;
    }
}

static int run(const ProfCommand *command, char **operands)
{
    for (char **folder = folders; folder && *folder; folder++)
        if (!g_file_test(*folder, G_FILE_TEST_IS_DIR))
            return prof_say_usage(command, "%s is not a folder", *folder);
    g_autoptr(GError) error = NULL;
    g_autoptr(ProfCapture) capture = prof_capture_open(operands[0], &error);
    if (capture)
        prof_capture_search_symbols(capture, (ProfSearchPath){g_strdupv(folders), TRUE, NULL});
    ProfProgress progress = prof_progress_of_saving("Finding symbols");
    g_autoptr(GHashTable) addresses = capture && prof_capture_load(capture, &progress, &error)
                                          ? prof_capture_dup_addresses(capture, &progress, &error)
                                          : NULL;
    if (!addresses)
        return prof_say_error(error);
    if (g_hash_table_size(addresses) == 0 || prof_capture_is_imported(capture)) {
        prof_say("%s has no addresses that need symbols", operands[0]);
        return PROF_EXIT_OK;
    }
    if (!prof_capture_save(capture, operands[0], &progress, &error))
        return prof_say_error(error);

    g_autoptr(GHashTable) tallies = dup_tallies(capture, addresses);
    g_autoptr(GList) sorted = g_list_sort(g_hash_table_get_values(tallies), compare_tallies);
    for (const GList *link = sorted; link; link = link->next)
        say_tally(capture, link->data);
    return PROF_EXIT_OK;
}

const ProfCommand prof_symbolize_command = {
    .name = "symbolize",
    .operands = "FILE [--debug-dir DIR]...",
    .summary = "Add the names and lines of functions to a capture",
    .details = "Files are found by their build ids, so another build's names are never used.\n"
               "If DEBUGINFOD_URLS is set, those servers are asked too.",
    .options = {options},
    .fewest_operands = 1,
    .most_operands = 1,
    .run = run,
};
