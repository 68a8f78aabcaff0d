#include "capture/digest.h"

typedef struct {
    struct prof_track track; /* its name is owned */
    gint64 last_ns;
    guint n_depths;
    guint64 n_blocks, n_frames, n_cut;
    ProfNode *leaves[PROF_LANE_KINDS];
    ProfSummary *open_before, *open_after;
} Run;

void prof_digester_init(ProfDigester *digester)
{
    *digester = (ProfDigester){prof_decoder_new(), prof_folder_new(), g_ptr_array_new(),
                               g_array_new(FALSE, FALSE, sizeof(guint32))};
}

void prof_digester_clear(ProfDigester *digester)
{
    prof_decoder_free(digester->decoder);
    prof_folder_free(digester->folder);
    g_ptr_array_unref(digester->stats);
    g_array_unref(digester->touched);
}

static inline ProfStats *stats_for(ProfDigester *digester, guint32 id)
{
    if (G_UNLIKELY(id >= digester->stats->len))
        g_ptr_array_set_size(digester->stats, (gint)id + 1);
    if (G_UNLIKELY(!digester->stats->pdata[id])) {
        digester->stats->pdata[id] = g_new0(ProfStats, 1);
        g_array_append_val(digester->touched, id);
    }
    return digester->stats->pdata[id];
}

void prof_digester_apply(ProfDigester *digester, ProfCapture *capture)
{
    for (guint i = 0; i < digester->touched->len; i++) {
        guint32 id = g_array_index(digester->touched, guint32, i);
        g_autofree ProfStats *stats = g_steal_pointer(&digester->stats->pdata[id]);
        prof_stats_merge(&prof_capture_get_descriptor(capture, id)->stats, stats);
        prof_stats_clear(stats);
    }
    g_array_set_size(digester->touched, 0);
}

static void tally(ProfDigester *digester, Run *run, const ProfSpan *spans, guint n)
{
    for (const ProfSpan *span = spans; span < spans + n; span++) {
        gboolean is_block = span->descriptor >= PROF_DESCRIPTOR_FIRST_SITE;
        gboolean is_frame = span->descriptor == PROF_DESCRIPTOR_FRAME;
        run->n_depths = MAX(run->n_depths, span->depth + (guint)!is_frame);
        if (span->cut) {
            run->n_cut += is_block;
            continue;
        }
        run->n_blocks += is_block;
        run->n_frames += is_frame;
        prof_stats_add(stats_for(digester, span->descriptor),
                       (guint64)(span->end_ns - span->begin_ns),
                       is_frame ? 0 : (guint64)span->self_ns);
    }
}

/* The blocks that the decoder has open, as spans that last until `now_ns`. NULL if none. */
static ProfSummary *summarise_open(ProfDigester *digester, gint64 now_ns, gint64 cutoff_ns)
{
    const struct prof_run_contents *contents = &digester->decoder->contents;
    if (contents->n_open == 0)
        return NULL;
    prof_folder_begin(digester->folder, 0, PROF_NO_DESCRIPTOR);
    for (guint32 depth = 0; depth < contents->n_open; depth++) {
        const struct prof_open_block *block = &contents->open[depth];
        ProfSpan span = {
            .begin_ns = MAX(block->begin_ns, cutoff_ns),
            .end_ns = MAX(now_ns, cutoff_ns),
            .name = block->name,
            .count = 1,
            .descriptor = block->descriptor,
            .depth = (guint16)depth,
            .cut = PROF_CUT_END | (block->begin_ns < cutoff_ns ? PROF_CUT_BEGIN : 0),
        };
        prof_folder_add_blocks(digester->folder, &span, 1);
    }
    return prof_folder_finish(digester->folder, G_MAXSIZE);
}

static gboolean digest_run(ProfDigester *digester, const struct prof_run *source, guint64 offset,
                           gint64 cutoff_ns, Run *run)
{
    ProfDecoder *decoder = digester->decoder;
    if (!prof_run_decode_open(source, &decoder->contents))
        return FALSE;
    g_autofree ProfSummary *open_before = summarise_open(digester, source->track.now_ns, cutoff_ns);
    if (!prof_decoder_decode(decoder, source, cutoff_ns))
        return FALSE;

    *run = (Run){
        .track = source->track,
        .last_ns = decoder->contents.end_ns,
        .n_depths = decoder->contents.n_open,
        .open_before = g_steal_pointer(&open_before),
        .open_after = summarise_open(digester, decoder->contents.end_ns, cutoff_ns),
    };
    run->track.name = g_utf8_make_valid(source->track.name, -1);
    for (int kind = 0; kind < PROF_LANE_KINDS; kind++) {
        guint n = decoder->n_spans[kind];
        tally(digester, run, decoder->spans[kind], n);
        if (n > 0)
            run->leaves[kind] = prof_node_new(digester->folder, decoder->spans[kind], n, offset);
    }
    return TRUE;
}

