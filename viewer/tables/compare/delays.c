#include "tables/compare/delays.h"

#include "reader/query/switches.h"

#include <math.h>

enum {
    /* No block that is shorter has room for a pre-emption, so most need no search. */
    LEAST_DELAY_NS = 2000,

    /* Schedulers give a busy rival at least this. */
    LEAST_SLICE_NS = 750000,
    FEWEST_WITNESSED = 3,
    MOST_SUSPECTS = 1 << 20,
    SIZES = 6, /* of hits, each twice the last */
};

typedef struct {
    gint64 begin_ns, end_ns;
    gint64 delay_ns; /* in the end, with that of all that ended earlier on the track */
    guint32 track, site;
} Delay;

typedef struct {
    ProfStats self;
    gint64 bar_ns;     /* a longer self time may hold a pre-emption; 0 if there is no telling */
    gint64 usual_ns;   /* the median of those below it */
    gboolean is_sharp; /* few come near the bar without passing it */
    guint n_hits, hits_by_size[SIZES];
} Site;

/* What some sites have seen together. */
typedef struct {
    double exposed_ns;
    guint hits_by_size[SIZES];
    const Site *left_out;
} Witnesses;

/* The least and the most of a thread's time running, and runnable. */
typedef struct {
    ProfRange running, runnable;
} Totals;

struct ProfDelays {
    ProfRange range;
    GHashTable *switches;          /* by track */
    GHashTable *stalls, *inferred; /* by track, Delays in order */
    ProfContention load;

    /* While they are read. */
    Site **sites;       /* for every possible id, in pages that cost nothing until they are used */
    GPtrArray *seen;    /* those that are there */
    GHashTable *totals; /* Totals, by track */
    GArray *suspects;   /* Delays, of which each has its block's whole self time so far */

    /* The track that was last asked about. */
    guint32 track;
    const GArray *track_switches, *track_stalls, *track_inferred;
};

static ProfCpuTimes sum_switches(const ProfDelays *delays, const Delay *delay)
{
    return prof_switches_sum(g_hash_table_lookup(delays->switches, GUINT_TO_POINTER(delay->track)),
                             delay->begin_ns, delay->end_ns);
}

static gint64 sum_states(ProfCpuTimes times)
{
    return times.ns[PROF_RUNNING] + times.ns[PROF_PREEMPTED] + times.ns[PROF_WAITING];
}

/* Less the part that the switches show. */
static void add_delay(ProfDelays *delays, GHashTable *table, Delay delay)
{
    gpointer track = GUINT_TO_POINTER(delay.track);
    GArray *all = g_hash_table_lookup(table, track);
    if (!all)
        g_hash_table_insert(table, track, all = g_array_new(FALSE, FALSE, sizeof delay));
    delay.delay_ns = MAX(delay.delay_ns - sum_switches(delays, &delay).ns[PROF_PREEMPTED], 0);
    g_array_append_val(all, delay);
}

static void stretch(ProfRange *range, gint64 ns)
{
    *range = (ProfRange){MIN(range->from_ns, ns), MAX(range->to_ns, ns)};
}

static void take_totals(ProfDelays *delays, const struct prof_track *track)
{
    Totals *totals = g_hash_table_lookup(delays->totals, GUINT_TO_POINTER(track->id));
    if (!totals)
        g_hash_table_insert(
            delays->totals, GUINT_TO_POINTER(track->id),
            totals = g_memdup2(&(Totals){{G_MAXINT64, 0}, {G_MAXINT64, 0}}, sizeof *totals));
    stretch(&totals->running, track->running_ns);
    stretch(&totals->runnable, track->runnable_ns);
}

