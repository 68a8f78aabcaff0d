#include "capture/query.h"

enum {
    DETAILS_MOST_BYTES = 64 << 20,
    /* What is on the screen is never dropped, or drawing it would not end. */
    DETAIL_IN_USE_US = 250000,
};

typedef struct {
    ProfCapture *capture;
    const ProfLane *lane;
    ProfQuery *query;
    ProfSpanFunc *func;
    gpointer data;
    gint64 now_us;
} Walk;

static gboolean touches(ProfRange range, gint64 begin_ns, gint64 end_ns)
{
    return begin_ns <= range.to_ns && end_ns >= range.from_ns;
}

static void emit(const Walk *walk, const ProfSummary *summary)
{
    ProfRange range = walk->query->range;
    guint32 wanted = walk->query->wanted;
    guint64 bit;
    prof_summary_find_member(summary, wanted, &bit);
    for (const ProfSpan *span = summary->spans; span < summary->spans + summary->n_spans; span++)
        if (touches(range, span->begin_ns, span->end_ns))
            walk->func(span, span->descriptor == wanted || (span->count > 1 && span->members & bit),
                       walk->data);
}

static gboolean is_fine_enough(const ProfSummary *summary, const ProfQuery *query)
{
    guint64 bit;
    return (double)summary->blur_ns <= 2 * query->pixel_ns &&
           prof_summary_find_member(summary, query->wanted, &bit);
}

/* A packet has at most one run of a track. */
static ProfSummary *decode_packet(const Walk *walk, guint64 offset, gint64 grain_ns)
{
    ProfCapture *capture = walk->capture;
    ProfDecoder *decoder = capture->decoder;
    ProfLaneKind kind = walk->lane->kind;
    struct prof_cursor payload = prof_decoder_read(decoder, &capture->file, offset);
    prof_folder_begin(capture->folder, grain_ns, walk->query->wanted);
    for (struct prof_run run; prof_cursor_left(&payload) > 0 && prof_run_read(&payload, &run);) {
        if (run.track.id != walk->lane->track)
            continue;
        if (prof_decoder_decode(decoder, &run, capture->cutoff_ns))
            prof_folder_add_blocks(capture->folder, decoder->spans[kind], decoder->n_spans[kind]);
        break;
    }
    return prof_folder_finish(capture->folder, G_MAXSIZE);
}

static ProfSummary *decode_leaf(const Walk *walk, const ProfNode *leaf)
{
    /* Finer than asked for, so that it serves the next steps of a zoom too. */
    gint64 grain_ns = (gint64)(walk->query->pixel_ns / 3);
    if (leaf->n_packets == 1)
        return decode_packet(walk, leaf->packets[0], grain_ns);

    g_autoptr(GPtrArray) parts = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < leaf->n_packets; i++)
        g_ptr_array_add(parts, decode_packet(walk, leaf->packets[i], grain_ns));
    ProfFolder *folder = walk->capture->folder;
    prof_folder_begin(folder, grain_ns, walk->query->wanted);
    for (guint i = 0; i < parts->len; i++)
        prof_folder_add_summary(folder, parts->pdata[i]);
    return prof_folder_finish(folder, G_MAXSIZE);
}

static void refine(const Walk *walk, ProfNode *leaf)
{
    ProfDetails *details = &walk->capture->details;
    prof_node_drop_detail(leaf, details);
    while (details->size_bytes > DETAILS_MOST_BYTES) {
        ProfNode *oldest = g_queue_peek_head(&details->queue);
        if (walk->query->budget_us != PROF_NO_BUDGET &&
            walk->now_us - oldest->detail->used_us < DETAIL_IN_USE_US)
            break;
        prof_node_drop_detail(oldest, details);
    }
    gint64 began_us = g_get_monotonic_time();
    leaf->detail = g_new0(ProfDetail, 1);
    leaf->detail->summary = decode_leaf(walk, leaf);
    leaf->detail->link.data = leaf;
    g_queue_push_tail_link(&details->queue, &leaf->detail->link);
    details->size_bytes += leaf->detail->summary->size_bytes;
    if (walk->query->budget_us != PROF_NO_BUDGET)
        walk->query->budget_us -= g_get_monotonic_time() - began_us;
}

