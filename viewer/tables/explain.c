#include "tables/explain.h"

#include "reader/query/switches.h"

const char *const prof_part_titles[PROF_PARTS] = {"Blocks",
                                                  "On the GPU",
                                                  "Off the CPU",
                                                  "Profiler Stalls",
                                                  "Other Threads That Kept Pace",
                                                  "Off the CPU, on Other Threads"};
static const char *const part_keys[PROF_PARTS] = {"running",
                                                  "GPU",
                                                  "off CPU",
                                                  "profiler stall",
                                                  "kept pace, other threads",
                                                  "off CPU, other threads"};

/* A site in one frame. */
typedef struct {
    ProfSum self_ns[PROF_PARTS], preempted_ns[PROF_PARTS], calls;
} Spending;

/* A site that has time in the frame that is explained. */
typedef struct {
    guint32 id;               /* PROF_DESCRIPTOR_FRAME for the time outside any block */
    gboolean may_have_waited; /* it was on a thread that has no context switches */
    gboolean is_on_gpu;
    Spending own;
    Spending *others; /* one for each typical frame */
    struct {
        gint64 ns; /* from 1, or 0 while there is none */
        guint32 caller;
        ProfPlace place;
    } largest[2]; /* on the frames' thread, and elsewhere */
} Site;

typedef struct {
    ProfFilter filter;
    GHashTable *sites, *switches;
    const ProfFrame *frames;
    guint n_frames;
    double stretch;      /* the frame that is explained, in typical ones */
    gboolean has_thread; /* which a span has not */
    gboolean is_typical; /* the frames are the typical ones, and not the one that is explained */
} Work;

static void free_site(gpointer site)
{
    g_free(((Site *)site)->others);
    g_free(site);
}

/* NULL for one that had no time in the frame that is explained. */
static Site *find_site(Work *work, guint32 id)
{
    Site *site = g_hash_table_lookup(work->sites, GUINT_TO_POINTER(id));
    if (!site && !work->is_typical) {
        site = g_memdup2(&(Site){.id = id}, sizeof *site);
        g_hash_table_insert(work->sites, GUINT_TO_POINTER(id), site);
    }
    return site;
}

static Spending *spending_of(const Work *work, Site *site, guint frame)
{
    if (work->is_typical && !site->others)
        site->others = g_new0(Spending, work->n_frames);
    return work->is_typical ? &site->others[frame] : &site->own;
}

static void spend(Spending *spending, guint32 id, ProfPart off_cpu, gint64 ns, ProfCpuTimes times,
                  int sign)
{
    gboolean is_profiler = id == PROF_DESCRIPTOR_STALL || id == PROF_DESCRIPTOR_GAP;
    gint64 off_ns = is_profiler ? 0 : times.ns[PROF_PREEMPTED] + times.ns[PROF_WAITING];
    spending->self_ns[is_profiler ? PROF_PART_PROFILER : PROF_PART_RUNNING] +=
        (ProfSum)sign * (ns - off_ns);
    spending->self_ns[off_cpu] += (ProfSum)sign * off_ns;
    spending->preempted_ns[off_cpu] += is_profiler ? 0 : (ProfSum)sign * times.ns[PROF_PREEMPTED];
}

static void note_piece(Site *site, const ProfRun *run, const struct prof_block *block,
                       gint64 part_ns, guint32 caller, gboolean is_elsewhere)
{
    /* An open block's children are not all known, so its part stands in for its self time. */
    gint64 ns = 1 + (block->is_open ? part_ns : MIN(part_ns, block->self_ns));
    ProfPlace place = {MAX(block->begin_ns, run->cutoff_ns),
                       0,
                       run->contents->track.id,
                       block->descriptor,
                       (guint16)block->depth,
                       PROF_LANE_BLOCKS};
    if (ns > site->largest[is_elsewhere].ns) {
        site->largest[is_elsewhere].ns = ns;
        site->largest[is_elsewhere].caller = caller;
        site->largest[is_elsewhere].place = place;
    }
}

