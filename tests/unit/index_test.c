/* Each answer of the index is compared with a plain loop over the blocks that were written. */
#include "support/testing.h"

#include "reader/query/pick.h"
#include "support/invented.h"

#include <math.h>

/* Large runs under a pyramid; tiny ones that are joined; more sites than a palette holds. */
static const InventedShape shapes[] = {
    {.seed = 1, .n_tracks = 2, .n_sites = 9, .n_packets = 40, .most_run_records = 16000},
    {.seed = 2, .n_tracks = 3, .n_sites = 5, .n_packets = 4500, .most_run_records = 12},
    {.seed = 3, .n_tracks = 1, .n_sites = 700, .n_packets = 300, .most_run_records = 1500},
};

static ProfCapture *load_kept(void)
{
    prof_capture_unref(load_capture_caching("invented.prof", 0));
    return load_capture_caching("invented.prof", 0);
}

#define FOR_EACH_BLOCK(block, blocks)                            \
    for (const ProfSlice *(block) = (ProfSlice *)(blocks)->data; \
         (block) < (ProfSlice *)(blocks)->data + (blocks)->len; (block)++)

static gint64 duration_of(const ProfSlice *slice)
{
    return slice->end_ns - slice->begin_ns;
}

static int compare_numbers(gconstpointer a, gconstpointer b)
{
    return (*(const gint64 *)a > *(const gint64 *)b) - (*(const gint64 *)a < *(const gint64 *)b);
}

static void check_stats(const ProfStats *stats, const Invented *invented, guint32 descriptor)
{
    g_autoptr(GArray) durations = g_array_new(FALSE, FALSE, sizeof(gint64));
    gint64 total_ns = 0, self_ns = 0;
    for (guint i = 0; i < invented->tracks->len; i++) {
        const GArray *blocks = invented->tracks->pdata[i];
        FOR_EACH_BLOCK(block, blocks) {
            if (block->descriptor != descriptor)
                continue;
            g_array_append_vals(durations, &(gint64){duration_of(block)}, 1);
            total_ns += duration_of(block);
            self_ns += block->self_ns;
        }
    }
    g_array_sort(durations, compare_numbers);
    const gint64 *sorted = (gint64 *)durations->data;
    guint n = durations->len;
    assert_int_equal(stats->count, n);
    assert_int_equal(stats->total_ns, total_ns);
    assert_int_equal(stats->self_ns, self_ns);
    assert_int_equal(stats->min_ns, sorted[0]);
    assert_int_equal(stats->max_ns, sorted[n - 1]);
    gint64 median_ns = (sorted[(n - 1) / 2] + sorted[n / 2]) / 2;
    assert_in_range(prof_stats_median_ns(stats), median_ns - median_ns / 100,
                    median_ns + median_ns / 100);
}

TEST(statistics_are_exact_and_medians_within_one_percent)
{
    for (size_t i = 0; i < G_N_ELEMENTS(shapes); i++) {
        g_autoptr(Invented) invented = invented_new(shapes[i]);
        g_autoptr(ProfCapture) capture = load_kept();
        assert_true(prof_capture_is_complete(capture));
        assert_int_equal(capture->figures.n_blocks, invented->n_blocks);
        for (guint site = 0; site < MIN(shapes[i].n_sites, 40); site++) {
            guint32 id = PROF_DESCRIPTOR_FIRST_SITE + site;
            check_stats(&prof_capture_find_site(capture, id)->stats, invented, id);
        }
    }
}

typedef struct {
    GArray *slices[8]; /* by depth; `cut` holds has_wanted */
} Found;

static void keep_finished(const ProfSlice *slice, gboolean has_wanted, gpointer data)
{
    if (slice->cut)
        return;
    ProfSlice copy = *slice;
    copy.cut = (guint8)has_wanted;
    if (slice->count == 1)
        copy.name = g_intern_string(slice->name);
    g_array_append_val(((Found *)data)->slices[slice->depth], copy);
}