static void take_run(const ProfRun *run, gpointer data)
{
    ProfDelays *delays = data;
    const struct prof_track *track = &run->contents->track;
    ProfRange limits = prof_run_limits(run, delays->range);
    if (run->source && run->source->track.running_ns)
        take_totals(delays, &run->source->track);
    PROF_FOR_EACH_BLOCK(block, run) {
        if (block->lane != PROF_LANE_BLOCKS || track->kind == PROF_TRACK_QUEUE ||
            !prof_block_is_within(block, limits))
            continue;
        Delay delay = {block->begin_ns, block->end_ns, block->self_ns, track->id,
                       block->descriptor};
        if (block->descriptor == PROF_DESCRIPTOR_STALL) {
            add_delay(delays, delays->stalls, delay);
            continue;
        }
        Site **site = &delays->sites[block->descriptor];
        if (G_UNLIKELY(!*site))
            g_ptr_array_add(delays->seen, *site = g_new0(Site, 1));
        prof_stats_add(&(*site)->self, (guint64)block->self_ns, 0);
        if (G_UNLIKELY(block->self_ns > LEAST_SLICE_NS) && delays->suspects->len < MOST_SUSPECTS)
            g_array_append_val(delays->suspects, delay);
    }
}

/* Inferring pre-emptions. */

static void set_bar(Site *site)
{
    const ProfStats *self = &site->self;
    gint64 quartile_ns = (gint64)prof_stats_percentile_ns(self, 25);
    gint64 margin_ns = MAX(LEAST_SLICE_NS, quartile_ns / 2);
    if (quartile_ns > PROF_LONGEST_SLICE_NS)
        return;
    site->bar_ns = quartile_ns + margin_ns;
    guint64 n_above = prof_stats_count_above(self, (guint64)site->bar_ns);
    guint64 n_near = prof_stats_count_above(self, (guint64)(quartile_ns + margin_ns / 4)) - n_above;
    site->usual_ns = (gint64)prof_stats_at_rank_ns(self, (self->count - n_above) / 2);
    site->is_sharp = n_near <= n_above;
}

static guint size_of(const Delay *hit)
{
    return MIN(g_bit_storage((gulong)MAX(hit->delay_ns / LEAST_SLICE_NS, 1)), SIZES) - 1;
}

/* Keeps the suspects that pass their site's bar, but for those that the switches clear. */
static void keep_hits(ProfDelays *delays)
{
    guint n = 0;
    for (guint i = 0; i < delays->suspects->len; i++) {
        Delay hit = g_array_index(delays->suspects, Delay, i);
        Site *site = delays->sites[hit.site];
        ProfCpuTimes times = sum_switches(delays, &hit);
        if (!site->bar_ns || hit.delay_ns <= site->bar_ns ||
            (sum_states(times) == hit.end_ns - hit.begin_ns && times.ns[PROF_PREEMPTED] == 0))
            continue;
        hit.delay_ns -= site->usual_ns;
        site->n_hits++;
        site->hits_by_size[size_of(&hit)]++;
        g_array_index(delays->suspects, Delay, n++) = hit;
    }
    g_array_set_size(delays->suspects, n);
}

static double exposure_ns(const Site *site)
{
    return (double)site->usual_ns * (double)site->self.count;
}

/* The site with the most hits is no witness, since it may well have spikes of its own. */
static Witnesses call_witnesses(const ProfDelays *delays)
{
    Witnesses all = {0};
    for (guint i = 0; i < delays->seen->len; i++) {
        const Site *site = delays->seen->pdata[i];
        all.left_out = !all.left_out || site->n_hits > all.left_out->n_hits ? site : all.left_out;
    }
    for (guint i = 0; i < delays->seen->len; i++) {
        const Site *site = delays->seen->pdata[i];
        if (site == all.left_out)
            continue;
        all.exposed_ns += exposure_ns(site);
        for (int size = 0; size < SIZES; size++)
            all.hits_by_size[size] += site->hits_by_size[size];
    }
    return all;
}

/* Whether what the witnesses have seen fits the load that was measured. */
static gboolean are_credible(ProfDelays *delays, const Witnesses *witnesses)
{
    double exposed_ns = witnesses->exposed_ns, delayed_ns = 0, n_hits = 0, longest_ns = 0;
    for (guint i = 0; i < delays->suspects->len; i++) {
        const Delay *hit = &g_array_index(delays->suspects, Delay, i);
        if (delays->sites[hit->site] == witnesses->left_out || !delays->sites[hit->site]->is_sharp)
            continue;
        n_hits++;
        delayed_ns += (double)hit->delay_ns;
        longest_ns = MAX(longest_ns, (double)hit->delay_ns);
    }
    if (n_hits < FEWEST_WITNESSED ||
        delayed_ns / (delayed_ns + exposed_ns) > delays->load.share + PROF_LIGHT_LOAD)
        return FALSE;
    delays->load.longest_ns = MAX(delays->load.longest_ns, (gint64)longest_ns);
    return TRUE;
}

