#include "tables/why/why.h"

#include "tables/why/suspects.h"

enum {
    MOST_CAUSES = 6
};

/* A frame is slow if it is this much longer than is typical, and than typical frames differ. */
#define LEAST_EXCESS 0.1
#define LEAST_SPREADS 3
/* Of a frame's excess, a part that is smaller is left among what is not accounted for. */
#define LEAST_PART 0.04
/* Samples that come this near to a site's exact excess are taken to be all of it. */
#define LEAST_COVER 0.6

typedef struct {
    ProfCapture *capture;
    const ProfLedger *typical;
    const ProfAccount *account;
    gboolean has_samples;
    gint64 least_ns;
    GArray *causes;
} Work;

static gint64 find_excess_ns(const Work *work, const ProfSpending *spending, guint state)
{
    gsize field = offsetof(ProfSpending, own_ns) + state * sizeof(ProfSum);
    ProfSum excess_ns =
        spending->own_ns[state] - prof_ledger_median(work->typical, spending->id, field);
    return (gint64)CLAMP(excess_ns, -PROF_TIME_LIMIT_NS, PROF_TIME_LIMIT_NS);
}

static ProfCause make_model(const Work *work, const ProfSpending *spending)
{
    ProfCause cause = {PROF_CAUSE_UNKNOWN, .call = "", .object = ""};
    if (spending && spending->id != PROF_DESCRIPTOR_FRAME) {
        cause.block = prof_capture_find_site(work->capture, spending->id);
        cause.place = spending->largest[spending->largest[0].ns == 0].place;
    } else {
        PROF_CAPTURE_LOCKED(work->capture);
        cause.place = prof_frame_get_place(&work->account->frame, work->capture);
    }
    return cause;
}

static double add_up(const GArray *causes, guint first)
{
    double sum_ns = 0;
    for (guint i = first; i < causes->len; i++)
        sum_ns += (double)g_array_index(causes, ProfCause, i).excess_ns;
    return sum_ns;
}

static void scale(GArray *causes, guint first, double factor)
{
    for (guint i = first; i < causes->len; i++) {
        ProfCause *cause = &g_array_index(causes, ProfCause, i);
        cause->excess_ns = (gint64)((double)cause->excess_ns * factor);
    }
}

/* Makes the causes from `first` on add up to an exact excess, with `rest` for what they lack. */
static void fit(Work *work, guint first, gint64 excess_ns, ProfCause rest)
{
    double found_ns = add_up(work->causes, first);
    if (found_ns >= LEAST_COVER * (double)excess_ns) {
        scale(work->causes, first, (double)excess_ns / found_ns);
    } else {
        rest.excess_ns = excess_ns - (gint64)found_ns;
        g_array_append_val(work->causes, rest);
    }
}

static void explain_site(Work *work, const ProfSpending *spending)
{
    gint64 running_ns = find_excess_ns(work, spending, PROF_RUNNING),
           waiting_ns = find_excess_ns(work, spending, PROF_WAITING);
    if (MAX(running_ns, 0) + MAX(waiting_ns, 0) < work->least_ns)
        return;
    ProfCause model = make_model(work, spending), rest = model;
    guint first = work->causes->len;
    if (spending->id == PROF_DESCRIPTOR_STALL || spending->id == PROF_DESCRIPTOR_GAP) {
        rest.kind = PROF_CAUSE_PROFILER;
        rest.block = NULL;
        fit(work, first, MAX(running_ns, 0) + MAX(waiting_ns, 0), rest);
        return;
    }
    if (running_ns >= work->least_ns) {
        ProfSum all_ns = spending->own_ns[PROF_RUNNING] + spending->own_ns[PROF_PREEMPTED] +
                         spending->own_ns[PROF_WAITING];
        rest.known = 2 * (all_ns - spending->known_ns) > running_ns ? PROF_KNOWN_NOTHING
                     : work->has_samples                            ? PROF_KNOWN_TOO_BRIEF
                                                                    : PROF_KNOWN_RUNNING;
        prof_suspect_functions(work->causes, spending, work->typical, model);
        fit(work, first, running_ns, rest);
    }
    if (waiting_ns >= work->least_ns) {
        guint first_wait = work->causes->len;
        rest.known = PROF_KNOWN_WAITING;
        prof_suspect_waits(work->causes, spending, work->typical, model);
        fit(work, first_wait, waiting_ns, rest);
        prof_join_system_calls(work->causes, first);
    }
}

/* It is no fault of the block in which it happens, and so is one cause. */
static void explain_preemption(Work *work, const GPtrArray *sites)
{
    const ProfSpending *most = NULL;
    ProfSum spent_ns = 0;
    for (guint i = 0; i < sites->len; i++) {
        const ProfSpending *spending = sites->pdata[i];
        if (spending->own_ns[PROF_PREEMPTED] > (most ? most->own_ns[PROF_PREEMPTED] : 0))
            most = spending;
        spent_ns += spending->own_ns[PROF_PREEMPTED];
    }
    ProfSum excess_ns = spent_ns - prof_ledger_median_preempted_ns(work->typical);
    if (!most || excess_ns < work->least_ns)
        return;
    ProfCause cause = make_model(work, most);
    cause.kind = PROF_CAUSE_PREEMPTED;
    cause.excess_ns = (gint64)MIN(excess_ns, PROF_TIME_LIMIT_NS);
    cause.spent_ns = (gint64)MIN(spent_ns, PROF_TIME_LIMIT_NS);
    cause.block = 2 * most->own_ns[PROF_PREEMPTED] > spent_ns ? cause.block : NULL;
    g_array_append_val(work->causes, cause);
}