/* Each block's part of the frame is added to its own site, and taken from its parent's. */
static void take_frame(Work *work, const ProfRun *run, guint frame)
{
    ProfRange part = prof_run_part(run, work->frames[frame].range);
    gboolean is_elsewhere =
        !work->has_thread || run->contents->track.id != work->frames[frame].track;
    ProfPart off_cpu = is_elsewhere ? PROF_PART_OFF_CPU_ELSEWHERE : PROF_PART_OFF_CPU;
    const GArray *stretches =
        g_hash_table_lookup(work->switches, GUINT_TO_POINTER(run->contents->track.id));
    Site *around[PROF_RUN_MAX_DEPTH + 1];
    guint32 callers[PROF_RUN_MAX_DEPTH + 1];
    callers[0] = PROF_NO_DESCRIPTOR;
    around[0] = is_elsewhere ? NULL : find_site(work, PROF_DESCRIPTOR_FRAME);
    if (around[0])
        spend(spending_of(work, around[0], frame), around[0]->id, off_cpu,
              part.to_ns - part.from_ns, prof_switches_sum(stretches, part.from_ns, part.to_ns), 1);

    ProfNesting nesting = {.run = run};
    for (const struct prof_block *block; (block = prof_nesting_next(&nesting));) {
        if (!prof_range_touches(part, block->begin_ns, block->end_ns))
            continue;
        /* A fiber's turn is accounted for on the fiber's own track. */
        gboolean counts = block->descriptor != PROF_DESCRIPTOR_FIBER &&
                          prof_filter_has_site(&work->filter, block->descriptor, block->section);
        /* NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Assign): a parent comes first */
        Site *parent = around[block->depth],
             *site = around[block->depth + 1] = counts ? find_site(work, block->descriptor) : NULL;
        callers[block->depth + 1] = block->descriptor;
        gint64 part_ns = prof_range_overlap_ns(part, block->begin_ns, block->end_ns);
        ProfCpuTimes times = prof_switches_sum(stretches, MAX(block->begin_ns, part.from_ns),
                                               MIN(block->end_ns, part.to_ns));
        if (parent)
            spend(spending_of(work, parent, frame), parent->id, off_cpu, part_ns, times, -1);
        if (!site)
            continue;
        Spending *spending = spending_of(work, site, frame);
        spend(spending, site->id, off_cpu, part_ns, times, 1);
        spending->calls += !block->is_open && block->end_ns > work->frames[frame].range.from_ns &&
                           block->end_ns <= work->frames[frame].range.to_ns;
        if (work->is_typical)
            continue;
        note_piece(site, run, block, part_ns, callers[block->depth], is_elsewhere);
        site->is_on_gpu |= run->contents->track.kind == PROF_TRACK_QUEUE;
        site->may_have_waited |= !stretches && run->contents->track.kind == PROF_TRACK_THREAD;
    }
}

/* A thread that has frames of its own is at work on those. */
static void take_run(const ProfRun *run, gpointer data)
{
    Work *work = data;
    guint32 track = run->contents->track.id;
    gboolean has_frames = prof_capture_has_chosen_frames_on(work->filter.capture, track);
    for (guint frame = 0; frame < work->n_frames && run->covers.from_ns <= run->covers.to_ns;
         frame++)
        if (prof_range_touches(work->frames[frame].range, run->covers.from_ns, run->covers.to_ns) &&
            (!has_frames || work->frames[frame].track == track))
            take_frame(work, run, frame);
}

static gboolean read_frames(Work *work, const ProfFrame *frames, guint n,
                            const ProfProgress *progress, GError **error)
{
    ProfRange ranges[PROF_TYPICAL_FRAMES];
    ProfScan scan = {ranges, 0, work->filter.scope->tracks, .with_tails = TRUE};
    for (const ProfFrame *frame = frames; frame < frames + n; frame++) {
        ProfRange *last = scan.n_ranges > 0 ? &ranges[scan.n_ranges - 1] : NULL;
        if (last && last->to_ns > frame->range.from_ns)
            last->to_ns = MAX(last->to_ns, frame->range.to_ns);
        else
            ranges[scan.n_ranges++] = frame->range;
    }
    ProfProgress first = prof_progress_part(progress, 0, 2),
                 second = prof_progress_part(progress, 1, 2);
    g_autoptr(GHashTable) switches = work->switches =
        prof_switches_read(work->filter.capture, scan, &first, error);
    work->frames = frames;
    work->n_frames = n;
    return switches &&
           prof_capture_scan(work->filter.capture, &scan, take_run, work, &second, error);
}