static const ProfSummary *get_detail(const Walk *walk, ProfNode *leaf)
{
    if (!leaf->detail || !is_fine_enough(leaf->detail->summary, walk->query)) {
        if (walk->query->budget_us > 0)
            refine(walk, leaf);
        else
            walk->query->is_rough = TRUE;
    }
    if (!leaf->detail)
        return leaf->summary;
    GQueue *queue = &walk->capture->details.queue;
    g_queue_unlink(queue, &leaf->detail->link);
    g_queue_push_tail_link(queue, &leaf->detail->link);
    leaf->detail->used_us = walk->now_us;
    return leaf->detail->summary;
}

/* A node that only reaches into the range with long blocks has those exactly already. */
static gboolean has_fold_in_range(const ProfSummary *summary, ProfRange range)
{
    for (const ProfSpan *span = summary->spans; span < summary->spans + summary->n_spans; span++)
        if (span->count > 1 && touches(range, span->begin_ns, span->end_ns))
            return TRUE;
    return FALSE;
}

static void visit(const Walk *walk, ProfNode *node)
{
    ProfRange range = walk->query->range;
    if (!touches(range, node->begin_ns, node->end_ns))
        return;
    if (is_fine_enough(node->summary, walk->query))
        emit(walk, node->summary);
    else if (node->n_children == 0)
        emit(walk,
             has_fold_in_range(node->summary, range) ? get_detail(walk, node) : node->summary);
    else
        for (guint i = 0; i < node->n_children; i++)
            visit(walk, node->children[i]);
}

static void emit_unfinished(const Walk *walk, const ProfSummary *blocks, gint64 until_ns)
{
    for (guint32 i = 0; i < blocks->n_spans; i++) {
        ProfSpan span = blocks->spans[i];
        span.end_ns = MAX(span.end_ns, until_ns);
        span.longest_ns = (float)(span.end_ns - span.begin_ns);
        if (touches(walk->query->range, span.begin_ns, span.end_ns))
            walk->func(&span, span.descriptor == walk->query->wanted, walk->data);
    }
}

void prof_capture_query(ProfCapture *capture, ProfTrack *track, ProfLaneKind kind, ProfQuery *query,
                        ProfSpanFunc *func, gpointer data)
{
    const ProfLane *lane = &track->lanes[kind];
    Walk walk = {capture, lane, query, func, data, g_get_monotonic_time()};
    for (guint i = 0; lane->roots && i < lane->roots->len; i++)
        visit(&walk, lane->roots->pdata[i]);
    if (kind != PROF_LANE_BLOCKS)
        return;
    for (guint i = 0; track->abandoned && i < track->abandoned->len; i++)
        emit_unfinished(&walk, track->abandoned->pdata[i], 0);
    if (track->open)
        emit_unfinished(&walk, track->open, track->has_ended ? 0 : capture->end_ns);
}

typedef struct {
    guint depth;
    ProfRange within; /* the fold that is being opened */
    ProfPick *pick;
} Search;

static void keep_longest(const ProfSpan *span, gboolean has_wanted G_GNUC_UNUSED, gpointer data)
{
    Search *search = data;
    ProfPick *pick = search->pick;
    if (span->depth != search->depth || (pick->is_set && span->longest_ns <= pick->span.longest_ns))
        return;
    /* Its neighbours touch a fold's edges, and are not part of it. */
    if (span->begin_ns < search->within.from_ns || span->end_ns > search->within.to_ns)
        return;
    pick->is_set = TRUE;
    pick->span = *span;
    pick->span.name = NULL;
    g_strlcpy(pick->name, span->count == 1 && span->name ? span->name : "", sizeof pick->name);
}

void prof_capture_pick(ProfCapture *capture, ProfTrack *track, ProfLaneKind kind, guint depth,
                       ProfRange range, ProfPick *pick)
{
    Search search = {depth, {G_MININT64, G_MAXINT64}, pick};
    ProfQuery query = {range, (double)(range.to_ns - range.from_ns), PROF_NO_DESCRIPTOR,
                       PROF_NO_BUDGET, FALSE};
    pick->track = track->id;
    /* Each round looks more closely at the fold that holds the longest. */
    do {
        query.pixel_ns = query.pixel_ns >= 64 ? query.pixel_ns / 64 : 0;
        pick->is_set = FALSE;
        prof_capture_query(capture, track, kind, &query, keep_longest, &search);
        search.within = (ProfRange){pick->span.begin_ns, pick->span.end_ns};
        query.range = search.within;
    } while (pick->is_set && pick->span.count > 1 && query.pixel_ns > 0);
}
