#include "reader/write/transfer.h"

#include "format/run_copy.h"
#include "reader/model/capture-private.h"
#include "reader/query/pick.h"
#include "reader/query/scope.h"

typedef struct {
    ProfTransfer spec;
    ProfWriter *writer;
    guint32 *sites;     /* the new ids by the old, or 0 */
    GHashTable *tracks; /* the same */
    gboolean is_out_of_sites;

    /* Of the run that is being replayed. */
    ProfRange limits;
    enum {
        BEFORE,
        INSIDE,
        AFTER
    } phase;
    GArray *early; /* intervals that reach into the range, and were written before it */
    struct prof_run_contents contents;
} Work;

static guint32 map_track(guint32 id, gpointer work)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(((Work *)work)->tracks, GUINT_TO_POINTER(id)));
}

static guint32 map_site(guint32 id, gpointer data)
{
    Work *work = data;
    if (id < PROF_DESCRIPTOR_FIRST_SITE)
        return id;
    if (G_UNLIKELY(!work->sites[id])) {
        guint32 new_id =
            work->spec.define(prof_capture_find_site(work->spec.capture, id), work->spec.data);
        work->is_out_of_sites |= new_id == PROF_NO_DESCRIPTOR;
        work->sites[id] = new_id == PROF_NO_DESCRIPTOR ? PROF_DESCRIPTOR_FIRST_SITE : new_id;
    }
    return work->sites[id];
}

/* Begins a run at a moment, with the blocks of `contents` that had begun by then. */
static void begin_run(Work *work, const struct prof_track *source, gint64 now_ns, guint32 n_open)
{
    gint64 shift_ns = work->spec.shift_ns;
    struct prof_open_block *open = work->contents.open;
    guint32 depth = 0;
    for (; depth < n_open && open[depth].begin_ns <= now_ns; depth++) {
        open[depth].children_ns = now_ns < source->now_ns ? 0 : open[depth].children_ns;
        open[depth].begin_ns += shift_ns;
        open[depth].descriptor = map_site(open[depth].descriptor, work);
        open[depth].section = map_site(open[depth].section, work);
    }
    struct prof_track track = *source;
    gboolean has_section = source->section && source->section_begin_ns <= now_ns;
    track.id = map_track(source->id, work);
    track.now_ns = now_ns + shift_ns;
    track.open_until_ns = 0;
    track.frame_begin_ns =
        source->frame_begin_ns ? MIN(source->frame_begin_ns, now_ns) + shift_ns : 0;
    track.section = has_section ? map_site(source->section, work) : 0;
    track.section_begin_ns = has_section ? source->section_begin_ns + shift_ns : 0;
    track.process = MIN(source->process + work->spec.first_process, PROF_PROCESS_LIMIT - 1);
    track.cutoff_ns =
        work->spec.is_one_of_several || source->cutoff_ns ? work->limits.from_ns + shift_ns : 0;
    prof_writer_begin_run(work->writer, &track, open, depth);
}

/* Only a span can be left open. Switches are cut to the range, and given times are left out. */
static void write_interval(Work *work, const struct prof_block *block)
{
    ProfRange limits = work->limits;
    gboolean lasts_on = block->end_ns > limits.to_ns;
    if (lasts_on && block->lane == PROF_LANE_GIVEN)
        return;
    gboolean is_switch = block->lane == PROF_LANE_CPU;
    struct prof_interval interval = {
        .lane = block->lane,
        .descriptor = map_site(block->descriptor, work),
        .slot = block->depth,
        .core = is_switch ? (guint32)block->core : 0,
        .is_open = !is_switch && (lasts_on || block->is_open),
        .begin_ns = MAX(block->begin_ns, is_switch ? limits.from_ns : 0) + work->spec.shift_ns,
        .end_ns = MIN(block->end_ns, limits.to_ns) + work->spec.shift_ns,
        .name = block->name,
    };
    prof_run_interval(prof_writer_get_run(work->writer), &interval);
}

/* An interval that is open is written once it has finished, or else with its track's tail. */
static gboolean is_interval_in_range(const Work *work, const ProfRun *run,
                                     const struct prof_block *block)
{
    return prof_lane_has_intervals(block->lane) && (!block->is_open || !run->source) &&
           prof_range_touches(work->limits, block->begin_ns, block->end_ns);
}

