#include "reader/query/query.h"

#include "base/self_profile.h"

enum {

    /* What is on the screen is never dropped, or drawing it would not end. */
    DETAIL_IN_USE_US = 250000,
    REMADE_SLICES = 256,
    MOST_EXCESS_DETAIL = 3,
    FEW_SLICES = 1024,
    /* Of a deep stack, only the rows that are asked for and this many on each side are folded. */
    SPARE_DEPTHS = 32,
};

typedef struct {
    ProfCapture *capture;
    const ProfPyramid *pyramid;
    ProfQuery *query;
    ProfSliceFunc *func;
    gpointer data;
    gint64 now_us;
} Walk;

static void emit(const Walk *walk, const ProfSummary *summary)
{
    ProfRange range = walk->query->range;
    guint32 wanted = walk->query->wanted;
    guint64 bit;
    prof_summary_find_member(summary, wanted, &bit);
    for (const ProfSlice *slice = summary->slices; slice < summary->slices + summary->n_slices;
         slice++)
        if (prof_range_touches(range, slice->begin_ns, slice->end_ns))
            walk->func(slice,
                       !slice->is_sample && (slice->descriptor == wanted ||
                                             (slice->count > 1 && slice->members & bit)),
                       walk->data);
}

static gboolean is_fine_enough(const ProfSummary *summary, int element, const ProfQuery *query)
{
    guint64 bit;
    return (double)summary->blur_ns <= 2 * query->pixel_ns && element == query->element &&
           prof_summary_find_member(summary, query->wanted, &bit);
}

static guint first_depth_of(const ProfQuery *query, guint spare)
{
    return query->end_depth ? query->first_depth - MIN(query->first_depth, spare) : 0;
}

static guint end_depth_of(const ProfQuery *query, guint spare)
{
    return query->end_depth ? query->end_depth + spare : G_MAXUINT;
}

static gboolean decode_run(ProfCapture *capture, guint64 offset, guint32 track)
{
    struct prof_run run;
    if (prof_decoder_find_run(capture->decoder, &capture->file, offset, track, &run) &&
        prof_decoder_decode(capture->decoder, &run, capture->cutoff_ns))
        return TRUE;
    prof_capture_note_unreadable(capture, offset, capture->decoder->code);
    return FALSE;
}

static gboolean passes(const ProfQuery *query, const ProfSlice *slice)
{
    return !query->filter || query->filter(slice, query->filter_data);
}

static void fold_lane(const Walk *walk)
{
    const ProfQuery *query = walk->query;
    ProfSlice *slices = walk->capture->decoder->slices[walk->pyramid->kind];
    guint n = walk->capture->decoder->n_slices[walk->pyramid->kind], n_kept = 0;
    guint first_depth = first_depth_of(query, SPARE_DEPTHS),
          end_depth = end_depth_of(query, SPARE_DEPTHS);
    /* The notches of values are only echoes of their series. */
    if (query->filter && walk->pyramid->kind == PROF_LANE_POINTS)
        end_depth = 1;
    for (guint i = 0; i < n; i++)
        if (slices[i].depth >= first_depth && slices[i].depth < end_depth &&
            passes(query, &slices[i]) && n_kept++ != i)
            slices[n_kept - 1] = slices[i];
    prof_downsampler_add_blocks(walk->capture->downsampler, slices, n_kept);
}

static void fold_series(const Walk *walk)
{
    const struct prof_run_contents *contents = &walk->capture->decoder->contents;
    for (guint32 i = 0; i < contents->n_points; i++) {
        const struct prof_point *point = &contents->points[i].point;
        if (point->descriptor != walk->pyramid->series.descriptor ||
            point->key != walk->pyramid->series.key || point->kind == PROF_KIND_EVENT ||
            point->time_ns < prof_capture_cutoff_for(walk->capture, &contents->track))
            continue;
        ProfSlice slice = prof_slice_of_value(point, walk->query->element);
        if (passes(walk->query, &slice))
            prof_downsampler_add_blocks(walk->capture->downsampler, &slice, 1);
    }
}

