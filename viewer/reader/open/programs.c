#include "reader/open/programs.h"

#include "base/words.h"
#include "format/control.h"
#include "reader/open/recovery.h"
#include "reader/open/spool.h"
#include "recover/prune.h"
#include "recover/removals.h"

static bool add_place(const char *directory, void *places)
{
    if (!g_ptr_array_find_with_equal_func(places, directory, g_str_equal, NULL))
        g_ptr_array_add(places, g_strdup(directory));
    return false;
}

static GStrv list_places(enum prof_directory which)
{
    GPtrArray *places = g_ptr_array_new_null_terminated(1, NULL, TRUE);
    prof_directory_visit_places(which, PROF_THIS_USER, add_place, places);
    return (GStrv)g_ptr_array_free(places, FALSE);
}

GStrv prof_list_own_files(enum prof_directory which, const char *suffix, gboolean in_use)
{
    g_autoptr(GStrvBuilder) paths = g_strv_builder_new();
    g_auto(GStrv) places = list_places(which);
    for (char **place = places; *place; place++) {
        g_autoptr(GDir) directory = g_dir_open(*place, 0, NULL);
        for (const char *name; directory && (name = g_dir_read_name(directory));) {
            g_autofree char *file = g_build_filename(*place, name, NULL);
            if (g_str_has_suffix(name, suffix) && prof_file_is_locked(file) == in_use)
                g_strv_builder_add(paths, file);
        }
    }
    return g_strv_builder_end(paths);
}

void prof_programs_prune(void)
{
    g_auto(GStrv) places = list_places(PROF_DIRECTORY_RUNTIME);
    for (char **place = places; *place; place++)
        prof_remains_prune(*place, PROF_PRUNE_FULLY, NULL);
    prof_segments_prune();
}

static char *describe_removal(const struct prof_removal *removal)
{
    g_autofree char *program =
        prof_printable(*removal->program ? removal->program : "other programs");
    g_autoptr(GDateTime) time =
        g_date_time_new_from_unix_local(removal->last_wall_time_ns / 1000000000);
    g_autofree char *when = time ? g_date_time_format(time, "%F %R") : g_strdup("");
    return g_strdup_printf("The records of %s %s of %s (%s) were removed unread, since only %d "
                           "programs' or %d MiB are "
                           "kept%s. The last was process %" G_GUINT64_FORMAT ", at %s.",
                           prof_words_count(removal->n_processes).text,
                           removal->n_processes == 1 ? "process" : "processes", program,
                           prof_words_counted(removal->blocks, "block").text,
                           PROF_REMAINS_MOST_FILES, PROF_REMAINS_MOST_BYTES >> 20,
                           removal->had_output ? ", and the output file had gone" : "",
                           removal->last_process_id, when);
}

GStrv prof_programs_dup_removals(void)
{
    GPtrArray *sentences = g_ptr_array_new_null_terminated(1, NULL, TRUE);
    g_auto(GStrv) places = list_places(PROF_DIRECTORY_RUNTIME);
    struct prof_removal tallies[PROF_REMOVAL_TALLIES];
    for (char **place = places; *place; place++)
        for (int i = 0, n = prof_removals_read(*place, tallies) ? PROF_REMOVAL_TALLIES : 0; i < n;
             i++)
            if (tallies[i].n_processes > 0)
                g_ptr_array_add(sentences, describe_removal(&tallies[i]));
    return (GStrv)g_ptr_array_free(sentences, FALSE);
}

static void free_program(gpointer data)
{
    ProfProgram *program = data;
    g_free(program->name);
    g_free(program->address);
    g_free(program->token);
    g_free(program->remains);
    g_free(program);
}

static int compare_programs(gconstpointer left, gconstpointer right)
{
    const ProfProgram *a = *(ProfProgram *const *)left;
    const ProfProgram *b = *(ProfProgram *const *)right;
    return (a->process_id > b->process_id) - (a->process_id < b->process_id);
}

static void add_remains(GPtrArray *programs, gboolean with_ended)
{
    g_auto(GStrv) paths = prof_list_own_files(PROF_DIRECTORY_RUNTIME, PROF_MAPPING_SUFFIX, FALSE);
    for (char **path = paths; *path; path++) {
        g_autoptr(ProfRemains) remains = prof_remains_open(*path);
        if (!remains || !prof_remains_stand_alone(remains) ||
            remains->head.fate == PROF_FATE_FINISHED ||
            !(prof_remains_check_death(remains) || with_ended))
            continue;
        ProfProgram program = {.process_id = remains->info.process_id,
                               .name = prof_printable(remains->info.facts[PROF_FACT_PROGRAM]),
                               .remains = g_strdup(*path),
                               .has_ring = remains->head.has_ring != 0};
        g_ptr_array_add(programs, g_memdup2(&program, sizeof program));
    }
}

GPtrArray *prof_programs_list_listening(void)
{
    GPtrArray *programs = g_ptr_array_new_with_free_func(free_program);
    g_auto(GStrv) paths = prof_list_own_files(PROF_DIRECTORY_RUNTIME, PROF_LISTING_SUFFIX, TRUE);
    for (char **path = paths; *path; path++) {
        g_autofree char *bytes = NULL;
        gsize size;
        struct prof_listing listing;
        if (!g_file_get_contents(*path, &bytes, &size, NULL) ||
            !prof_listing_read((const guint8 *)bytes, size, &listing))
            continue;
        ProfProgram *program = g_new(ProfProgram, 1);
        *program = (ProfProgram){
            .process_id = listing.process_id,
            .port = listing.port,
            .name = prof_printable(listing.program),
            .address = g_strdup_printf(strchr(listing.host, ':') ? "[%s]:%u" : "%s:%u",
                                       listing.host, listing.port),
            .token = g_strdup(listing.token),
        };
        g_ptr_array_add(programs, program);
    }
    g_ptr_array_sort(programs, compare_programs);
    return programs;
}

static GPtrArray *list_programs(gboolean with_ended)
{
    GPtrArray *programs = prof_programs_list_listening();
    add_remains(programs, with_ended);
    g_ptr_array_sort(programs, compare_programs);
    return programs;
}

GPtrArray *prof_programs_list(void)
{
    return list_programs(FALSE);
}

char *prof_dup_remains_path(const char *target)
{
    guint64 id;
    if (g_str_has_suffix(target, PROF_MAPPING_SUFFIX))
        return g_strdup(target);
    if (!g_ascii_string_to_unsigned(target, 10, 1, G_MAXUINT64, &id, NULL))
        return NULL;
    g_autoptr(GPtrArray) programs = list_programs(TRUE);
    /* The sort is stable, so a living one comes first. */
    for (guint i = 0; i < programs->len; i++)
        if (((ProfProgram *)programs->pdata[i])->process_id == id)
            return g_strdup(((ProfProgram *)programs->pdata[i])->remains);
    return NULL;
}

GStrv prof_list_abandoned_spools(void)
{
    return prof_list_own_files(PROF_DIRECTORY_CACHE, PROF_SPOOL_SUFFIX, FALSE);
}