static void reach(Work *work, gint64 time_ns)
{
    if (work->phase == BEFORE && time_ns >= work->limits.from_ns) {
        prof_writer_restart_run(work->writer, work->limits.from_ns + work->spec.shift_ns);
        work->phase = INSIDE;
        for (guint i = 0; i < work->early->len; i++)
            write_interval(work, &g_array_index(work->early, struct prof_block, i));
    }
    if (work->phase == INSIDE && time_ns > work->limits.to_ns) {
        prof_run_put(prof_writer_get_run(work->writer), PROF_CODE_NOTHING,
                     work->limits.to_ns + work->spec.shift_ns);
        work->phase = AFTER;
    }
}

static void write_record(enum prof_code code, const struct prof_run_contents *contents,
                         gpointer data)
{
    Work *work = data;
    reach(work, contents->track.now_ns);
    if (code == PROF_CODE_INTERVAL) {
        const struct prof_block *block = &contents->blocks[contents->n_blocks - 1];
        if (block->is_open || !prof_range_touches(work->limits, block->begin_ns, block->end_ns))
            return;
        if (work->phase == BEFORE)
            g_array_append_vals(work->early, block, 1);
        else
            write_interval(work, block);
        return;
    }
    /* What comes before the range only moves the track on, and must never reach the file. */
    gboolean stands_alone =
        code == PROF_CODE_POINT || code == PROF_CODE_GENERAL || code == PROF_CODE_UNKNOWN;
    if (work->phase == AFTER || (work->phase == BEFORE && stands_alone))
        return;
    if (work->phase == BEFORE && prof_writer_is_run_full(work->writer))
        prof_writer_restart_run(work->writer, 0);
    prof_run_copy(prof_writer_get_run(work->writer), code, contents, work->spec.shift_ns,
                  &(struct prof_renumbering){map_site, map_track, work});
}

static void replay(Work *work, const ProfRun *run)
{
    prof_run_decode_open(run->source, &work->contents);
    begin_run(work, &run->source->track, run->source->track.now_ns, work->contents.n_open);
    prof_writer_keep_columns(work->writer, run->source);
    work->phase = BEFORE;
    g_array_set_size(work->early, 0);
    prof_run_replay(run->source, &work->contents, write_record, work);
    reach(work, run->contents->track.now_ns);
    prof_writer_end_run(work->writer, run->contents->track.ended && work->phase == INSIDE);
}

/* A tail, or a run outside the range, which may have intervals that are inside. */
static void write_state(Work *work, const ProfRun *run)
{
    const struct prof_run_contents *contents = run->contents;
    gboolean is_tail_in_range =
        !run->source && prof_range_touches(work->limits, run->covers.from_ns, run->covers.to_ns);
    gboolean has_intervals = FALSE;
    PROF_FOR_EACH_BLOCK(block, run)
        has_intervals |= is_interval_in_range(work, run, block);
    if (!is_tail_in_range && !has_intervals)
        return;

    struct prof_track track = contents->track;
    guint32 n_open = track.now_ns < work->limits.from_ns ? 0 : contents->n_open;
    memcpy(work->contents.open, contents->open, n_open * sizeof *contents->open);
    gint64 until_ns = CLAMP(track.now_ns, work->limits.from_ns, work->limits.to_ns);
    track.now_ns = is_tail_in_range ? MAX(run->covers.from_ns, work->limits.from_ns) : track.now_ns;
    track.section = is_tail_in_range ? track.section : 0;
    begin_run(work, &track, is_tail_in_range ? track.now_ns : until_ns, n_open);
    prof_run_put(prof_writer_get_run(work->writer), PROF_CODE_NOTHING,
                 until_ns + work->spec.shift_ns);
    PROF_FOR_EACH_BLOCK(block, run)
        if (is_interval_in_range(work, run, block))
            write_interval(work, block);

    /* What is open lasts until its track ends, or else as long as the new capture. */
    gboolean ends_early = until_ns < work->limits.to_ns || work->spec.is_one_of_several;
    prof_writer_end_run(work->writer, !run->source && ends_early);
}

static void take_run(Work *work, const ProfRun *run)
{
    work->limits = prof_run_limits(run, work->spec.range);
    if (work->limits.from_ns > work->limits.to_ns ||
        !g_hash_table_contains(work->tracks, GUINT_TO_POINTER(run->contents->track.id)))
        return;
    if (run->source &&
        prof_range_touches(work->limits, run->source->track.now_ns, run->covers.to_ns))
        replay(work, run);
    else
        write_state(work, run);
}

