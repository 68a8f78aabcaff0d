#include "reader/query/scan.h"

#include "base/self_profile.h"

#include <pthread.h>

enum {
    MOST_WORKERS = 8,
    /* Fewer than this are read sooner than a thread is started. */
    PACKETS_PER_WORKER = 4,
};

typedef struct {
    guint64 offset;
    gint64 first_end_ns;
    guint packet, n_runs;
    gboolean is_done;
} Step;

typedef struct {
    guint packet;
    gint64 until_ns;
    GArray *intervals; /* struct prof_block */
} Tail;

/* POSIX locks, since ThreadSanitizer cannot see into GLib's own. */
typedef struct {
    ProfCapture *capture;
    const ProfScan *scan;
    ProfRunFunc *func;
    gpointer data;
    const ProfProgress *progress;
    GArray *steps;
    GHashTable *tails; /* by track id */

    pthread_mutex_t turn; /* guards the rest, and `func` */
    pthread_cond_t step_done;
    guint n_taken, n_done; /* every step below the second is done */
    gboolean is_stopped;
    const Step *unreadable; /* or NULL */
    int code;
} Work;

static gboolean touches_ranges(const ProfScan *scan, gint64 begin_ns, gint64 end_ns)
{
    guint low = 0;
    for (guint high = scan->n_ranges; low < high;) {
        guint middle = low + (high - low) / 2;
        if (scan->ranges[middle].to_ns < begin_ns)
            low = middle + 1;
        else
            high = middle;
    }
    return scan->n_ranges == 0 || (low < scan->n_ranges && scan->ranges[low].from_ns <= end_ns);
}

static gboolean wants_track(const ProfScan *scan, guint32 id)
{
    return !scan->tracks || g_hash_table_contains(scan->tracks, GUINT_TO_POINTER(id));
}

static gboolean wants_packet(const ProfScan *scan, const ProfPacket *packet)
{
    return (!scan->lanes || scan->lanes & packet->lanes) &&
           (!scan->sites || scan->sites & packet->sites) &&
           touches_ranges(scan, packet->range.from_ns, packet->range.to_ns) &&
           (packet->track == PROF_SEVERAL_TRACKS || wants_track(scan, packet->track));
}

static gboolean is_known(const ProfScan *scan, guint packet)
{
    return scan->is_known && packet < scan->is_known->len && scan->is_known->data[packet];
}

static void free_tail(gpointer data)
{
    g_array_unref(((Tail *)data)->intervals);
    g_free(data);
}

static void add_open_intervals(Tail *tail, ProfCapture *capture, const ProfTrack *track)
{
    GHashTableIter slots;
    g_hash_table_iter_init(&slots, track->open_intervals);
    for (gpointer key, open; g_hash_table_iter_next(&slots, &key, &open) &&
                             tail->intervals->len < PROF_RUN_MAX_RECORDS;) {
        const ProfSlice *slice = ((ProfSummary *)open)->slices;
        struct prof_block block = {
            slice->begin_ns - (slice->cut & PROF_CUT_BEGIN),
            MAX(tail->until_ns, slice->begin_ns),
            .core = slice->core,
            .name = slice->name ? prof_capture_keep_text(capture, slice->name) : NULL,
            .descriptor = slice->descriptor,
            .depth = GPOINTER_TO_UINT(key) % PROF_SLOT_LIMIT,
            .lane = (guint8)(GPOINTER_TO_UINT(key) / PROF_SLOT_LIMIT),
            .is_open = true,
        };
        g_array_append_val(tail->intervals, block);
    }
}

/* Adds the numbers of the packets that the tails follow to `packets`. */
static void plan_tails(Work *work, GHashTable *packets)
{
    ProfCapture *capture = work->capture;
    for (guint i = 0; i < capture->tracks->len; i++) {
        const ProfTrack *track = capture->tracks->pdata[i];
        gpointer id = GUINT_TO_POINTER(track->id);
        gboolean has_intervals =
            track->open_intervals && g_hash_table_size(track->open_intervals) > 0;
        gint64 until_ns = prof_track_known_until(track, capture);
        if (!(track->open || has_intervals) || !wants_track(work->scan, track->id) ||
            !touches_ranges(work->scan, has_intervals ? 0 : track->last_ns, until_ns))
            continue;
        Tail *tail = g_new(Tail, 1);
        *tail = (Tail){GPOINTER_TO_UINT(g_hash_table_lookup(capture->last_packets, id)), until_ns,
                       g_array_new(FALSE, FALSE, sizeof(struct prof_block))};
        if (has_intervals)
            add_open_intervals(tail, capture, track);
        g_hash_table_insert(work->tails, id, tail);
        g_hash_table_add(packets, GUINT_TO_POINTER(tail->packet));
    }
}

static int compare_steps(gconstpointer left, gconstpointer right)
{
    const Step *a = left, *b = right;
    return (a->first_end_ns > b->first_end_ns) - (a->first_end_ns < b->first_end_ns);
}