static ProfSummary *decode_packet(const Walk *walk, guint64 offset, gint64 grain_ns)
{
    ProfCapture *capture = walk->capture;
    ProfLaneKind kind = walk->pyramid->kind;
    prof_downsampler_begin(capture->downsampler, grain_ns, walk->query->wanted);
    gboolean is_decoded = decode_run(capture, offset, walk->pyramid->track);
    if (is_decoded && kind == PROF_LANE_SERIES)
        fold_series(walk);
    else if (is_decoded)
        fold_lane(walk);
    return prof_downsampler_finish(capture->downsampler, G_MAXSIZE);
}

static ProfSummary *decode_leaf(const Walk *walk, const ProfNode *leaf, gint64 grain_ns)
{
    PROF_FUNCTION();

    if (leaf->n_packets == 1)
        return decode_packet(walk, leaf->packets[0], grain_ns);

    g_autoptr(GPtrArray) parts = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < leaf->n_packets; i++)
        g_ptr_array_add(parts, decode_packet(walk, leaf->packets[i], grain_ns));
    ProfDownsampler *downsampler = walk->capture->downsampler;
    prof_downsampler_begin(downsampler, grain_ns, walk->query->wanted);
    for (guint i = 0; i < parts->len; i++)
        prof_downsampler_add_summary(downsampler, parts->pdata[i]);
    return prof_downsampler_finish(downsampler, G_MAXSIZE);
}

static void keep(const Walk *walk, ProfCachedSummary **owner, ProfSummary *summary)
{
    prof_summary_cache_add(
        &walk->capture->summaries, owner, summary,
        walk->query->budget_us == PROF_NO_BUDGET ? G_MAXINT64 : walk->now_us - DETAIL_IN_USE_US);
}

static void charge(const Walk *walk, gint64 began_us)
{
    if (walk->query->budget_us != PROF_NO_BUDGET)
        walk->query->budget_us -= g_get_monotonic_time() - began_us;
}

static const ProfSummary *get_summary(const Walk *walk, ProfNode *node);

/* For one that the index cache has lost. */
static ProfSummary *remake_summary(const Walk *walk, ProfNode *node)
{
    gint64 grain_ns = (node->end_ns - node->first_end_ns) / REMADE_SLICES;
    ProfQuery plain = prof_query_exact(PROF_ALL_TIME);
    if (node->n_children == 0)
        return decode_leaf(&(Walk){walk->capture, walk->pyramid, .query = &plain}, node, grain_ns);
    ProfDownsampler *downsampler = prof_downsampler_new();
    prof_downsampler_begin(downsampler, grain_ns, PROF_NO_DESCRIPTOR);
    g_autoptr(GPtrArray) parts = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < node->n_children; i++) {
        const ProfSummary *part = get_summary(walk, node->children[i]);
        g_ptr_array_add(parts, prof_summary_rebase(g_memdup2(part, part->size_bytes)));
        prof_downsampler_add_summary(downsampler, parts->pdata[i]);
    }
    ProfSummary *summary = prof_downsampler_finish(downsampler, G_MAXSIZE);
    prof_downsampler_free(downsampler);
    return summary;
}

/* Lent until the next summary is asked for. */
static const ProfSummary *get_summary(const Walk *walk, ProfNode *node)
{
    if (node->summary)
        return node->summary;
    if (!node->fetched) {
        gint64 began_us = g_get_monotonic_time();
        ProfSummary *summary =
            prof_summary_rebase(prof_index_cache_get(walk->capture->cache, node->place));
        keep(walk, &node->fetched, summary ? summary : remake_summary(walk, node));
        charge(walk, began_us);
    }
    return prof_summary_cache_use(&walk->capture->summaries, node->fetched, walk->now_us);
}

static void refine(const Walk *walk, ProfNode *leaf)
{
    gint64 began_us = g_get_monotonic_time();
    prof_summary_cache_drop(&walk->capture->summaries, &leaf->decoded);
    /* Finer than asked for, so that it serves the next steps of a zoom too. */
    keep(walk, &leaf->decoded, decode_leaf(walk, leaf, (gint64)(walk->query->pixel_ns / 2)));
    leaf->decoded->pixel_ns = walk->query->pixel_ns;
    leaf->decoded->element = walk->query->element;
    leaf->decoded->first_depth = first_depth_of(walk->query, SPARE_DEPTHS);
    leaf->decoded->end_depth = end_depth_of(walk->query, SPARE_DEPTHS);
    charge(walk, began_us);
}

