#include "reader/query/frames.h"

#include "reader/model/capture-private.h"
#include "reader/query/scope.h"

typedef struct {
    ProfRange range;
    ProfFrameFunc *func;
    gpointer data;
    gboolean is_own; /* the capture's own frames are wanted, whatever the user has chosen */
    ProfLane lane;
    GArray *runs; /* ProfFrameRun: those that are to be read */
    guint next_run;
} Reading;

/* NULL if there are no frames. Under the lock. */
static const GArray *get_runs(ProfFrames frames)
{
    return frames.track
               ? frames.track->frame_runs[frames.lane == PROF_LANE_FRAMES ? PROF_FRAMES_MARKED
                                                                          : PROF_FRAMES_TOP_LEVEL]
               : NULL;
}

static void take_run(const ProfRun *run, gpointer data)
{
    Reading *reading = data;
    const ProfFrameRun *runs = (ProfFrameRun *)reading->runs->data;
    while (runs[reading->next_run].packet < run->packet)
        reading->next_run++;
    guint64 number = runs[reading->next_run].before;
    PROF_FOR_EACH_BLOCK(block, run) {
        if (block->depth > 0 || block->lane != reading->lane || block->begin_ns < run->cutoff_ns ||
            (block->lane == PROF_LANE_BLOCKS && block->descriptor < PROF_DESCRIPTOR_FIRST_SITE))
            continue;
        number++;
        if (prof_block_is_within(block, reading->range))
            reading->func(&(ProfFrame){number,
                                       {block->begin_ns, block->end_ns},
                                       block->descriptor,
                                       run->contents->track.id},
                          reading->data);
    }
}