static int compare_causes(gconstpointer left, gconstpointer right)
{
    const ProfCause *a = left, *b = right;
    return (a->excess_ns < b->excess_ns) - (a->excess_ns > b->excess_ns);
}

static int compare_sites(gconstpointer left, gconstpointer right)
{
    const ProfSpending *a = *(ProfSpending *const *)left, *b = *(ProfSpending *const *)right;
    return (a->id > b->id) - (a->id < b->id);
}

static void add_site(gpointer id G_GNUC_UNUSED, gpointer spending, gpointer sites)
{
    g_ptr_array_add(sites, spending);
}

/* What took less time than usual, as the wait for the next frame does, comes off all alike. */
static void explain(Work *work, gint64 excess_ns)
{
    g_autoptr(GPtrArray) sites = g_ptr_array_new();
    g_hash_table_foreach(work->account->sites, add_site, sites);
    g_ptr_array_sort(sites, compare_sites);
    work->least_ns = MAX((gint64)(LEAST_PART * (double)excess_ns), 1);
    for (guint i = 0; i < sites->len; i++)
        explain_site(work, sites->pdata[i]);
    GArray *causes = work->causes;
    for (guint i = 0; i < causes->len; i++)
        g_array_index(causes, ProfCause, i).spent_ns =
            g_array_index(causes, ProfCause, i).excess_ns;
    explain_preemption(work, sites);

    scale(causes, 0, MIN((double)excess_ns / MAX(add_up(causes, 0), 1), 1));
    g_array_sort(causes, compare_causes);
    guint n = 0;
    while (n < MIN(causes->len, MOST_CAUSES) &&
           g_array_index(causes, ProfCause, n).excess_ns >= work->least_ns)
        excess_ns -= g_array_index(causes, ProfCause, n++).excess_ns;
    g_array_set_size(causes, n);

    ProfCause rest = make_model(work, NULL);
    rest.excess_ns = rest.spent_ns = excess_ns;
    if (n > 0 && excess_ns < work->least_ns)
        g_array_index(causes, ProfCause, 0).excess_ns += excess_ns;
    else
        g_array_append_val(causes, rest);
    g_array_sort(causes, compare_causes);
}

static void clear_why(gpointer why)
{
    g_array_unref(((ProfWhy *)why)->causes);
}

GArray *prof_capture_dup_whys(ProfCapture *capture, const ProfScope *scope, const ProfFrame *frames,
                              guint n, char **note, const ProfProgress *progress, GError **error)
{
    ProfProgress first = prof_progress_part(progress, 0, 2),
                 second = prof_progress_part(progress, 1, 2);
    g_autoptr(ProfLedger) typical =
        prof_ledger_new_typical(capture, scope, frames[n - 1].range, note, &first, error);
    g_autoptr(ProfLedger) own =
        typical ? prof_ledger_new(capture, scope, frames, n, &second, error) : NULL;
    if (!own)
        return NULL;
    gint64 typical_ns = prof_ledger_quartile_ns(typical, 2);
    double least_ns =
        MAX(LEAST_EXCESS * (double)typical_ns,
            LEAST_SPREADS * (double)(typical_ns - prof_ledger_quartile_ns(typical, 1)));
    GArray *whys = g_array_sized_new(FALSE, FALSE, sizeof(ProfWhy), n);
    g_array_set_clear_func(whys, clear_why);
    Work work = {capture, typical,
                 .has_samples = prof_capture_has_lane(capture, PROF_LANE_SAMPLES)};
    for (guint i = 0; i < n; i++) {
        work.account = &own->accounts[i];
        work.causes = g_array_new(FALSE, FALSE, sizeof(ProfCause));
        gint64 excess_ns = prof_account_duration_ns(work.account) - typical_ns;
        if ((double)excess_ns > MIN(least_ns, (double)typical_ns / 2))
            explain(&work, excess_ns);
        g_array_append_vals(whys, &(ProfWhy){frames[i], typical_ns, work.causes}, 1);
    }
    return whys;
}

typedef struct {
    ProfRange range;
    ProfFrame frame;
    gint64 most_ns;
} Search;

static void take_frame(const ProfFrame *frame, gpointer data)
{
    Search *search = data;
    gint64 overlap_ns =
        prof_range_overlap_ns(search->range, frame->range.from_ns, frame->range.to_ns);
    if (overlap_ns > search->most_ns) {
        search->most_ns = overlap_ns;
        search->frame = *frame;
    }
}

gboolean prof_capture_find_offending_frame(ProfCapture *capture, ProfFrame *frame)
{
    struct prof_overrun_note overrun = prof_capture_get_figures(capture).overrun;
    Search search = {.range = {overrun.begin_ns, overrun.end_ns}};
    if (overrun.end_ns)
        prof_capture_read_frames(capture, PROF_ALL_TIME, take_frame, &search, NULL, NULL);
    *frame = search.frame;
    return search.most_ns > 0;
}

ProfFrame prof_capture_find_frame_of(ProfCapture *capture, ProfRange range)
{
    Search search = {range,
                     {.range = range, .track = prof_capture_find_frame_track(capture, range)},
                     range.to_ns - range.from_ns - 1};
    prof_capture_read_frames(capture, range, take_frame, &search, NULL, NULL);
    return search.frame;
}
