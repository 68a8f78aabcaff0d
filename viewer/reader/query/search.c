#include "reader/query/search.h"

#include "base/self_profile.h"
#include "reader/model/capture-private.h"
#include "reader/query/scope.h"

#define UNFINISHED G_MAXUINT

/* A packet that has matches. */
typedef struct {
    ProfRange begins;
    guint packet, count;
} Hits;

/* Under the capture's lock, but for what prof_search_update() alone uses. */
struct ProfSearch {
    ProfCapture *capture;
    ProfMatcher *matcher;
    GHashTable *pyramids; /* a set of ProfPyramid */
    GArray *hits;
    guint64 count;
    _Atomic guint64 n_cut;

    guint next_packet;
    ProfDownsampler *downsampler;
    GArray *slices[PROF_LANES];
};

static guint hash_pyramid(gconstpointer data)
{
    const ProfPyramid *pyramid = data;
    return (pyramid->track * 16 + (guint)pyramid->lane) * 977 +
           prof_series_key_hash(&pyramid->series);
}

static gboolean is_same_pyramid(gconstpointer left, gconstpointer right)
{
    const ProfPyramid *a = left, *b = right;
    return a->track == b->track && a->lane == b->lane &&
           prof_series_key_equal(&a->series, &b->series);
}

ProfSearch *prof_search_new(ProfCapture *capture, ProfMatcher *matcher)
{
    ProfSearch *search = g_atomic_rc_box_new(ProfSearch);
    *search = (ProfSearch){prof_capture_ref(capture), prof_matcher_ref(matcher),
                           g_hash_table_new_full(hash_pyramid, is_same_pyramid, g_free, NULL),
                           g_array_new(FALSE, FALSE, sizeof(Hits)),
                           .downsampler = prof_downsampler_new()};
    for (ProfLane lane = 0; lane < PROF_LANES; lane++)
        search->slices[lane] = g_array_new(FALSE, FALSE, sizeof(ProfSlice));
    return search;
}

ProfSearch *prof_search_ref(ProfSearch *search)
{
    return g_atomic_rc_box_acquire(search);
}

static void clear(gpointer data)
{
    ProfSearch *search = data;
    GHashTableIter pyramids;
    g_hash_table_iter_init(&pyramids, search->pyramids);
    prof_capture_lock(search->capture);
    for (gpointer pyramid; g_hash_table_iter_next(&pyramids, &pyramid, NULL);)
        prof_pyramid_clear(pyramid, &search->capture->summaries);
    prof_capture_unlock(search->capture);
    g_hash_table_unref(search->pyramids);
    g_array_unref(search->hits);
    for (ProfLane lane = 0; lane < PROF_LANES; lane++)
        g_array_unref(search->slices[lane]);
    prof_downsampler_free(search->downsampler);
    prof_matcher_unref(search->matcher);
    prof_capture_unref(search->capture);
}

void prof_search_unref(ProfSearch *search)
{
    g_atomic_rc_box_release_full(search, clear);
}

typedef void MatchFunc(const ProfSlice *slice, const ProfMatch *match, gpointer data);

typedef struct {
    guint32 track;
    guint packet;
    MatchFunc *func;
    gpointer data;
} Offer;

static void offer(const ProfSlice *slice, ProfFind find, gpointer data)
{
    const Offer *to = data;
    ProfPlace place = {slice->begin_ns,   find.key,     to->track,
                       slice->descriptor, slice->depth, (guint8)find.lane};
    /* The beginning of a sample's time may lie in the box of the one before. */
    if (find.lane == PROF_LANE_SAMPLES)
        place.begin_ns = MAX(slice->end_ns - 1, slice->begin_ns);
    to->func(slice, &(ProfMatch){place, to->packet, .index = find.index}, to->data);
}

static void find_in_run(ProfMatcher *matcher, const ProfRun *run, MatchFunc *func, gpointer data)
{
    prof_matcher_search_run(matcher, run->contents, run->cutoff_ns, offer,
                            &(Offer){run->contents->track.id, run->packet, func, data});
}

/* What one run adds. */
typedef struct {
    ProfSearch *search;
    Hits hits;
    GHashTable *values; /* by ProfSeriesKey: a GArray of slices; NULL while there are none */
} Finds;