static int compare_numbers(const void *a, const void *b)
{
    return (*(const ProfSum *)a > *(const ProfSum *)b) -
           (*(const ProfSum *)a < *(const ProfSum *)b);
}

/* The lower median, so that of two frames the faster is the typical one. */
static ProfSum typical_of(const Site *site, guint n, gsize field)
{
    ProfSum numbers[PROF_TYPICAL_FRAMES];
    if (!site->others)
        return 0;
    for (guint i = 0; i < n; i++)
        numbers[i] = G_STRUCT_MEMBER(ProfSum, &site->others[i], field);
    qsort(numbers, n, sizeof *numbers, compare_numbers);
    return numbers[(n - 1) / 2];
}

/* A longer frame holds more of whatever goes on beside it. Such a site is a suspect only if its
 * share of the frame has grown, or its calls have got longer. Where that may have been a wait for
 * work, the share must have grown by more than a mostly idle thread's can. */
static gboolean is_bystander(const Work *work, const Site *site, ProfSum typical_ns)
{
    double growth = (double)site->own.self_ns[PROF_PART_RUNNING] / (double)MAX(typical_ns, 1);
    ProfSum typical_calls = typical_of(site, work->n_frames, offsetof(Spending, calls));
    gboolean has_longer_calls =
        site->own.calls > 0 && typical_calls > 0 &&
        (double)site->own.calls / (double)typical_calls - 1 < (growth - 1) / 3;
    if (!work->has_thread || site->id == PROF_DESCRIPTOR_FRAME || site->largest[0].ns > 0)
        return FALSE;
    return site->may_have_waited ? growth < 2 * work->stretch
                                 : growth < 1.2 * work->stretch && !has_longer_calls;
}

static void add_causes(ProfReport *report, const Work *work, const Site *site)
{
    for (ProfPart part = 0; part < PROF_PARTS; part++) {
        ProfSum typical_ns =
            typical_of(site, work->n_frames, offsetof(Spending, self_ns) + part * sizeof(ProfSum));
        if (site->own.self_ns[part] <= typical_ns)
            continue;
        ProfRow head = {prof_key_mix(site->id, part), .name = "(outside any block)"};
        if (site->id != PROF_DESCRIPTOR_FRAME)
            head = (ProfRow){head.key, .site = prof_capture_find_site(report->capture, site->id)};
        gboolean is_elsewhere =
            part == PROF_PART_OFF_CPU_ELSEWHERE ||
            (part != PROF_PART_OFF_CPU && site->largest[1].ns > site->largest[0].ns);
        guint32 caller = head.site ? site->largest[is_elsewhere].caller : PROF_NO_DESCRIPTOR;
        ProfPart shown = part == PROF_PART_RUNNING && is_bystander(work, site, typical_ns)
                             ? PROF_PART_BYSTANDING
                         : part == PROF_PART_RUNNING && site->is_on_gpu ? PROF_PART_GPU
                                                                        : part;
        ProfCause *cause = prof_report_add_row(report, sizeof *cause, head);
        *cause = (ProfCause){
            .row = cause->row,
            .part = shown,
            .part_key = part_keys[shown],
            .caller = caller == PROF_NO_DESCRIPTOR
                          ? ""
                          : prof_capture_find_site(report->capture, caller)->name,
            .excess_ns = site->own.self_ns[part] - typical_ns,
            .self_ns = site->own.self_ns[part],
            .typical_ns = typical_ns,
            .preempted_ns = site->own.preempted_ns[part],
            .calls = head.site ? (gint64)site->own.calls : PROF_NO_NUMBER,
            .typical_calls =
                head.site ? (gint64)typical_of(site, work->n_frames, offsetof(Spending, calls))
                          : PROF_NO_NUMBER,
            .place = site->largest[is_elsewhere].place,
        };
    }
}