/* One that is far finer than is needed would take longer to draw than to make again. */
static gboolean is_of_use(const ProfCachedSummary *detail, const ProfQuery *query)
{
    return detail &&
           (query->pixel_ns <= MOST_EXCESS_DETAIL * detail->pixel_ns ||
            detail->summary->n_slices <= FEW_SLICES) &&
           detail->first_depth <= first_depth_of(query, 0) &&
           detail->end_depth >= end_depth_of(query, 0);
}

static const ProfSummary *get_detail(const Walk *walk, ProfNode *leaf)
{
    if (!is_of_use(leaf->decoded, walk->query) ||
        !is_fine_enough(leaf->decoded->summary, leaf->decoded->element, walk->query)) {
        if (walk->query->budget_us > 0)
            refine(walk, leaf);
        else
            walk->query->is_rough = TRUE;
    }
    return is_of_use(leaf->decoded, walk->query)
               ? prof_summary_cache_use(&walk->capture->summaries, leaf->decoded, walk->now_us)
               : get_summary(walk, leaf);
}

/* A node that only reaches into the range with long blocks has those exactly already. */
static gboolean has_fold_in_range(const ProfSummary *summary, ProfRange range)
{
    for (const ProfSlice *slice = summary->slices; slice < summary->slices + summary->n_slices;
         slice++)
        if (slice->count > 1 && prof_range_touches(range, slice->begin_ns, slice->end_ns))
            return TRUE;
    return FALSE;
}

static gboolean suffices(const Walk *walk, const ProfSummary *summary)
{
    return is_fine_enough(summary, PROF_ALL_ELEMENTS, walk->query) ||
           (walk->query->element == PROF_ALL_ELEMENTS &&
            !has_fold_in_range(summary, walk->query->range));
}

static gboolean can_descend(const Walk *walk, const ProfNode *node)
{
    for (guint i = 0; walk->query->budget_us <= 0 && i < node->n_children; i++) {
        const ProfNode *child = node->children[i];
        if (!child->summary && !child->fetched &&
            prof_range_touches(walk->query->range, child->begin_ns, child->end_ns)) {
            walk->query->is_rough = TRUE;
            return FALSE;
        }
    }
    return TRUE;
}

static void visit(const Walk *walk, ProfNode *node)
{
    if (!prof_range_touches(walk->query->range, node->begin_ns, node->end_ns))
        return;
    const ProfSummary *summary = get_summary(walk, node);
    if (suffices(walk, summary) || !can_descend(walk, node))
        emit(walk, summary);
    else if (node->n_children == 0)
        emit(walk, get_detail(walk, node));
    else
        for (guint i = 0; i < node->n_children; i++)
            visit(walk, node->children[i]);
}

static void visit_lane(const Walk *walk)
{
    for (guint i = 0; walk->pyramid->roots && i < walk->pyramid->roots->len; i++)
        visit(walk, walk->pyramid->roots->pdata[i]);
}

static void emit_unfinished(const Walk *walk, const ProfSummary *blocks, gint64 until_ns)
{
    for (guint32 i = 0; i < blocks->n_slices; i++) {
        ProfSlice slice = blocks->slices[i];
        slice.end_ns = MAX(slice.end_ns, until_ns);
        slice.longest_ns = (float)(slice.end_ns - slice.begin_ns);
        if (prof_range_touches(walk->query->range, slice.begin_ns, slice.end_ns) &&
            passes(walk->query, &slice))
            walk->func(&slice, slice.descriptor == walk->query->wanted, walk->data);
    }
}

static void visit_unfinished(const Walk *walk, const ProfTrack *track)
{
    gint64 until_ns = prof_track_known_until(track, walk->capture);
    if (walk->pyramid->kind == PROF_LANE_BLOCKS) {
        for (guint i = 0; track->abandoned && i < track->abandoned->len; i++)
            emit_unfinished(walk, track->abandoned->pdata[i], 0);
        if (track->open)
            emit_unfinished(walk, track->open, until_ns);
    } else if (track->open_intervals) {
        GHashTableIter slots;
        g_hash_table_iter_init(&slots, track->open_intervals);
        for (gpointer key, open; g_hash_table_iter_next(&slots, &key, &open);)
            if ((int)(GPOINTER_TO_UINT(key) / PROF_SLOT_LIMIT) == walk->pyramid->kind)
                emit_unfinished(walk, open, until_ns);
    }
}