ProfDigest prof_digester_digest(ProfDigester *digester, const struct prof_header *header,
                                const guint8 *stored, guint64 offset, gint64 cutoff_ns)
{
    struct prof_cursor payload = prof_decoder_unpack(digester->decoder, header, stored);
    ProfDigest digest = {g_array_new(FALSE, FALSE, sizeof(Run)), 0, payload.failed};
    while (!digest.is_damaged && prof_cursor_left(&payload) > 0) {
        struct prof_run source;
        Run run;
        digest.is_damaged = !prof_run_read(&payload, &source) ||
                            !digest_run(digester, &source, offset, cutoff_ns, &run);
        if (!digest.is_damaged) {
            g_array_append_val(digest.runs, run);
            digest.n_blocks += run.n_blocks + run.n_cut;
        }
    }
    return digest;
}

void prof_digest_clear(ProfDigest *digest)
{
    for (guint i = 0; digest->runs && i < digest->runs->len; i++) {
        Run *run = &g_array_index(digest->runs, Run, i);
        for (int kind = 0; kind < PROF_LANE_KINDS; kind++)
            prof_node_free(run->leaves[kind], NULL);
        g_free(run->open_before);
        g_free(run->open_after);
        g_free((char *)run->track.name);
    }
    g_clear_pointer(&digest->runs, g_array_unref);
}

void prof_capture_reach(ProfCapture *capture, gint64 time_ns)
{
    time_ns = MAX(time_ns, capture->cutoff_ns);
    capture->begin_ns = capture->end_ns ? MIN(capture->begin_ns, time_ns) : time_ns;
    capture->end_ns = MAX(capture->end_ns, time_ns);
}

static guint count_spans(const ProfSummary *summary)
{
    return summary ? summary->n_spans : 0;
}

/* A run begins with the blocks open that the one before left open, unless a stretch is missing. */
static void carry_open_blocks(ProfCapture *capture, ProfTrack *track, Run *run)
{
    guint n_before = count_spans(track->open);
    guint n_carried = 0;
    while (n_carried < MIN(n_before, count_spans(run->open_before)) &&
           track->open->spans[n_carried].begin_ns == run->open_before->spans[n_carried].begin_ns &&
           track->open->spans[n_carried].descriptor ==
               run->open_before->spans[n_carried].descriptor)
        n_carried++;

    if (n_carried < n_before) {
        if (!track->abandoned)
            track->abandoned = g_ptr_array_new_with_free_func(g_free);
        prof_folder_begin(capture->folder, 0, PROF_NO_DESCRIPTOR);
        prof_folder_add_blocks(capture->folder, track->open->spans + n_carried,
                               n_before - n_carried);
        g_ptr_array_add(track->abandoned, prof_folder_finish(capture->folder, G_MAXSIZE));
    }
    g_free(track->open);
    track->open = g_steal_pointer(&run->open_after);
    capture->n_unfinished =
        capture->n_unfinished - n_carried + count_spans(track->open) + run->n_cut;
    if (track->open)
        prof_capture_reach(capture, track->open->spans[0].begin_ns);
}

static void apply_run(ProfCapture *capture, Run *run)
{
    gboolean has_content = run->n_depths > 0 || run->leaves[PROF_LANE_FRAMES];
    ProfTrack *track = prof_capture_get_track(capture, run->track.id, has_content);
    if (!track)
        return;
    if (strcmp(track->name, run->track.name) != 0) {
        g_free(track->name);
        track->name = g_strdup(run->track.name);
        capture->are_tracks_sorted = FALSE;
    }
    track->os_id = run->track.os_id;
    track->has_ended = run->track.ended;
    track->last_ns = run->last_ns;
    track->n_depths = MAX(track->n_depths, run->n_depths);
    track->n_blocks += run->n_blocks;
    track->n_frames += run->n_frames;
    capture->n_blocks += run->n_blocks;
    if (track->n_frames > (capture->frame_track ? capture->frame_track->n_frames : 0))
        capture->frame_track = track;

    prof_capture_reach(capture, run->last_ns);
    carry_open_blocks(capture, track, run);
    for (int kind = 0; kind < PROF_LANE_KINDS; kind++) {
        if (!run->leaves[kind])
            continue;
        prof_capture_reach(capture, run->leaves[kind]->begin_ns);
        prof_lane_append(&track->lanes[kind], g_steal_pointer(&run->leaves[kind]), capture->folder,
                         &capture->details);
    }
}

void prof_digest_apply(ProfDigest *digest, ProfCapture *capture)
{
    for (guint i = 0; i < digest->runs->len; i++)
        apply_run(capture, &g_array_index(digest->runs, Run, i));
}