static void add_find(const ProfSlice *slice, const ProfMatch *match, gpointer data)
{
    Finds *finds = data;
    finds->hits.begins = (ProfRange){MIN(finds->hits.begins.from_ns, slice->begin_ns),
                                     MAX(finds->hits.begins.to_ns, slice->begin_ns)};
    finds->hits.count++;
    if (G_UNLIKELY(slice->cut))
        finds->search->n_cut++;
    if (match->place.lane != PROF_LANE_SERIES) {
        g_array_append_vals(finds->search->slices[match->place.lane], slice, 1);
        return;
    }
    if (!finds->values)
        finds->values = g_hash_table_new_full(prof_series_key_hash, prof_series_key_equal, g_free,
                                              (GDestroyNotify)g_array_unref);
    ProfSeriesKey id = {match->place.key, slice->descriptor};
    GArray *slices = g_hash_table_lookup(finds->values, &id);
    if (!slices)
        g_hash_table_insert(finds->values, g_memdup2(&id, sizeof id),
                            slices = g_array_new(FALSE, FALSE, sizeof(ProfSlice)));
    g_array_append_vals(slices, slice, 1);
}

static void add_leaf(ProfSearch *search, ProfPyramid wanted, GArray *slices, guint64 offset)
{
    if (slices->len == 0)
        return;
    ProfNode *leaf =
        prof_node_new(search->downsampler, (ProfSlice *)slices->data, slices->len, offset);
    g_array_set_size(slices, 0);
    PROF_CAPTURE_CHANGING(search->capture);
    ProfPyramid *pyramid = g_hash_table_lookup(search->pyramids, &wanted);
    if (!pyramid)
        g_hash_table_add(search->pyramids, pyramid = g_memdup2(&wanted, sizeof wanted));
    prof_pyramid_append(pyramid, leaf, search->downsampler, &search->capture->summaries, NULL);
}

/* Returns the packet's offset. */
static guint64 add_hits(ProfSearch *search, Hits hits)
{
    PROF_CAPTURE_CHANGING(search->capture);
    search->count += hits.count;
    Hits *last =
        search->hits->len ? &g_array_index(search->hits, Hits, search->hits->len - 1) : NULL;
    if (last && last->packet == hits.packet)
        *last = (Hits){{MIN(last->begins.from_ns, hits.begins.from_ns),
                        MAX(last->begins.to_ns, hits.begins.to_ns)},
                       hits.packet,
                       last->count + hits.count};
    else
        g_array_append_val(search->hits, hits);
    return g_array_index(search->capture->packets, ProfPacket, hits.packet).offset;
}

static void take_run(const ProfRun *run, gpointer data)
{
    ProfSearch *search = data;
    Finds finds = {search, {{G_MAXINT64, 0}, run->packet, 0}, NULL};
    find_in_run(search->matcher, run, add_find, &finds);
    if (finds.hits.count == 0)
        return;
    guint64 offset = add_hits(search, finds.hits);
    ProfPyramid pyramid = {.track = run->contents->track.id};
    for (; pyramid.lane < PROF_LANES; pyramid.lane++)
        add_leaf(search, pyramid, search->slices[pyramid.lane], offset);
    if (!finds.values)
        return;
    GHashTableIter values;
    g_hash_table_iter_init(&values, finds.values);
    for (gpointer id, slices; g_hash_table_iter_next(&values, &id, &slices);)
        add_leaf(search, (ProfPyramid){pyramid.track, PROF_LANE_SERIES, *(ProfSeriesKey *)id, NULL},
                 slices, offset);
    g_hash_table_unref(finds.values);
}

gboolean prof_search_update(ProfSearch *search, const ProfProgress *progress, GError **error)
{
    PROF_FUNCTION();
    ProfScan scan = {.first_packet = search->next_packet, .order = PROF_IN_FILE_ORDER};
    prof_capture_lock(search->capture);
    scan.end_packet = search->next_packet = search->capture->packets->len;
    prof_capture_unlock(search->capture);
    return scan.first_packet == scan.end_packet ||
           (prof_capture_scan(search->capture, &scan, take_run, search, progress, error) &&
            prof_matcher_check(search->matcher, error));
}

typedef struct {
    Offer offer;
    ProfFind find;
} Unfinished;

static void offer_unfinished(const ProfSlice *slice, gboolean has_wanted G_GNUC_UNUSED,
                             gpointer data)
{
    Unfinished *unfinished = data;
    unfinished->find.index++;
    offer(slice, unfinished->find, &unfinished->offer);
}

static void find_unfinished(ProfSearch *search, MatchFunc *func, gpointer data)
{
    PROF_CAPTURE_LOCKED(search->capture);
    ProfQuery query = prof_query_exact(PROF_ALL_TIME);
    query.matcher = search->matcher;
    for (guint i = 0; i < search->capture->tracks->len; i++) {
        const ProfTrack *track = search->capture->tracks->pdata[i];
        for (ProfLane lane = 0; lane < PROF_LANES; lane++)
            prof_capture_query_unfinished(
                search->capture, track, lane, &query, offer_unfinished,
                &(Unfinished){{track->id, UNFINISHED, func, data}, {.lane = lane}});
    }
}

static void count_one(const ProfSlice *slice G_GNUC_UNUSED, const ProfMatch *match G_GNUC_UNUSED,
                      gpointer count)
{
    (*(guint64 *)count)++;
}