/* The slices must stand, one after another, for exactly the blocks at `*next` and on. */
static void check_slice(const ProfSlice *slice, const ProfSlice **next, const ProfQuery *query)
{
    const ProfSlice *first = *next, *longest = first;
    gboolean has_wanted = FALSE;
    gint64 covered_ns = 0;
    for (guint32 i = 0; i < slice->count; i++, (*next)++) {
        longest = duration_of(*next) > duration_of(longest) ? *next : longest;
        has_wanted |= (*next)->descriptor == query->wanted;
        covered_ns += duration_of(*next);
    }
    assert_int_equal(slice->begin_ns, first->begin_ns);
    assert_int_equal(slice->end_ns, (*next)[-1].end_ns);
    assert_int_equal(prof_slice_covered_ns(slice), covered_ns);
    assert_int_equal(slice->descriptor, longest->descriptor);
    assert_int_equal(slice->cut, has_wanted);
    if (slice->count > 1) {
        assert_true((double)duration_of(slice) <= 2 * query->pixel_ns);
    } else {
        assert_int_equal(slice->self_ns, first->self_ns);
        assert_ptr_equal(slice->name, g_intern_string(first->name));
    }
}

static void check_depth(const GArray *slices, const GArray *all, guint depth,
                        const ProfQuery *query)
{
    g_autoptr(GArray) blocks = g_array_new(TRUE, TRUE, sizeof(ProfSlice));
    gint64 from_ns = query->range.from_ns;
    if (slices->len > 0)
        from_ns = MIN(from_ns, g_array_index(slices, ProfSlice, 0).end_ns);
    FOR_EACH_BLOCK(block, all)
        if (block->depth == depth)
            g_array_append_vals(blocks, block, 1);

    /* Skip what lies before the range and outside the first fold. */
    const ProfSlice *next = (ProfSlice *)blocks->data, *end = next + blocks->len;
    while (next < end && next->end_ns < from_ns &&
           (slices->len == 0 || next->begin_ns < g_array_index(slices, ProfSlice, 0).begin_ns))
        next++;
    FOR_EACH_BLOCK(slice, slices)
        check_slice(slice, &next, query);
    assert_true(next == end || next->begin_ns > query->range.to_ns);
}

static ProfRange draw_range(GRand *random, const GArray *blocks)
{
    gint64 middle_ns =
        g_array_index(blocks, ProfSlice, g_rand_int_range(random, 0, (int)blocks->len)).end_ns;
    gint64 reach_ns = (gint64)pow(10, g_rand_double_range(random, 0, 11));
    return (ProfRange){middle_ns - reach_ns, middle_ns + reach_ns};
}

TEST(a_query_stands_for_exactly_the_blocks_in_range_at_every_zoom)
{
    for (size_t i = 0; i < G_N_ELEMENTS(shapes); i++) {
        g_autoptr(Invented) invented = invented_new(shapes[i]);
        g_autoptr(ProfCapture) capture = load_kept();
        g_autoptr(GRand) random = g_rand_new_with_seed(7);
        const GArray *blocks = invented->tracks->pdata[0];
        for (int round = 0; round < 60; round++) {
            ProfRange range = draw_range(random, blocks);
            guint32 wanted =
                PROF_DESCRIPTOR_FIRST_SITE + g_rand_int_range(random, 0, (int)shapes[i].n_sites);
            ProfQuery query = {range, (double)(range.to_ns - range.from_ns) / 500,
                               round % 2 ? wanted : PROF_NO_DESCRIPTOR, PROF_NO_BUDGET,
                               .element = PROF_ALL_ELEMENTS};
            Found found;
            for (guint depth = 0; depth < G_N_ELEMENTS(found.slices); depth++)
                found.slices[depth] = g_array_new(FALSE, FALSE, sizeof(ProfSlice));
            prof_capture_query(capture, prof_capture_find_track(capture, 1), PROF_LANE_BLOCKS,
                               &query, keep_finished, &found);
            assert_false(query.is_rough);
            for (guint depth = 0; depth < G_N_ELEMENTS(found.slices); depth++) {
                check_depth(found.slices[depth], blocks, depth, &query);
                g_array_unref(found.slices[depth]);
            }
        }
    }
}

