#include "tables/by_frame.h"

#include "reader/model/counters.h"
#include "reader/query/cursor.h"
#include "tables/frame_totals.h"

#include <math.h>

enum {
    MOST_LAYERS = 64
};

typedef struct {
    ProfCapture *capture;
    const char *name;
    ProfScope scope;
    const ProfFrame *frames;
    guint n;
    ProfFrameTotals *totals;
    ProfGraph *graph;
    const ProfProgress *progress;
} Work;

static void clear_layer(gpointer layer)
{
    g_free(((ProfLayer *)layer)->numbers);
}

void prof_graph_free(ProfGraph *graph)
{
    if (graph)
        g_array_unref(graph->layers);
    g_free(graph);
}

/* Past the limit, the rest share the last. */
static double *get_layer(const Work *work, const char *name, guint32 color)
{
    GArray *layers = work->graph->layers;
    for (guint i = 0; i < layers->len; i++)
        if (strcmp(g_array_index(layers, ProfLayer, i).name, name) == 0 || i + 1 == MOST_LAYERS)
            return g_array_index(layers, ProfLayer, i).numbers;
    ProfLayer layer = {layers->len + 1 < MOST_LAYERS ? name : "others", color,
                       g_new0(double, work->n)};
    g_array_append_val(layers, layer);
    return layer.numbers;
}

static void add_to_frame(const Work *work, double *numbers, const ProfRecord *record, double number)
{
    guint frame = prof_frame_totals_find(work->totals, record->track->id, record->end_ns);
    if (frame < work->n)
        numbers[frame] += number;
}

static gboolean read_site(const Work *work, GError **error)
{
    ProfSelection selection = {&work->scope, ~(PROF_LANE_BIT(FRAMES) | PROF_LANE_BIT(CPU)),
                               .is_touching = TRUE};
    double *numbers = NULL;
    prof_capture_lock(work->capture);
    const GPtrArray *sites = prof_capture_get_sites(work->capture);
    for (guint id = PROF_DESCRIPTOR_FIRST_SITE; id < sites->len; id++) {
        const ProfDescriptor *site = sites->pdata[id];
        if (!site || site->has_series || strcmp(site->name, work->name) != 0)
            continue;
        selection.sites |= PROF_SITE_BIT(id);
        numbers = get_layer(work, site->name, site->color);
        work->graph->style = site->kind == PROF_KIND_EVENT ? PROF_STYLE_COUNT : PROF_STYLE_DURATION;
    }
    prof_capture_unlock(work->capture);
    if (!numbers)
        return TRUE;
    g_autoptr(ProfCursor) cursor = prof_cursor_new(work->capture, &selection, work->progress);
    for (const ProfRecord *record; (record = prof_cursor_next(cursor));)
        if (selection.sites & PROF_SITE_BIT(record->site->id) &&
            strcmp(record->site->name, work->name) == 0)
            add_to_frame(work, numbers, record,
                         work->graph->style == PROF_STYLE_COUNT
                             ? 1
                             : (double)(record->end_ns - record->begin_ns));
    return prof_cursor_check(cursor, error);
}

static gboolean read_thread(Work *work, GError **error)
{
    work->scope.tracks = g_hash_table_new(NULL, NULL);
    prof_capture_lock(work->capture);
    const GPtrArray *tracks = prof_capture_get_tracks(work->capture);
    for (guint i = 0; i < tracks->len; i++) {
        const ProfTrack *track = tracks->pdata[i];
        if (strcmp(track->name, work->name) == 0)
            g_hash_table_add(work->scope.tracks, GUINT_TO_POINTER(track->id));
    }
    prof_capture_unlock(work->capture);
    g_autoptr(ProfCursor) cursor = prof_cursor_new(
        work->capture, &(ProfSelection){&work->scope, PROF_LANE_BIT(BLOCKS), .is_touching = TRUE},
        work->progress);
    for (const ProfRecord *block; (block = prof_cursor_next(cursor));)
        add_to_frame(work,
                     get_layer(work, *block->site->group ? block->site->group : "no group",
                               block->site->color),
                     block, (double)block->self_ns);
    return prof_cursor_check(cursor, error);
}

static void read_plot(const Work *work)
{
    g_autofree ProfPick *pick = g_new(ProfPick, 1);
    const ProfSeries *series = NULL;
    gint64 since_us = 0;
    PROF_CAPTURE_LOCKED(work->capture);
    const GPtrArray *plots = prof_capture_get_plots(work->capture);
    for (guint i = 0; i < plots->len && !series; i++)
        if (strcmp(((ProfSeries *)plots->pdata[i])->site->name, work->name) == 0)
            series = plots->pdata[i];
    if (!series)
        return;
    double *numbers = get_layer(work, series->site->name, series->site->color);
    work->graph->style = prof_point_style(&series->stats.last->point, series->site->unit);
    for (guint i = 0; i < work->n && prof_progress_go_on(work->progress, i, work->n, NULL); i++) {
        prof_capture_pick_plotted(work->capture, series, work->frames[i].range.to_ns, pick);
        struct prof_point point = prof_pick_get_point(pick);
        numbers[i] = pick->is_set && prof_point_count(&point) > 0
                         ? (double)prof_point_number(&point, 0)
                         : NAN;
        prof_capture_breathe(work->capture, &since_us);
    }
}

static gboolean take_prefix(Work *work, const char *prefix)
{
    gboolean has_prefix = g_str_has_prefix(work->name, prefix);
    work->name += has_prefix ? strlen(prefix) : 0;
    return has_prefix;
}

static gboolean read_graph(Work *work, GError **error)
{
    if (take_prefix(work, PROF_GRAPH_SITE))
        return read_site(work, error);
    if (take_prefix(work, PROF_GRAPH_THREAD))
        return read_thread(work, error);
    if (take_prefix(work, PROF_GRAPH_PLOT)) {
        read_plot(work);
    } else if (strcmp(work->name, PROF_GRAPH_FRAME) == 0) {
        double *numbers = get_layer(
            work, "frame", prof_capture_find_site(work->capture, PROF_DESCRIPTOR_FRAME)->color);
        for (guint i = 0; i < work->n; i++)
            numbers[i] = (double)(work->frames[i].range.to_ns - work->frames[i].range.from_ns);
    }
    return prof_progress_go_on(work->progress, 1, 1, error);
}

ProfGraph *prof_graph_new(ProfCapture *capture, const char *name, ProfRange range,
                          const ProfFrame *frames, guint n, const ProfProgress *progress,
                          GError **error)
{
    g_autoptr(ProfGraph) graph = g_new(ProfGraph, 1);
    *graph = (ProfGraph){PROF_STYLE_DURATION, g_array_new(FALSE, FALSE, sizeof(ProfLayer))};
    g_array_set_clear_func(graph->layers, clear_layer);
    if (n == 0)
        return g_steal_pointer(&graph);
    g_autoptr(ProfFrameTotals) totals = prof_frame_totals_new_for(frames, n);
    Work work = {capture, name, {.range = range}, frames, n, totals, graph, progress};
    gboolean is_read = read_graph(&work, error);
    prof_scope_clear(&work.scope);
    return is_read ? g_steal_pointer(&graph) : NULL;
}
