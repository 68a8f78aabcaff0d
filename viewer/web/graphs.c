/* What a browser follows from frame to frame: graphs, and calls that pass a threshold. */
#include "formats/html/panels.h"
#include "reader/query/cursor.h"
#include "tables/by_frame.h"
#include "web/routes.h"

#include <math.h>

enum {
    MOST_FRAMES = 2000,
    MOST_GRAPHS = 32,
};

static void keep_frame(const ProfFrame *frame, gpointer frames)
{
    if (((GArray *)frames)->len < MOST_FRAMES)
        g_array_append_vals(frames, frame, 1);
}

static void add_graph(yajl_gen json, const char *name, const ProfGraph *graph, guint n_frames)
{
    prof_json_object(json, name);
    prof_json_text(json, "style", prof_page_name_style(graph->style));
    prof_json_list(json, "layers");
    for (guint i = 0; i < graph->layers->len; i++) {
        const ProfLayer *layer = &g_array_index(graph->layers, ProfLayer, i);
        yajl_gen_map_open(json);
        prof_json_printable(json, "name", layer->name);
        prof_json_count(json, "color", layer->color);
        prof_json_list(json, "numbers");
        for (guint frame = 0; frame < n_frames; frame++) {
            if (isfinite(layer->numbers[frame]))
                prof_json_number(json, layer->numbers[frame], PROF_STYLE_INTEGER);
            else
                yajl_gen_null(json);
        }
        yajl_gen_array_close(json);
        yajl_gen_map_close(json);
    }
    yajl_gen_array_close(json);
    yajl_gen_map_close(json);
}

/* Of the "last" few frames, those that begin at "from" or later. */
gboolean prof_route_graphs(ProfRequest *request, GError **error)
{
    ProfCapture *capture = request->capture;
    yajl_gen json = request->json;
    ProfRange range;
    if (!prof_request_find_last_frames(
            request, (guint64)prof_request_get_number(request, "last", 1, MOST_FRAMES), &range,
            error))
        return FALSE;
    range.from_ns = CLAMP(prof_request_get_time(request, "from", 0), range.from_ns, range.to_ns);
    g_autoptr(GArray) frames = g_array_new(FALSE, FALSE, sizeof(ProfFrame));
    if (!prof_capture_read_frames(capture, range, keep_frame, frames, &request->progress, error))
        return FALSE;
    prof_json_list(json, "frames");
    for (guint i = 0; i < frames->len; i++) {
        const ProfFrame *frame = &g_array_index(frames, ProfFrame, i);
        yajl_gen_map_open(json);
        prof_json_count(json, "number", frame->number);
        prof_json_real(json, "begin", frame->range.from_ns - prof_capture_get_begin_ns(capture));
        yajl_gen_map_close(json);
    }
    yajl_gen_array_close(json);

    g_auto(GStrv) names = prof_request_dup_list(request, "names");
    prof_json_object(json, "graphs");
    for (guint i = 0; names[i] && i < MOST_GRAPHS; i++) {
        g_autoptr(ProfGraph) graph =
            prof_graph_new(capture, names[i], range, (ProfFrame *)frames->data, frames->len,
                           &request->progress, error);
        if (!graph)
            return FALSE;
        add_graph(json, names[i], graph, frames->len);
    }
    yajl_gen_map_close(json);
    return TRUE;
}

typedef struct {
    gint64 least_ns;
    ProfRange found; /* the first that is longer; it ends at 0 while there is none */
    gint64 last_ns;
} Slow;

static void consider(Slow *slow, ProfRange range)
{
    if (range.to_ns - range.from_ns > slow->least_ns &&
        (!slow->found.to_ns || range.to_ns < slow->found.to_ns))
        slow->found = range;
}

static void consider_frame(const ProfFrame *frame, gpointer slow)
{
    consider(slow, frame->range);
    ((Slow *)slow)->last_ns = MAX(((Slow *)slow)->last_ns, frame->range.to_ns);
}

/* Threads arrive in no order of time, so this goes on from a packet. */
static gboolean find_slow_call(const ProfRequest *request, Slow *slow, gint64 *since,
                               GError **error)
{
    const char *name = prof_request_get_text(request, "site");
    ProfSelection selection = {.first_packet = (guint)MIN(*since, G_MAXINT)};
    prof_capture_lock(request->capture);
    *since = selection.end_packet = prof_capture_count_packets(request->capture);
    prof_capture_unlock(request->capture);
    if (!prof_request_has(request, "since") || selection.first_packet >= selection.end_packet)
        return TRUE;
    g_autoptr(ProfCursor) cursor =
        prof_cursor_new(request->capture, &selection, &request->progress);
    for (const ProfRecord *record; (record = prof_cursor_next(cursor));)
        if (record->end_ns - record->begin_ns > slow->least_ns &&
            strcmp(record->site->name, name) == 0)
            consider(slow, (ProfRange){record->begin_ns, record->end_ns});
    return prof_cursor_check(cursor, error);
}

static gboolean find_slow_frame(const ProfRequest *request, Slow *slow, gint64 *since,
                                GError **error)
{
    gint64 begin_ns = prof_capture_get_begin_ns(request->capture);
    ProfRange range = {prof_request_get_time(request, "since", 0), PROF_TIME_LIMIT_NS};
    gboolean is_read = TRUE;
    slow->last_ns = range.from_ns;
    if (prof_request_has(request, "since"))
        is_read = prof_capture_read_frames(request->capture, range, consider_frame, slow,
                                           &request->progress, error);
    else if (prof_request_find_last_frames(request, 1, &range, NULL))
        slow->last_ns = range.to_ns;
    *since = MAX((slow->found.to_ns ? slow->found.to_ns : slow->last_ns) - begin_ns, 0);
    return is_read;
}

/* The first frame, or call of a "site", that took longer than "least" since the last answer, which
 * gave "since". */
gboolean prof_route_slow(ProfRequest *request, GError **error)
{
    Slow slow = {.least_ns = (gint64)prof_request_get_number(request, "least", 0, 1e18)};
    gint64 since = (gint64)prof_request_get_number(request, "since", 0, 1e18);
    if (!(prof_request_has(request, "site") ? find_slow_call : find_slow_frame)(request, &slow,
                                                                                &since, error))
        return FALSE;
    prof_json_real(request->json, "since", since);
    if (slow.found.to_ns)
        prof_request_add_place(request, "", slow.found);
    return TRUE;
}