/* All the tracks of a series are in one process. */
static guint32 process_of(ProfCapture *capture, const ProfSeries *series)
{
    GHashTableIter pyramids;
    gpointer track;
    g_hash_table_iter_init(&pyramids, series->pyramids);
    return g_hash_table_iter_next(&pyramids, &track, NULL)
               ? prof_capture_find_track(capture, *(guint32 *)track)->process
               : 0;
}

static int compare_processes(gconstpointer left, gconstpointer right, gpointer capture)
{
    return (int)process_of(capture, *(ProfSeries *const *)left) -
           (int)process_of(capture, *(ProfSeries *const *)right);
}

/* Counters have totals from the first moment, as they do when a viewer joins a program. */
static void carry_counters(Work *work)
{
    ProfCapture *capture = work->spec.capture;
    gint64 from_ns = work->spec.range.from_ns, since_us = 0;
    gboolean has_run = FALSE;
    struct prof_track track = {
        .kind = PROF_TRACK_SHARED, .name = "", .now_ns = from_ns + work->spec.shift_ns};
    PROF_CAPTURE_LOCKED(capture);
    g_autoptr(GPtrArray) all = g_ptr_array_copy(capture->series, NULL, NULL);
    g_ptr_array_sort_with_data(all, compare_processes, capture);
    for (guint i = 0; i < all->len && from_ns > capture->figures.begin_ns; i++) {
        const ProfSeries *series = all->pdata[i];
        ProfPick pick = {0};
        if (series->stats.last->point.kind == PROF_KIND_COUNTER)
            prof_capture_pick_value(capture, series, from_ns - 1, &pick);
        if (!pick.is_set)
            continue;
        struct prof_point point = prof_pick_get_point(&pick);
        point.descriptor = map_site(point.descriptor, work);
        point.time_ns = track.now_ns;
        guint32 process = process_of(capture, series);
        if (!has_run || process != track.process) {
            if (has_run)
                prof_writer_end_run(work->writer, TRUE);
            track.id = ++*work->spec.n_tracks;
            track.process = process;
            prof_writer_begin_run(work->writer, &track, work->contents.open, 0);
        }
        has_run = TRUE;
        prof_run_point(prof_writer_get_run(work->writer), &point);
        prof_capture_breathe(capture, &since_us);
    }
    if (has_run)
        prof_writer_end_run(work->writer, TRUE);
}

gboolean prof_transfer(const ProfTransfer *transfer, ProfWriter *writer,
                       const ProfProgress *progress, GError **error)
{
    ProfCapture *capture = transfer->capture;
    g_autofree guint32 *sites = g_new0(guint32, PROF_DESCRIPTOR_LIMIT);
    g_autoptr(GHashTable) tracks = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) early = g_array_new(FALSE, FALSE, sizeof(struct prof_block));
    g_autofree Work *work = g_new0(Work, 1);
    work->spec = *transfer;
    work->writer = writer;
    work->sites = sites;
    work->tracks = tracks;
    work->early = early;

    prof_capture_lock(capture);
    const GPtrArray *all = prof_capture_get_tracks(capture);
    for (guint i = 0; i < all->len; i++)
        g_hash_table_insert(tracks, GUINT_TO_POINTER(((ProfTrack *)all->pdata[i])->id),
                            GUINT_TO_POINTER(++*transfer->n_tracks));
    prof_capture_unlock(capture);
    carry_counters(work);

    /* A full disk stops it too, and is then reported by the writer. */
    g_auto(ProfPlan) plan =
        prof_plan_new(capture, &(ProfScan){&transfer->range, 1, .with_tails = TRUE});
    g_auto(ProfRunCursor) cursor = {0};
    for (guint i = 0;
         i < plan.steps->len && !cursor.has_failed && !work->is_out_of_sites &&
         !prof_writer_has_failed(writer) && prof_progress_go_on(progress, i, plan.steps->len, NULL);
         i++) {
        prof_run_cursor_seek(&cursor, &plan, g_array_index(plan.steps, ProfStep, i));
        for (const ProfRun *run; (run = prof_run_cursor_next(&cursor));)
            take_run(work, run);
    }
    if (work->is_out_of_sites || *transfer->n_tracks > PROF_MOST_TRACKS)
        return prof_fail(error, PROF_ERROR_FORMAT,
                         "there are more sites or threads than one capture can hold");
    return prof_writer_has_failed(writer) || prof_plan_check(&plan, progress, error);
}