/* Other threads mostly wait for the frame, so their two parts come last. */
static int compare_causes(gconstpointer left, gconstpointer right, gpointer unused G_GNUC_UNUSED)
{
    const ProfCause *a = *(ProfCause *const *)left, *b = *(ProfCause *const *)right;
    gboolean goes_by_part =
        a->excess_ns == b->excess_ns || MAX(a->part, b->part) >= PROF_PART_BYSTANDING;
    if (a->part != b->part && goes_by_part)
        return (int)a->part - (int)b->part;
    if (a->excess_ns != b->excess_ns)
        return a->excess_ns < b->excess_ns ? 1 : -1;
    return (a->row.key > b->row.key) - (a->row.key < b->row.key);
}

static gboolean is_thread(ProfCapture *capture, guint32 id)
{
    PROF_CAPTURE_LOCKED(capture);
    const ProfTrack *track = prof_capture_find_track(capture, id);
    return track && track->kind != PROF_TRACK_SHARED;
}

gboolean prof_answer_explanation(ProfReport *report, const ProfQuestion *question,
                                 const ProfProgress *progress, GError **error)
{
    ProfCapture *capture = report->capture;
    g_autoptr(GArray) typical = prof_capture_dup_typical_frames(capture, question->scope.range,
                                                                &report->note, progress, error);
    if (!typical)
        return FALSE;
    if (typical->len < 2)
        return prof_fail(error, PROF_ERROR_QUESTION,
                         "there is no other frame to compare this one with");
    ProfSum durations_ns[PROF_TYPICAL_FRAMES];
    for (guint i = 0; i < typical->len; i++) {
        ProfRange range = g_array_index(typical, ProfFrame, i).range;
        durations_ns[i] = MAX(range.to_ns - range.from_ns, 1);
    }
    qsort(durations_ns, typical->len, sizeof *durations_ns, compare_numbers);
    ProfSum median_ns = durations_ns[(typical->len - 1) / 2];

    g_autoptr(GHashTable) sites = g_hash_table_new_full(NULL, NULL, NULL, free_site);
    ProfFrame own = {.range = question->scope.range,
                     .track = prof_capture_find_frame_track(capture, question->scope.range)};
    Work work = {prof_filter_new(capture, &question->scope), sites,
                 .stretch = (double)(own.range.to_ns - own.range.from_ns) / (double)median_ns,
                 .has_thread = is_thread(capture, own.track)};
    ProfProgress first = prof_progress_part(progress, 0, 2),
                 second = prof_progress_part(progress, 1, 2);
    gboolean is_read = read_frames(&work, &own, 1, &first, error);
    work.is_typical = TRUE;
    is_read =
        is_read && read_frames(&work, (ProfFrame *)typical->data, typical->len, &second, error);
    prof_filter_clear(&work.filter);

    GHashTableIter all;
    g_hash_table_iter_init(&all, sites);
    for (gpointer site; is_read && g_hash_table_iter_next(&all, NULL, &site);)
        add_causes(report, &work, site);
    prof_report_sort(report, compare_causes, NULL);

    ProfSheet *sheet = &report->sheet;
    prof_sheet_add_name(sheet);
    PROF_SHEET_ADD(
        sheet, {PROF_WORDS("In", "caller", ProfCause, caller), .is_optional = TRUE},
        {PROF_WORDS("Spent", "part", ProfCause, part_key)},
        {PROF_INTEGER("Excess", "excess_ns", ProfCause, excess_ns, DURATION)},
        {PROF_INTEGER("Self", "self_ns", ProfCause, self_ns, DURATION)},
        {PROF_INTEGER("Typical", "typical_ns", ProfCause, typical_ns, DURATION)},
        {PROF_INTEGER("Pre-empted", "preempted_ns", ProfCause, preempted_ns, DURATION),
         .is_optional = TRUE},
        {PROF_INTEGER("Calls", "count", ProfCause, calls, COUNT)},
        {PROF_INTEGER("Typical Calls", "typical_count", ProfCause, typical_calls, COUNT)});
    return is_read;
}