TEST(a_pick_is_a_real_block_and_none_in_range_is_longer)
{
    g_autoptr(Invented) invented = invented_new(shapes[0]);
    g_autoptr(ProfCapture) capture = load_kept();
    g_autoptr(GRand) random = g_rand_new_with_seed(8);
    const GArray *blocks = invented->tracks->pdata[1];
    for (int round = 0; round < 100; round++) {
        ProfRange range = draw_range(random, blocks);
        guint depth = 1 + round % 4;
        ProfPick pick;
        prof_capture_pick(capture, prof_capture_find_track(capture, 2), PROF_LANE_BLOCKS, depth,
                          range, &pick);
        gboolean is_real = !pick.is_set || pick.slice.cut;
        FOR_EACH_BLOCK(block, blocks) {
            if (block->depth != depth)
                continue;
            if (block->begin_ns <= range.to_ns && block->end_ns >= range.from_ns)
                assert_true(pick.is_set && pick.slice.longest_ns >= (float)duration_of(block));
            is_real |= block->begin_ns == pick.slice.begin_ns &&
                       block->end_ns == pick.slice.end_ns &&
                       block->descriptor == pick.slice.descriptor && pick.slice.count == 1;
        }
        assert_true(is_real);
    }
}

TEST(the_time_that_a_row_covers_in_any_range_is_exact)
{
    G_GNUC_UNUSED g_autoptr(Invented) invented = invented_new(shapes[0]);
    g_autoptr(ProfCapture) capture = load_kept();
    g_autoptr(GRand) random = g_rand_new_with_seed(11);
    ProfTrack *track = prof_capture_find_track(capture, 1);
    g_autoptr(GArray) blocks = dup_blocks(capture, track);
    for (int round = 0; round < 40; round++) {
        ProfRange range = draw_range(random, blocks);
        gint64 sums_ns[3], expected_ns[3] = {0};
        prof_capture_sum_rows(capture, track, PROF_LANE_BLOCKS, range, sums_ns, 3);
        FOR_EACH_BLOCK(block, blocks)
            if (block->depth < 3)
                expected_ns[block->depth] +=
                    MAX(MIN(block->end_ns, range.to_ns) - MAX(block->begin_ns, range.from_ns), 0);
        assert_memory_equal(sums_ns, expected_ns, sizeof sums_ns);
    }
}

static void count_slice(const ProfSlice *slice, gboolean has_wanted G_GNUC_UNUSED, gpointer data)
{
    guint64 *counts = data;
    counts[0]++;
    counts[1] += slice->cut ? 0 : slice->count;
}

TEST(with_no_time_to_decode_a_query_gives_summaries_of_everything)
{
    g_autoptr(Invented) invented = invented_new(shapes[0]);
    g_autoptr(ProfCapture) capture = load_capture("invented.prof");
    ProfQuery query = {{0, G_MAXINT64}, 0, PROF_NO_DESCRIPTOR, 0, .element = PROF_ALL_ELEMENTS};
    guint64 counts[2] = {0};
    prof_capture_query(capture, prof_capture_find_track(capture, 1), PROF_LANE_BLOCKS, &query,
                       count_slice, counts);
    assert_true(query.is_rough);
    assert_int_equal(counts[1], ((GArray *)invented->tracks->pdata[0])->len);
    assert_in_range(counts[0], 1, counts[1] / 50);
    assert_int_equal(capture->summaries.size_bytes, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOXED(statistics_are_exact_and_medians_within_one_percent),
        SANDBOXED(a_query_stands_for_exactly_the_blocks_in_range_at_every_zoom),
        SANDBOXED(a_pick_is_a_real_block_and_none_in_range_is_longer),
        SANDBOXED(the_time_that_a_row_covers_in_any_range_is_exact),
        SANDBOXED(with_no_time_to_decode_a_query_gives_summaries_of_everything),
    };
    return run_cases(tests, G_N_ELEMENTS(tests));
}