/* Whether it has far more hits of that size than the other witnesses have for their time. */
static gboolean has_own_spikes(const Site *site, guint size, const Witnesses *witnesses)
{
    gboolean is_witness = site != witnesses->left_out;
    double others_ns = witnesses->exposed_ns - (is_witness ? exposure_ns(site) : 0);
    double n_others = witnesses->hits_by_size[size] - (is_witness ? site->hits_by_size[size] : 0);
    return (site->hits_by_size[size] - 3.0) * others_ns > 3 * (n_others + 1) * exposure_ns(site);
}

/* A site that is often slow by itself is one that waits, and its hits cannot be sorted out. */
static gboolean is_preemption(const ProfDelays *delays, const Delay *hit,
                              const Witnesses *witnesses)
{
    const Site *site = delays->sites[hit->site];
    g_assert(site);
    guint64 n_own = 0;
    for (guint size = 0; size < SIZES; size++)
        n_own += has_own_spikes(site, size, witnesses) ? site->hits_by_size[size] : 0;
    return n_own <= site->self.count / 20 && !has_own_spikes(site, size_of(hit), witnesses) &&
           hit->delay_ns <= 3 * delays->load.longest_ns;
}

static void infer_preemptions(ProfDelays *delays)
{
    if (!(delays->load.share > PROF_LIGHT_LOAD) || delays->suspects->len == MOST_SUSPECTS)
        return;
    for (guint i = 0; i < delays->seen->len; i++)
        set_bar(delays->seen->pdata[i]);
    keep_hits(delays);
    Witnesses witnesses = call_witnesses(delays);
    if (!are_credible(delays, &witnesses))
        return;
    for (guint i = 0; i < delays->suspects->len; i++) {
        const Delay *hit = &g_array_index(delays->suspects, Delay, i);
        if (!is_preemption(delays, hit, &witnesses) ||
            sum_states(sum_switches(delays, hit)) == hit->end_ns - hit->begin_ns)
            continue;
        add_delay(delays, delays->inferred, *hit);
        delays->load.n_inferred++;
    }
}

static void measure_load(ProfDelays *delays)
{
    double running_ns = 0, preempted_ns = 0;
    GHashTableIter tracks;
    g_hash_table_iter_init(&tracks, delays->switches);
    for (gpointer stretches; g_hash_table_iter_next(&tracks, NULL, &stretches);) {
        ProfCpuTimes times =
            prof_switches_sum(stretches, delays->range.from_ns, delays->range.to_ns);
        running_ns += (double)times.ns[PROF_RUNNING];
        preempted_ns += (double)times.ns[PROF_PREEMPTED];
        delays->load.longest_ns =
            MAX(delays->load.longest_ns, prof_switches_longest_ns(stretches, PROF_PREEMPTED));
    }
    delays->load.has_switches = running_ns > 0;
    g_hash_table_iter_init(&tracks, delays->totals);
    for (const Totals *totals; g_hash_table_iter_next(&tracks, NULL, (gpointer *)&totals);) {
        running_ns += (double)(totals->running.to_ns - totals->running.from_ns);
        preempted_ns += (double)(totals->runnable.to_ns - totals->runnable.from_ns);
    }
    /* A few time slices say nothing. */
    delays->load.share =
        running_ns > 3 * PROF_LONGEST_SLICE_NS ? preempted_ns / (running_ns + preempted_ns) : NAN;
}

/* A block's inner ones come before it. */
static int compare_delays(gconstpointer left, gconstpointer right)
{
    const Delay *a = left, *b = right;
    if (a->end_ns != b->end_ns)
        return a->end_ns < b->end_ns ? -1 : 1;
    return (a->begin_ns < b->begin_ns) - (a->begin_ns > b->begin_ns);
}

static void add_up(gpointer track G_GNUC_UNUSED, gpointer all, gpointer data G_GNUC_UNUSED)
{
    g_array_sort(all, compare_delays);
    for (guint i = 1; i < ((GArray *)all)->len; i++) {
        Delay *delay = &g_array_index((GArray *)all, Delay, i);
        delay->delay_ns = prof_add_ns(delay->delay_ns, delay[-1].delay_ns);
    }
}