void prof_capture_query_pyramid(ProfCapture *capture, const ProfPyramid *pyramid, ProfQuery *query,
                                ProfSliceFunc *func, gpointer data)
{
    visit_lane(&(Walk){capture, pyramid, query, func, data, g_get_monotonic_time()});
}

void prof_capture_query_unfinished(ProfCapture *capture, const ProfTrack *track, ProfLaneKind kind,
                                   ProfQuery *query, ProfSliceFunc *func, gpointer data)
{
    if (kind < PROF_TIMED_LANES)
        visit_unfinished(&(Walk){capture, &track->pyramids[kind], query, func, data, 0}, track);
}

void prof_capture_query(ProfCapture *capture, ProfTrack *track, ProfLaneKind kind, ProfQuery *query,
                        ProfSliceFunc *func, gpointer data)
{
    prof_capture_query_pyramid(capture, &track->pyramids[kind], query, func, data);
    prof_capture_query_unfinished(capture, track, kind, query, func, data);
}

static gboolean has_slice(const Walk *walk, ProfNode *const *nodes, guint n)
{
    ProfRange range = walk->query->range;
    for (ProfNode *const *node = nodes; node < nodes + n; node++) {
        if (!prof_range_touches(range, (*node)->begin_ns, (*node)->end_ns))
            continue;
        if ((*node)->begin_ns >= range.from_ns || (*node)->end_ns <= range.to_ns ||
            has_slice(walk, (*node)->children, (*node)->n_children))
            return TRUE;
        const ProfSummary *summary = (*node)->n_children == 0 ? get_summary(walk, *node) : NULL;
        for (guint32 i = 0; summary && i < summary->n_slices; i++)
            if (prof_range_touches(range, summary->slices[i].begin_ns, summary->slices[i].end_ns))
                return TRUE;
    }
    return FALSE;
}

static void set_flag(const ProfSlice *slice G_GNUC_UNUSED, gboolean has_wanted G_GNUC_UNUSED,
                     gpointer flag)
{
    *(gboolean *)flag = TRUE;
}

gboolean prof_capture_has_activity(ProfCapture *capture, const ProfTrack *track, ProfRange range)
{
    gboolean has_any = FALSE;
    ProfQuery query = prof_query_exact(range);
    for (ProfLaneKind kind = 0; kind < PROF_LANE_KINDS && !has_any; kind++) {
        const GPtrArray *roots = track->pyramids[kind].roots;
        if (kind == PROF_LANE_CPU)
            continue;
        has_any = roots && has_slice(&(Walk){capture, &track->pyramids[kind], &query,
                                             .now_us = g_get_monotonic_time()},
                                     (ProfNode **)roots->pdata, roots->len);
        prof_capture_query_unfinished(capture, track, kind, &query, set_flag, &has_any);
    }
    return has_any;
}

/* The last of the nodes that begins before a time, or NULL. */
static ProfNode *last_before(ProfNode *const *nodes, guint n, gint64 time_ns)
{
    while (n > 0 && nodes[n - 1]->begin_ns >= time_ns)
        n--;
    return n > 0 ? nodes[n - 1] : NULL;
}

static void emit_last_before(const Walk *walk)
{
    gint64 time_ns = walk->query->range.from_ns;
    const GPtrArray *roots = walk->pyramid->roots;
    ProfNode *node = last_before((ProfNode **)roots->pdata, roots->len, time_ns);
    while (node && node->n_children > 0)
        node = last_before(node->children, node->n_children, time_ns);
    if (!node)
        return;
    const ProfSummary *summary = get_summary(walk, node);
    if (!is_fine_enough(summary, PROF_ALL_ELEMENTS, walk->query))
        summary = get_detail(walk, node);
    guint32 n = summary->n_slices;
    while (n > 0 && summary->slices[n - 1].end_ns >= time_ns)
        n--;
    if (n > 0)
        walk->func(&summary->slices[n - 1], FALSE, walk->data);
}

void prof_capture_query_series(ProfCapture *capture, const ProfSeries *series, ProfQuery *query,
                               ProfSliceFunc *func, gpointer data)
{
    GHashTableIter pyramids;
    g_hash_table_iter_init(&pyramids, series->pyramids);
    for (gpointer pyramid; g_hash_table_iter_next(&pyramids, NULL, &pyramid);) {
        Walk walk = {capture, pyramid, query, func, data, g_get_monotonic_time()};
        emit_last_before(&walk);
        visit_lane(&walk);
    }
}