ProfMatcher *prof_search_get_matcher(const ProfSearch *search)
{
    return search->matcher;
}

guint64 prof_search_count(ProfSearch *search)
{
    PROF_CAPTURE_LOCKED(search->capture);
    guint64 count = search->count;
    find_unfinished(search, count_one, &count);
    return count;
}

guint64 prof_search_count_cut(ProfSearch *search)
{
    guint64 count = search->n_cut;
    find_unfinished(search, count_one, &count);
    return count;
}

static int compare_matches(const ProfMatch *a, const ProfMatch *b)
{
    const gint64 left[] = {a->place.begin_ns, a->place.depth, a->place.track,
                           a->place.lane,     a->packet,      a->index};
    const gint64 right[] = {b->place.begin_ns, b->place.depth, b->place.track,
                            b->place.lane,     b->packet,      b->index};
    for (size_t i = 0; i < G_N_ELEMENTS(left); i++)
        if (left[i] != right[i])
            return left[i] < right[i] ? -1 : 1;
    return 0;
}

typedef struct {
    ProfMatcher *matcher;
    int direction;
    ProfMatch from, nearest; /* the second's `index` is 0 while there is none */
    guint64 n_ahead;
} Step;

static void consider(const ProfSlice *slice G_GNUC_UNUSED, const ProfMatch *match, gpointer data)
{
    Step *step = data;
    if (compare_matches(match, &step->from) != step->direction)
        return;
    step->n_ahead++;
    if (!step->nearest.index || compare_matches(&step->nearest, match) == step->direction)
        step->nearest = *match;
}

static void consider_run(const ProfRun *run, gpointer step)
{
    find_in_run(((Step *)step)->matcher, run, consider, step);
}

/* Only the packets that reach across the start, and the nearest of those beyond it, are read. The
 * rest are counted. */
static gboolean look_ahead(ProfSearch *search, Step *step, const ProfProgress *progress)
{
    g_autoptr(GArray) packets = g_array_new(FALSE, FALSE, sizeof(guint));
    prof_capture_lock(search->capture);
    find_unfinished(search, consider, step);
    gint64 from_ns = step->direction * step->from.place.begin_ns, nearest_ns = G_MAXINT64;
    for (int pass = 0; pass < 2; pass++) {
        for (guint i = 0; i < search->hits->len; i++) {
            const Hits *hits = &g_array_index(search->hits, Hits, i);
            gint64 near_ns = step->direction > 0 ? hits->begins.from_ns : -hits->begins.to_ns;
            gint64 far_ns = step->direction > 0 ? hits->begins.to_ns : -hits->begins.from_ns;
            if (pass == 0)
                nearest_ns = near_ns > from_ns ? MIN(nearest_ns, near_ns) : nearest_ns;
            else if (near_ns > nearest_ns)
                step->n_ahead += hits->count;
            else if (far_ns >= from_ns)
                g_array_append_val(packets, hits->packet);
        }
    }
    guint64 count = prof_search_count(search);
    prof_capture_unlock(search->capture);

    if (!prof_capture_scan(search->capture, &(ProfScan){.packets = packets}, consider_run, step,
                           progress, NULL))
        return FALSE;
    step->nearest.number =
        step->direction > 0 ? count - MIN(step->n_ahead, count) + 1 : step->n_ahead;
    return step->nearest.index > 0;
}

gboolean prof_search_step(ProfSearch *search, ProfMatch *match, gboolean is_forward,
                          const ProfProgress *progress)
{
    Step step = {search->matcher, is_forward ? 1 : -1, .from = *match};
    if (!look_ahead(search, &step, progress)) {
        step = (Step){step.matcher, step.direction,
                      .from.place.begin_ns = is_forward ? -1 : PROF_TIME_LIMIT_NS + 1};
        if (!look_ahead(search, &step, progress))
            return FALSE;
    }
    *match = step.nearest;
    return TRUE;
}

void prof_search_query(ProfSearch *search, const ProfPyramid *pyramid, ProfQuery *query,
                       ProfSliceFunc *func, gpointer data)
{
    ProfCapture *capture = search->capture;
    query->matcher = search->matcher;
    const ProfPyramid *matches = g_hash_table_lookup(search->pyramids, pyramid);
    if (matches)
        prof_capture_query_pyramid(capture, matches, query, func, data);
    prof_capture_query_unfinished(capture, prof_capture_find_track(capture, pyramid->track),
                                  pyramid->lane, query, func, data);
    query->matcher = NULL;
    const ProfTrack *causes = prof_capture_find_track(capture, pyramid->track)->causes;
    if (causes && pyramid->lane != PROF_LANE_SERIES)
        prof_search_query(search, &causes->pyramids[pyramid->lane], query, func, data);
}