/* How many of the listed frames come before one that has these times. */
static guint count_listed_before(const GArray *frames, ProfRange range)
{
    guint low = 0;
    for (guint high = frames->len; low < high;) {
        guint middle = low + (high - low) / 2;
        ProfRange own = g_array_index(frames, ProfListedFrame, middle).range;
        if (own.from_ns < range.from_ns ||
            (own.from_ns == range.from_ns && own.to_ns > range.to_ns))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static ProfFrame get_listed(const GArray *frames, guint place)
{
    const ProfListedFrame *frame = &g_array_index(frames, ProfListedFrame, place);
    return (ProfFrame){place + 1, frame->range, frame->descriptor, frame->track};
}

static void read_listed(const GArray *frames, const Reading *reading, const guint64 *numbers,
                        guint n)
{
    ProfRange range = reading->range;
    for (guint i = numbers ? 0 : count_listed_before(frames, range);
         i < (numbers ? n : frames->len); i++) {
        if (numbers && numbers[i] - 1 >= frames->len)
            continue;
        ProfFrame frame = get_listed(frames, numbers ? (guint)numbers[i] - 1 : i);
        if (frame.range.from_ns > range.to_ns)
            break;
        if (frame.range.to_ns <= range.to_ns)
            reading->func(&frame, reading->data);
    }
}

/* With `numbers`, it reads only the runs that have those. */
static gboolean read_frames(ProfCapture *capture, Reading reading, const guint64 *numbers, guint n,
                            const ProfProgress *progress, GError **error)
{
    g_autoptr(GArray) wanted = reading.runs = g_array_new(FALSE, FALSE, sizeof(ProfFrameRun));
    g_autoptr(GArray) packets = g_array_new(FALSE, FALSE, sizeof(guint));
    g_autoptr(GHashTable) tracks = g_hash_table_new(NULL, NULL);

    prof_capture_lock(capture);
    ProfFrames frames =
        (reading.is_own ? prof_capture_get_own_frames : prof_capture_get_frames)(capture);
    if (capture->chosen_frames && !reading.is_own)
        read_listed(capture->chosen_frames->frames, &reading, numbers, n);
    const GArray *runs = get_runs(frames);
    for (guint i = 0, next = 0; runs && i < runs->len; i++) {
        const ProfFrameRun *run = &g_array_index(runs, ProfFrameRun, i);
        while (next < n && numbers[next] <= run->before)
            next++;
        if (numbers && (next == n || numbers[next] > run->before + run->count))
            continue;
        g_array_append_vals(wanted, run, 1);
        g_array_append_val(packets, run->packet);
    }
    g_hash_table_add(tracks, GUINT_TO_POINTER(frames.track ? frames.track->id : 0));
    prof_capture_unlock(capture);

    reading.lane = frames.lane;
    ProfScan scan = {&reading.range, 1, tracks, .packets = packets, .order = PROF_IN_FILE_ORDER};
    return prof_capture_scan(capture, &scan, take_run, &reading, progress, error);
}

gboolean prof_capture_read_frames(ProfCapture *capture, ProfRange range, ProfFrameFunc *func,
                                  gpointer data, const ProfProgress *progress, GError **error)
{
    return read_frames(capture, (Reading){range, func, .data = data}, NULL, 0, progress, error);
}

typedef struct {
    const guint64 *next, *end;
    GArray *found;
} Numbers;

static void keep_numbered(const ProfFrame *frame, gpointer data)
{
    Numbers *numbers = data;
    while (numbers->next < numbers->end && *numbers->next < frame->number)
        numbers->next++;
    if (numbers->next < numbers->end && *numbers->next == frame->number)
        g_array_append_vals(numbers->found, frame, 1);
}

GArray *prof_capture_dup_frames(ProfCapture *capture, const guint64 *numbers, guint n)
{
    Numbers wanted = {numbers, numbers + n, g_array_new(FALSE, FALSE, sizeof(ProfFrame))};
    read_frames(capture, (Reading){PROF_ALL_TIME, keep_numbered, .data = &wanted}, numbers, n, NULL,
                NULL);
    return wanted.found;
}

guint64 prof_capture_count_frames(ProfCapture *capture)
{
    PROF_CAPTURE_LOCKED(capture);
    const GArray *runs = get_runs(prof_capture_get_frames(capture));
    guint64 count = capture->chosen_frames ? capture->chosen_frames->frames->len : 0;
    for (guint i = 0; runs && i < runs->len; i++)
        count += g_array_index(runs, ProfFrameRun, i).count;
    return count;
}

guint64 prof_capture_number_frame(ProfCapture *capture, guint64 position)
{
    PROF_CAPTURE_LOCKED(capture);
    const GArray *runs = get_runs(prof_capture_get_frames(capture));
    for (guint i = 0; runs && i < runs->len; i++) {
        const ProfFrameRun *run = &g_array_index(runs, ProfFrameRun, i);
        if (position < run->count)
            return run->before + position + 1;
        position -= run->count;
    }
    return capture->chosen_frames && position < capture->chosen_frames->frames->len ? position + 1
                                                                                    : 0;
}

guint64 prof_capture_find_frame_number(ProfCapture *capture, guint64 least)
{
    PROF_CAPTURE_LOCKED(capture);
    const GArray *runs = get_runs(prof_capture_get_frames(capture));
    for (guint i = 0; runs && i < runs->len; i++) {
        const ProfFrameRun *run = &g_array_index(runs, ProfFrameRun, i);
        if (least <= run->before + run->count)
            return MAX(least, run->before + 1);
    }
    return capture->chosen_frames && least <= capture->chosen_frames->frames->len ? least : 0;
}

ProfRange prof_capture_get_framed_range(ProfCapture *capture)
{
    ProfFrames frames = prof_capture_get_frames(capture);
    const GPtrArray *roots = frames.track ? frames.track->pyramids[frames.lane].roots : NULL;
    ProfRange range = {PROF_TIME_LIMIT_NS, 0};
    for (guint i = 0; roots && i < roots->len; i++) {
        const ProfNode *root = roots->pdata[i];
        range = (ProfRange){MIN(range.from_ns, root->begin_ns), MAX(range.to_ns, root->end_ns)};
    }
    return range;
}

gboolean prof_capture_find_frame(ProfCapture *capture, guint64 number, ProfFrame *frame,
                                 GError **error)
{
    g_autoptr(GArray) found = prof_capture_dup_frames(capture, &number, 1);
    if (!prof_capture_check_reads(capture, error))
        return FALSE;
    if (found->len > 0) {
        *frame = g_array_index(found, ProfFrame, 0);
        return TRUE;
    }
    guint64 first = prof_capture_number_frame(capture, 0);
    return prof_fail(error, PROF_ERROR_QUESTION, "there is no frame %s: the capture has %s%s%s",
                     prof_words_count(number).text,
                     prof_words_counted(prof_capture_count_frames(capture), "frame").text,
                     first > 1 ? ", from frame " : "",
                     first > 1 ? prof_words_count(first).text : "");
}

static void keep_slowest(const ProfFrame *frame, gpointer data)
{
    ProfFrame *slowest = data;
    if (!slowest->number ||
        frame->range.to_ns - frame->range.from_ns > slowest->range.to_ns - slowest->range.from_ns)
        *slowest = *frame;
}

gboolean prof_capture_find_slowest_frame(ProfCapture *capture, ProfRange range, ProfFrame *frame,
                                         const ProfProgress *progress, GError **error)
{
    frame->number = 0;
    return prof_capture_read_frames(capture, range, keep_slowest, frame, progress, error) &&
           (frame->number > 0 ||
            prof_fail(error, PROF_ERROR_QUESTION, "there is no whole frame to choose from"));
}

static void keep_first(const ProfFrame *frame, gpointer first)
{
    if (!((ProfFrame *)first)->number)
        *(ProfFrame *)first = *frame;
}

static void keep_last(const ProfFrame *frame, gpointer last)
{
    *(ProfFrame *)last = *frame;
}

/* Further and further, so that the cost follows the frame and not the capture. */
static gboolean search_beside(ProfCapture *capture, ProfRange range, gboolean is_later,
                              gboolean is_own, ProfFrame *frame)
{
    frame->number = 0;
    for (gint64 reach_ns = 1000000; !frame->number && reach_ns <= PROF_TIME_LIMIT_NS; reach_ns *= 4)
        read_frames(capture,
                    (Reading){is_later ? (ProfRange){range.to_ns, range.to_ns + reach_ns}
                                       : (ProfRange){range.from_ns - reach_ns, range.from_ns},
                              is_later ? keep_first : keep_last, frame, .is_own = is_own},
                    NULL, 0, NULL, NULL);
    return frame->number > 0;
}

gboolean prof_capture_find_frame_beside(ProfCapture *capture, ProfRange range, gboolean is_later,
                                        ProfFrame *frame)
{
    prof_capture_lock(capture);
    const GArray *listed = capture->chosen_frames ? capture->chosen_frames->frames : NULL;
    frame->number = 0;
    if (listed) {
        guint place = is_later
                          ? count_listed_before(listed, (ProfRange){range.from_ns, range.to_ns - 1})
                          : count_listed_before(listed, range) - 1;
        *frame = place < listed->len ? get_listed(listed, place) : *frame;
    }
    prof_capture_unlock(capture);
    return listed ? frame->number > 0 : search_beside(capture, range, is_later, FALSE, frame);
}

guint32 prof_capture_find_frame_track(ProfCapture *capture, ProfRange range)
{
    PROF_CAPTURE_LOCKED(capture);
    const GArray *listed = capture->chosen_frames ? capture->chosen_frames->frames : NULL;
    const ProfTrack *track = prof_capture_get_frames(capture).track;
    if (listed && listed->len > 0)
        return get_listed(listed, MIN(count_listed_before(listed, range), listed->len - 1)).track;
    return track ? track->id : 0;
}

gboolean prof_capture_has_chosen_frames_on(ProfCapture *capture, guint32 track)
{
    PROF_CAPTURE_LOCKED(capture);
    return capture->chosen_frames &&
           g_hash_table_contains(capture->chosen_frames->tracks, GUINT_TO_POINTER(track));
}

void prof_capture_bound_frames(ProfCapture *capture, ProfRange range, guint64 *first, guint64 *last)
{
    PROF_CAPTURE_LOCKED(capture);
    const GArray *runs = get_runs(prof_capture_get_frames(capture));
    const ProfFrameList *list = capture->chosen_frames;
    *first = 1 + (list ? count_listed_before(
                             list->frames,
                             (ProfRange){range.from_ns - (gint64)list->stats.max_ns, G_MAXINT64})
                       : 0);
    *last = list ? count_listed_before(list->frames, (ProfRange){range.to_ns + 1, G_MAXINT64}) : 0;
    /* A frame is in the packet where it ends, and the next begins no earlier. */
    for (guint i = 0; runs && i < runs->len; i++) {
        const ProfFrameRun *run = &g_array_index(runs, ProfFrameRun, i);
        ProfRange times = g_array_index(capture->packets, ProfPacket, run->packet).range;
        *last = run->before + run->count;
        if (times.to_ns < range.from_ns)
            *first = *last + 1;
        if (times.from_ns > range.to_ns)
            break;
    }
}

static gint64 budget_of(const ProfCapture *capture, ProfFrames frames, gint64 wanted_ns)
{
    const ProfFigures *figures = &capture->figures;
    if (wanted_ns <= 0 && !frames.choice)
        wanted_ns = figures->origin.budget_ns ? figures->origin.budget_ns
                                              : figures->overrun.frame_budget_ns;
    return wanted_ns > 0 ? wanted_ns : (gint64)(prof_stats_median_ns(frames.stats) * 3 / 2);
}

struct prof_cut_origin prof_capture_find_cut_origin(ProfCapture *capture, ProfRange range,
                                                    gint64 budget_ns)
{
    ProfFrame first;
    gboolean has_frame =
        search_beside(capture, (ProfRange){range.from_ns, range.from_ns}, TRUE, TRUE, &first) &&
        first.range.to_ns <= range.to_ns;
    PROF_CAPTURE_LOCKED(capture);
    struct prof_cut_origin origin = {
        .lead_ns = MIN(range.from_ns - prof_capture_get_origin_ns(capture), PROF_TIME_LIMIT_NS)};
    if (has_frame) {
        ProfFrames frames = prof_capture_get_own_frames(capture);
        budget_ns = budget_of(capture, frames, capture->frame_choice ? 0 : budget_ns);
        origin.budget_ns = CLAMP(budget_ns, 1, PROF_TIME_LIMIT_NS);
        origin.frame_thread_id = frames.track->os_id;
        origin.frames_before = MIN(first.number - 1, PROF_TIME_LIMIT_NS);
    }
    return origin;
}

ProfPlace prof_frame_get_place(const ProfFrame *frame, ProfCapture *capture)
{
    PROF_CAPTURE_LOCKED(capture);
    ProfFrames frames = prof_capture_get_frames(capture);
    return (ProfPlace){frame->range.from_ns, .track = frames.track ? frames.track->id : 0,
                       .descriptor = prof_frames_are_marked(frames) ? PROF_DESCRIPTOR_FRAME
                                                                    : frame->descriptor,
                       .lane = (guint8)frames.lane};
}

gint64 prof_capture_get_budget_ns(ProfCapture *capture, gint64 wanted_ns)
{
    return budget_of(capture, prof_capture_get_frames(capture), wanted_ns);
}
