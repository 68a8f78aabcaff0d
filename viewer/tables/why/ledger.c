#include "tables/why/ledger.h"

enum {
    RECENT_SLOTS = 64
};

typedef struct {
    ProfLedger *ledger;
    ProfFilter filter;
    GHashTable *switches;
} Work;

/* One run's part of one frame. */
typedef struct {
    const ProfRun *run;
    ProfAccount *account;
    gboolean is_elsewhere, has_thread;
    ProfSpending *recent[RECENT_SLOTS];
} Piece;

static void free_spending(gpointer data)
{
    g_clear_pointer(&((ProfSpending *)data)->observations, g_ptr_array_unref);
    g_free(data);
}

static ProfSpending *find_spending(Piece *piece, guint32 id)
{
    ProfSpending **spending = &piece->recent[id % RECENT_SLOTS];
    if (*spending && (*spending)->id == id)
        return *spending;
    if (!(*spending = g_hash_table_lookup(piece->account->sites, GUINT_TO_POINTER(id))))
        g_hash_table_insert(piece->account->sites, GUINT_TO_POINTER(id),
                            *spending = g_memdup2(&(ProfSpending){.id = id}, sizeof **spending));
    return *spending;
}

static void spend(const Piece *piece, ProfSpending *spending, gint64 ns, ProfCpuTimes times,
                  ProfSum sign)
{
    gint64 off_ns = times.ns[PROF_PREEMPTED] + times.ns[PROF_WAITING];
    if (!piece->is_elsewhere || !piece->has_thread)
        spending->own_ns[PROF_RUNNING] += sign * (ns - off_ns);
    if (!piece->is_elsewhere) {
        spending->own_ns[PROF_PREEMPTED] += sign * times.ns[PROF_PREEMPTED];
        spending->own_ns[PROF_WAITING] += sign * times.ns[PROF_WAITING];
        spending->known_ns += sign * (off_ns + times.ns[PROF_RUNNING]);
    }

    /* The rest of a fiber's turn is accounted for on the fiber's own track. */
    ProfPart off_cpu = piece->is_elsewhere ? PROF_PART_OFF_CPU_ELSEWHERE : PROF_PART_OFF_CPU;
    if (spending->id == PROF_DESCRIPTOR_STALL || spending->id == PROF_DESCRIPTOR_GAP) {
        spending->self_ns[PROF_PART_PROFILER] += sign * ns;
    } else if (spending->id != PROF_DESCRIPTOR_FIBER) {
        spending->self_ns[PROF_PART_RUNNING] += sign * (ns - off_ns);
        spending->self_ns[off_cpu] += sign * off_ns;
        spending->preempted_ns[off_cpu] += sign * times.ns[PROF_PREEMPTED];
    }
}

static void note_block(const Piece *piece, ProfSpending *spending, const struct prof_block *block,
                       gint64 part_ns, guint32 caller)
{
    const ProfRun *run = piece->run;
    ProfRange frame = piece->account->frame.range;
    spending->calls +=
        !block->is_open && block->end_ns > frame.from_ns && block->end_ns <= frame.to_ns;
    spending->is_on_gpu |= run->contents->track.kind == PROF_TRACK_QUEUE;

    /* An open block's children are not all known, so its part stands in for its self time. */
    gint64 ns = 1 + (block->is_open ? part_ns : MIN(part_ns, block->self_ns));
    if (ns <= spending->largest[piece->is_elsewhere].ns)
        return;
    spending->largest[piece->is_elsewhere].ns = ns;
    spending->largest[piece->is_elsewhere].caller = caller;
    spending->largest[piece->is_elsewhere].place = (ProfPlace){MAX(block->begin_ns, run->cutoff_ns),
                                                               0,
                                                               run->contents->track.id,
                                                               block->descriptor,
                                                               (guint16)block->depth,
                                                               PROF_LANE_BLOCKS};
}

static void file_observations(const ProfPlacing *placing)
{
    for (ProfObservation *observation = placing->first; observation < placing->end; observation++) {
        ProfSpending *spending = (ProfSpending *)observation->owner;
        if (spending && !spending->observations)
            spending->observations = g_ptr_array_new();
        if (spending)
            g_ptr_array_add(spending->observations, observation);
    }
}