static void plan(Work *work)
{
    const ProfScan *scan = work->scan;
    g_autoptr(GHashTable) with_tails = g_hash_table_new(NULL, NULL);
    PROF_CAPTURE_LOCKED(work->capture);
    if (scan->with_tails)
        plan_tails(work, with_tails);
    const GArray *all = work->capture->packets;
    guint end = scan->packets ? scan->packets->len : scan->end_packet ? scan->end_packet : all->len;
    for (guint i = scan->first_packet; i < end; i++) {
        guint number = scan->packets ? g_array_index(scan->packets, guint, i) : i;
        const ProfPacket *packet = &g_array_index(all, ProfPacket, number);
        if ((wants_packet(scan, packet) && !is_known(scan, number)) ||
            g_hash_table_contains(with_tails, GUINT_TO_POINTER(number)))
            g_array_append_vals(
                work->steps,
                &(Step){packet->offset, packet->first_end_ns, number, packet->n_runs, FALSE}, 1);
    }
}

static void hand_over(Work *work, guint step, ProfRun run)
{
    pthread_mutex_lock(&work->turn);
    while (work->scan->order == PROF_IN_FILE_ORDER && work->n_done < step)
        pthread_cond_wait(&work->step_done, &work->turn);
    run.settled_ns = g_array_index(work->steps, Step, work->n_done).first_end_ns;
    run.covers.from_ns = MAX(run.covers.from_ns, run.cutoff_ns);
    work->func(&run, work->data);
    pthread_mutex_unlock(&work->turn);
}

/* FALSE if it no longer has the runs that the index found in it. */
static gboolean read_packet(Work *work, ProfDecoder *decoder, guint number)
{
    const Step *step = &g_array_index(work->steps, Step, number);
    struct prof_run_contents *contents = &decoder->contents;
    struct prof_cursor payload = prof_decoder_read(decoder, &work->capture->file, step->offset);
    for (guint i = 0; i < step->n_runs; i++) {
        struct prof_run source;
        if (payload.failed || !prof_run_read(&payload, &source))
            return FALSE;
        if (!wants_track(work->scan, source.track.id))
            continue;
        if (!prof_run_decode(&source, contents))
            return FALSE;
        ProfRun run = {&source,
                       contents,
                       {source.track.now_ns, contents->track.now_ns},
                       prof_capture_cutoff_for(work->capture, &source.track),
                       0,
                       step->packet};
        if (!is_known(work->scan, step->packet))
            hand_over(work, number, run);

        const Tail *tail = g_hash_table_lookup(work->tails, GUINT_TO_POINTER(source.track.id));
        if (!tail || tail->packet != step->packet)
            continue;
        run.source = NULL;
        run.covers =
            (ProfRange){contents->track.now_ns, MAX(tail->until_ns, contents->track.now_ns)};
        contents->track.now_ns = run.covers.to_ns;
        contents->n_points = 0;
        for (contents->n_blocks = 0; contents->n_blocks < tail->intervals->len;
             contents->n_blocks++)
            contents->blocks[contents->n_blocks] =
                g_array_index(tail->intervals, struct prof_block, contents->n_blocks);
        hand_over(work, number, run);
    }
    return TRUE;
}

static gpointer read_packets(gpointer data)
{
    PROF_FUNCTION();
    Work *work = data;
    Step *steps = (Step *)work->steps->data;
    g_autoptr(ProfDecoder) decoder = prof_decoder_new();
    pthread_mutex_lock(&work->turn);
    while (work->n_taken < work->steps->len && !work->is_stopped) {
        guint number = work->n_taken++;
        pthread_mutex_unlock(&work->turn);
        gboolean is_read = read_packet(work, decoder, number);
        pthread_mutex_lock(&work->turn);
        steps[number].is_done = TRUE;
        while (work->n_done < work->n_taken && steps[work->n_done].is_done)
            work->n_done++;
        if (!is_read && !work->unreadable) {
            work->unreadable = &steps[number];
            work->code = decoder->code;
        }
        work->is_stopped |=
            !is_read || !prof_progress_go_on(work->progress, work->n_done, work->steps->len, NULL);
        pthread_cond_broadcast(&work->step_done);
    }
    pthread_mutex_unlock(&work->turn);
    return NULL;
}

gboolean prof_capture_scan(ProfCapture *capture, const ProfScan *scan, ProfRunFunc *func,
                           gpointer data, const ProfProgress *progress, GError **error)
{
    g_autoptr(GArray) steps = g_array_new(FALSE, FALSE, sizeof(Step));
    g_autoptr(GHashTable) tails = g_hash_table_new_full(NULL, NULL, NULL, free_tail);
    Work work = {capture,
                 scan,
                 func,
                 data,
                 progress,
                 steps,
                 tails,
                 .turn = PTHREAD_MUTEX_INITIALIZER,
                 .step_done = PTHREAD_COND_INITIALIZER};
    plan(&work);
    if (scan->order == PROF_BY_TIME)
        g_array_sort(steps, compare_steps);

    GThread *helpers[MOST_WORKERS];
    guint n_workers =
        MIN(MIN(g_get_num_processors(), MOST_WORKERS), steps->len / PACKETS_PER_WORKER);
    for (guint i = 1; i < n_workers; i++)
        helpers[i] = g_thread_new("scan", read_packets, &work);
    if (steps->len > 0)
        read_packets(&work);
    for (guint i = 1; i < n_workers; i++)
        g_thread_join(helpers[i]);
    if (work.unreadable)
        prof_capture_note_unreadable(capture, work.unreadable->offset, work.code);
    return prof_capture_check_file(capture, error) && prof_capture_check_reads(capture, error) &&
           prof_progress_go_on(progress, 1, 1, error);
}