static void free_site(gpointer site)
{
    prof_stats_clear(&((Site *)site)->self);
    g_free(site);
}

ProfDelays *prof_delays_read(ProfCapture *capture, const ProfScope *scope,
                             const ProfProgress *progress, GError **error)
{
    ProfProgress parts[] = {prof_progress_part(progress, 0, 2), prof_progress_part(progress, 1, 2)};
    ProfScan scan = {&scope->range, 1, .tracks = scope->tracks, .lanes = 1U << PROF_LANE_BLOCKS};
    g_autofree Site **sites = g_new0(Site *, PROF_DESCRIPTOR_LIMIT);
    g_autoptr(GPtrArray) seen = g_ptr_array_new_with_free_func(free_site);
    g_autoptr(GArray) suspects = g_array_new(FALSE, FALSE, sizeof(Delay));
    g_autoptr(GHashTable) totals = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autoptr(ProfDelays) delays = g_new(ProfDelays, 1);
    *delays = (ProfDelays){scope->range,
                           prof_switches_read(capture, scan, &parts[0], error),
                           g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref),
                           g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref),
                           .totals = totals,
                           .sites = sites,
                           .seen = seen,
                           .suspects = suspects,
                           .track = G_MAXUINT32};
    if (!delays->switches || !prof_capture_scan(capture, &scan, take_run, delays, &parts[1], error))
        return NULL;
    measure_load(delays);
    infer_preemptions(delays);
    g_hash_table_foreach(delays->stalls, add_up, NULL);
    g_hash_table_foreach(delays->inferred, add_up, NULL);
    return g_steal_pointer(&delays);
}

void prof_delays_free(ProfDelays *delays)
{
    g_clear_pointer(&delays->switches, g_hash_table_unref);
    g_hash_table_unref(delays->stalls);
    g_hash_table_unref(delays->inferred);
    g_free(delays);
}

ProfContention prof_delays_get_load(const ProfDelays *delays)
{
    return delays->load;
}

/* Of those that come no later than a block from `begin_ns` to `end_ns` would. */
static gint64 sum_until(const GArray *all, gint64 begin_ns, gint64 end_ns)
{
    guint low = 0;
    for (guint high = all->len; low < high;) {
        guint middle = low + (high - low) / 2;
        if (compare_delays(&g_array_index(all, Delay, middle),
                           &(Delay){.begin_ns = begin_ns, .end_ns = end_ns}) <= 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? g_array_index(all, Delay, low - 1).delay_ns : 0;
}

static gint64 sum_within(const GArray *all, const struct prof_block *block)
{
    return all ? sum_until(all, block->begin_ns, block->end_ns) -
                     sum_until(all, G_MININT64, block->begin_ns)
               : 0;
}

ProfOwnTime prof_delays_take_out(ProfDelays *delays, guint32 track, const struct prof_block *block)
{
    gint64 duration_ns = block->end_ns - block->begin_ns;
    if (duration_ns < LEAST_DELAY_NS || block->lane == PROF_LANE_GIVEN)
        return (ProfOwnTime){.own_ns = duration_ns};
    if (track != delays->track) {
        delays->track = track;
        delays->track_switches = g_hash_table_lookup(delays->switches, GUINT_TO_POINTER(track));
        delays->track_stalls = g_hash_table_lookup(delays->stalls, GUINT_TO_POINTER(track));
        delays->track_inferred = g_hash_table_lookup(delays->inferred, GUINT_TO_POINTER(track));
    }
    ProfCpuTimes times = prof_switches_sum(delays->track_switches, block->begin_ns, block->end_ns);
    gint64 sure_ns =
        duration_ns - times.ns[PROF_PREEMPTED] - sum_within(delays->track_stalls, block);
    sure_ns = CLAMP(sure_ns, 0, duration_ns);
    gint64 inferred_ns = sum_within(delays->track_inferred, block);
    gint64 own_ns = sure_ns - CLAMP(inferred_ns, 0, sure_ns);
    return (ProfOwnTime){own_ns, CLAMP(times.ns[PROF_WAITING], 0, own_ns),
                         CLAMP(duration_ns - sum_states(times), 0, own_ns), sure_ns - own_ns};
}