/* Each block's part of the frame is added to its own site, and taken from its parent's. */
static void take_frame(Work *work, const ProfRun *run, ProfAccount *account)
{
    gboolean has_thread = work->ledger->has_thread;
    Piece piece = {
        run, account, !has_thread || run->thread != account->frame.track, has_thread, {0}};
    ProfRange part = prof_run_part(run, account->frame.range);
    const GArray *stretches = g_hash_table_lookup(work->switches, GUINT_TO_POINTER(run->thread));
    ProfSpending *around[PROF_RUN_MAX_DEPTH + 1];
    guint32 callers[PROF_RUN_MAX_DEPTH + 1];
    callers[0] = PROF_NO_DESCRIPTOR;
    around[0] = piece.is_elsewhere ? NULL : find_spending(&piece, PROF_DESCRIPTOR_FRAME);
    if (around[0])
        spend(&piece, around[0], part.to_ns - part.from_ns,
              prof_switches_sum(stretches, part.from_ns, part.to_ns), 1);

    ProfPlacing placing = prof_placing_begin(piece.is_elsewhere ? NULL : work->ledger->observations,
                                             run, part, around[0]);
    ProfNesting nesting = {.run = run};
    for (const struct prof_block *block; (block = prof_nesting_next(&nesting));) {
        if (!prof_range_touches(part, block->begin_ns, block->end_ns))
            continue;
        gboolean counts = prof_filter_has_site(&work->filter, block->descriptor, block->section);
        /* NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Assign): a parent comes first */
        ProfSpending *parent = around[block->depth];
        ProfSpending *own = around[block->depth + 1] =
            counts ? find_spending(&piece, block->descriptor) : NULL;
        callers[block->depth + 1] = block->descriptor;
        gint64 part_ns = prof_range_overlap_ns(part, block->begin_ns, block->end_ns);
        ProfCpuTimes times = prof_switches_sum(stretches, MAX(block->begin_ns, part.from_ns),
                                               MIN(block->end_ns, part.to_ns));
        prof_placing_enter(&placing, block, own);
        if (parent)
            spend(&piece, parent, part_ns, times, -1);
        if (!own)
            continue;
        spend(&piece, own, part_ns, times, 1);
        note_block(&piece, own, block, part_ns, callers[block->depth]);
        own->may_have_waited |= !stretches && run->contents->track.kind == PROF_TRACK_THREAD;
    }
    file_observations(&placing);
}

/* A thread that has frames of its own is at work on those. */
static void take_run(const ProfRun *run, gpointer data)
{
    Work *work = data;
    if (run->contents->track.kind == PROF_TRACK_CAUSES || run->covers.from_ns > run->covers.to_ns)
        return;
    gboolean has_frames = prof_capture_has_chosen_frames_on(work->filter.capture, run->thread);
    for (ProfAccount *account = work->ledger->accounts;
         account < work->ledger->accounts + work->ledger->n; account++)
        if (prof_range_touches(account->frame.range, run->covers.from_ns, run->covers.to_ns) &&
            (!has_frames || account->frame.track == run->thread))
            take_frame(work, run, account);
}

static gboolean is_thread(ProfCapture *capture, guint32 id)
{
    PROF_CAPTURE_LOCKED(capture);
    const ProfTrack *track = prof_capture_find_track(capture, id);
    return track && track->kind != PROF_TRACK_SHARED;
}

/* Frames that overlap become one range. */
static guint join_ranges(const ProfFrame *frames, guint n, ProfRange *ranges)
{
    guint n_ranges = 0;
    for (const ProfFrame *frame = frames; frame < frames + n; frame++) {
        ProfRange *last = n_ranges > 0 ? &ranges[n_ranges - 1] : NULL;
        if (last && last->to_ns > frame->range.from_ns)
            last->to_ns = MAX(last->to_ns, frame->range.to_ns);
        else
            ranges[n_ranges++] = frame->range;
    }
    return n_ranges;
}