typedef struct {
    ProfRange range;
    gint64 *sums_ns;
    guint n_rows;
} Sums;

static void add_to_sums(const ProfSlice *slice, gboolean has_wanted G_GNUC_UNUSED, gpointer data)
{
    Sums *sums = data;
    if (slice->depth >= sums->n_rows)
        return;
    gint64 part_ns = slice->count > 1 ? slice->covered_ns
                                      : MIN(slice->end_ns, sums->range.to_ns) -
                                            MAX(slice->begin_ns, sums->range.from_ns);
    /* Nothing keeps a file's intervals from overlapping, so their sum has no bound of its own. */
    gint64 *sum_ns = &sums->sums_ns[slice->depth];
    *sum_ns += (gint64)MIN((guint64)part_ns, (guint64)(PROF_TIME_LIMIT_NS - *sum_ns));
}

/* Only the nodes at the range's two edges need their single blocks. */
static void sum_node(const Walk *walk, ProfNode *node)
{
    ProfRange range = walk->query->range;
    if (node->begin_ns >= range.from_ns && node->end_ns <= range.to_ns)
        emit(walk, get_summary(walk, node));
    else if (node->n_children == 0)
        visit(walk, node);
    else if (prof_range_touches(range, node->begin_ns, node->end_ns))
        for (guint i = 0; i < node->n_children; i++)
            sum_node(walk, node->children[i]);
}

void prof_capture_sum_rows(ProfCapture *capture, ProfTrack *track, ProfLaneKind kind,
                           ProfRange range, gint64 *sums_ns, guint n_rows)
{
    ProfQuery query = prof_query_exact(range);
    Sums sums = {range, memset(sums_ns, 0, n_rows * sizeof *sums_ns), n_rows};
    Walk walk = {capture, &track->pyramids[kind], &query, add_to_sums,
                 &sums,   g_get_monotonic_time()};
    for (guint i = 0; walk.pyramid->roots && i < walk.pyramid->roots->len; i++)
        sum_node(&walk, walk.pyramid->roots->pdata[i]);
    visit_unfinished(&walk, track);
}

static void list_packets(ProfNode *const *nodes, guint n, ProfRange range, guint most,
                         GArray *packets)
{
    for (guint i = 0; i < n && packets->len <= most; i++) {
        if (!prof_range_touches(range, nodes[i]->begin_ns, nodes[i]->end_ns))
            continue;
        list_packets(nodes[i]->children, nodes[i]->n_children, range, most, packets);
        g_array_append_vals(packets, nodes[i]->packets, nodes[i]->n_packets);
    }
}

gboolean prof_capture_read_runs(ProfCapture *capture, const ProfPyramid *pyramid, ProfRange range,
                                guint most_packets, ProfContentsFunc *func, gpointer data)
{
    g_autoptr(GArray) packets = g_array_new(FALSE, FALSE, sizeof(guint64));
    if (pyramid->roots)
        list_packets((ProfNode **)pyramid->roots->pdata, pyramid->roots->len, range, most_packets,
                     packets);
    for (guint i = 0; i < MIN(packets->len, most_packets); i++)
        if (decode_run(capture, g_array_index(packets, guint64, i), pyramid->track))
            func(&capture->decoder->contents, data);
    return packets->len <= most_packets;
}

typedef struct {
    const ProfCapture *capture;
    ProfRange range;
    ProfPointFunc *func;
    gpointer data;
} Points;

static void give_points(const struct prof_run_contents *contents, gpointer data)
{
    const Points *points = data;
    for (guint32 i = 0; i < contents->n_points; i++) {
        gint64 time_ns = contents->points[i].point.time_ns;
        if (time_ns >= prof_capture_cutoff_for(points->capture, &contents->track) &&
            prof_range_touches(points->range, time_ns, time_ns))
            points->func(&contents->points[i], points->data);
    }
}

gboolean prof_capture_read_points(ProfCapture *capture, const ProfPyramid *pyramid, ProfRange range,
                                  guint most_packets, ProfPointFunc *func, gpointer data)
{
    return prof_capture_read_runs(capture, pyramid, range, most_packets, give_points,
                                  &(Points){capture, range, func, data});
}
