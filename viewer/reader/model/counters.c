#include "reader/model/counters.h"

#include "reader/model/capture-private.h"
#include "reader/model/color.h"

enum {
    MOST_LEVELS = 16
};

GStrv prof_counter_dup_paths(const char *name)
{
    GPtrArray *paths = g_ptr_array_new();
    for (const char *end = name; *end && paths->len < MOST_LEVELS; end++)
        if (*end == '/' && end > name)
            g_ptr_array_add(paths, g_strndup(name, (gsize)(end - name)));
    g_ptr_array_add(paths, g_strdup(name));
    g_ptr_array_add(paths, NULL);
    return (GStrv)g_ptr_array_free(paths, FALSE);
}

void prof_capture_inherit_units(ProfCapture *capture)
{
    g_autoptr(GHashTable) with_units = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) heirs = g_ptr_array_new();
    for (guint id = 0; id < capture->descriptors->len; id++) {
        ProfDescriptor *site = capture->descriptors->pdata[id];
        if (site && site->kind == PROF_KIND_COUNTER && site->own_unit != PROF_UNIT_COUNT)
            g_hash_table_insert(with_units, (gpointer)site->name, site);
        else if (site && site->kind == PROF_KIND_COUNTER)
            g_ptr_array_add(heirs, site);
    }
    for (guint i = 0; i < heirs->len; i++) {
        ProfDescriptor *site = heirs->pdata[i];
        g_auto(GStrv) paths = prof_counter_dup_paths(site->name);
        guint8 unit = PROF_UNIT_COUNT;
        for (char **path = paths; *path; path++) {
            const ProfDescriptor *above = g_hash_table_lookup(with_units, *path);
            unit = above ? above->unit : unit;
        }
        site->unit = unit;
    }
    capture->are_plots_listed = FALSE;
}

static gboolean is_counter(const ProfSeries *series)
{
    return series->stats.last->point.kind == PROF_KIND_COUNTER;
}

/* The counters at a path and below it. */
typedef struct {
    GPtrArray *parts;
    ProfSeries *own; /* or NULL */
    guint level;
    gboolean has_mixed_units;
} Branch;

static void free_branch(gpointer branch)
{
    g_ptr_array_unref(((Branch *)branch)->parts);
    g_free(branch);
}

static void add_to_branches(GHashTable *branches, ProfSeries *counter)
{
    g_auto(GStrv) paths = prof_counter_dup_paths(counter->site->name);
    for (guint level = 0; paths[level]; level++) {
        Branch *branch = g_hash_table_lookup(branches, paths[level]);
        if (!branch) {
            branch = g_memdup2(&(Branch){g_ptr_array_new(), .level = level}, sizeof *branch);
            g_hash_table_insert(branches, g_strdup(paths[level]), branch);
        }
        g_ptr_array_add(branch->parts, counter);
        branch->own = paths[level + 1] ? branch->own : counter;
        branch->has_mixed_units |=
            counter->site->unit != ((ProfSeries *)branch->parts->pdata[0])->site->unit;
    }
}

/* The series of a branch that is no counter. Once it is made, it lasts as long as the capture. */
static ProfSeries *get_stand_in(ProfCapture *capture, const char *path, const Branch *branch)
{
    const ProfSeries *first = branch->parts->pdata[0];
    ProfSeries *series = g_hash_table_lookup(capture->branches, path);
    if (!series) {
        series = g_new0(ProfSeries, 1);
        /* A counter's own key is 0. */
        series->id = (ProfSeriesKey){branch->level + 1, first->id.descriptor};
        series->site = g_new(ProfDescriptor, 1);
        *series->site = (ProfDescriptor){PROF_NO_DESCRIPTOR,
                                         .color = prof_color_for_name(path),
                                         .name = prof_capture_keep_text(capture, path),
                                         .function = "",
                                         .file = "",
                                         .group = "",
                                         .kind = PROF_KIND_COUNTER,
                                         .status = PROF_ON};
        series->stats.last = prof_sample_new(&first->stats.last->point);
        series->pyramids = g_hash_table_new(NULL, NULL);
        g_hash_table_insert(capture->branches, (gpointer)series->site->name, series);
    }
    series->site->unit = first->site->unit;
    return series;
}

static int compare_plots(gconstpointer left, gconstpointer right)
{
    const ProfSeries *a = *(ProfSeries *const *)left, *b = *(ProfSeries *const *)right;
    int order = a->site->kind - b->site->kind;
    if (!order)
        order = strverscmp(a->site->name, b->site->name);
    return order ? order : (a->id.key > b->id.key) - (a->id.key < b->id.key);
}

static void list_plots(ProfCapture *capture)
{
    g_autoptr(GHashTable) branches =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_branch);
    g_ptr_array_set_size(capture->plots, 0);
    for (guint i = 0; i < capture->series->len; i++) {
        ProfSeries *series = capture->series->pdata[i];
        g_clear_pointer(&series->parts, g_ptr_array_unref);
        g_ptr_array_add(capture->plots, series);
        if (is_counter(series))
            add_to_branches(branches, series);
    }
    GHashTableIter all;
    g_hash_table_iter_init(&all, branches);
    for (gpointer path, data; g_hash_table_iter_next(&all, &path, &data);) {
        const Branch *branch = data;
        if (branch->has_mixed_units || branch->parts->len < 2 ||
            branch->parts->len > PROF_MOST_SUMMED)
            continue;
        ProfSeries *series = branch->own ? branch->own : get_stand_in(capture, path, branch);
        g_clear_pointer(&series->parts, g_ptr_array_unref);
        series->parts = g_ptr_array_ref(branch->parts);
        if (!branch->own)
            g_ptr_array_add(capture->plots, series);
    }
    g_ptr_array_sort(capture->plots, compare_plots);
    capture->are_plots_listed = TRUE;
}

const GPtrArray *prof_capture_get_plots(ProfCapture *capture)
{
    pthread_mutex_lock(&capture->readers_lock);
    if (!capture->are_plots_listed)
        list_plots(capture);
    pthread_mutex_unlock(&capture->readers_lock);
    return capture->plots;
}

ProfSeries *prof_capture_find_plot(ProfCapture *capture, ProfSeriesKey id)
{
    const GPtrArray *plots = prof_capture_get_plots(capture);
    ProfSeries *found = prof_capture_find_series(capture, id);
    for (guint i = 0; !found && i < plots->len; i++)
        if (prof_series_key_equal(&((ProfSeries *)plots->pdata[i])->id, &id))
            found = plots->pdata[i];
    return found;
}

ProfSeries *prof_capture_find_plot_at(ProfCapture *capture, const char *path)
{
    const GPtrArray *plots = prof_capture_get_plots(capture);
    for (guint i = 0; i < plots->len; i++) {
        ProfSeries *series = plots->pdata[i];
        if (is_counter(series) && strcmp(series->site->name, path) == 0)
            return series;
    }
    return NULL;
}