ProfLedger *prof_ledger_new(ProfCapture *capture, const ProfScope *scope, const ProfFrame *frames,
                            guint n, const ProfProgress *progress, GError **error)
{
    g_autoptr(ProfLedger) ledger = g_new(ProfLedger, 1);
    *ledger = (ProfLedger){g_new(ProfAccount, n), n, is_thread(capture, frames->track), NULL};
    g_autoptr(GHashTable) threads = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < n; i++) {
        ledger->accounts[i] =
            (ProfAccount){frames[i], g_hash_table_new_full(NULL, NULL, NULL, free_spending)};
        g_hash_table_add(threads, GUINT_TO_POINTER(frames[i].track));
    }

    g_autofree ProfRange *ranges = g_new(ProfRange, n);
    ProfScan scan = {ranges, join_ranges(frames, n, ranges), scope->tracks, .with_tails = TRUE};
    ProfObservationQuery query = {PROF_OBSERVED_STACKS | 1 << PROF_OBSERVED_FAULTS,
                                  {ranges, scan.n_ranges, .tracks = threads},
                                  NULL};
    ProfProgress parts[] = {prof_progress_part(progress, 0, 3), prof_progress_part(progress, 1, 3),
                            prof_progress_part(progress, 2, 3)};
    g_autoptr(GHashTable) switches = prof_switches_read(capture, scan, &parts[0], error);
    if (!switches ||
        !(ledger->observations = prof_observations_new(capture, query, &parts[1], error)))
        return NULL;
    Work work = {ledger, prof_filter_new(capture, scope), switches};
    gboolean is_read = prof_capture_scan(capture, &scan, take_run, &work, &parts[2], error);
    prof_filter_clear(&work.filter);
    return is_read ? g_steal_pointer(&ledger) : NULL;
}

ProfLedger *prof_ledger_new_typical(ProfCapture *capture, const ProfScope *scope, ProfRange frame,
                                    char **note, const ProfProgress *progress, GError **error)
{
    g_autoptr(GArray) frames =
        prof_capture_dup_typical_frames(capture, frame, note, progress, error);
    if (frames && frames->len < 2)
        prof_fail(error, PROF_ERROR_QUESTION, "there is no other frame to compare this one with");
    return frames && frames->len >= 2 ? prof_ledger_new(capture, scope, (ProfFrame *)frames->data,
                                                        frames->len, progress, error)
                                      : NULL;
}

void prof_ledger_free(ProfLedger *ledger)
{
    if (!ledger)
        return;
    for (guint i = 0; i < ledger->n; i++)
        g_hash_table_unref(ledger->accounts[i].sites);
    g_free(ledger->accounts);
    prof_observations_free(ledger->observations);
    g_free(ledger);
}

static int compare_numbers(const void *a, const void *b)
{
    return (*(const ProfSum *)a > *(const ProfSum *)b) -
           (*(const ProfSum *)a < *(const ProfSum *)b);
}

static ProfSum find_quartile(ProfSum *numbers, guint n, guint quarters)
{
    qsort(numbers, n, sizeof *numbers, compare_numbers);
    return numbers[(n - 1) * quarters / 4];
}

ProfSum prof_ledger_median(const ProfLedger *ledger, guint32 site, gsize field)
{
    ProfSum numbers[PROF_TYPICAL_FRAMES] = {0};
    for (guint i = 0; i < ledger->n; i++) {
        ProfSpending *spending =
            g_hash_table_lookup(ledger->accounts[i].sites, GUINT_TO_POINTER(site));
        numbers[i] = spending ? G_STRUCT_MEMBER(ProfSum, spending, field) : 0;
    }
    return find_quartile(numbers, ledger->n, 2);
}

static void add_preempted(gpointer id G_GNUC_UNUSED, gpointer spending, gpointer sum_ns)
{
    *(ProfSum *)sum_ns += ((const ProfSpending *)spending)->own_ns[PROF_PREEMPTED];
}

ProfSum prof_ledger_median_preempted_ns(const ProfLedger *ledger)
{
    ProfSum numbers[PROF_TYPICAL_FRAMES] = {0};
    for (guint i = 0; i < ledger->n; i++)
        g_hash_table_foreach(ledger->accounts[i].sites, add_preempted, &numbers[i]);
    return find_quartile(numbers, ledger->n, 2);
}

gint64 prof_ledger_quartile_ns(const ProfLedger *ledger, guint quarters)
{
    ProfSum numbers[PROF_TYPICAL_FRAMES] = {0};
    for (guint i = 0; i < ledger->n; i++)
        numbers[i] = MAX(prof_account_duration_ns(&ledger->accounts[i]), 1);
    return (gint64)find_quartile(numbers, ledger->n, quarters);
}
