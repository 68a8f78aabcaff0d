/* Searching and walking, against plain loops over all that was written. */
#include "support/testing.h"

#include "reader/query/search.h"
#include "reader/query/walk.h"
#include "support/story.h"

static const struct {
    const char *text, *plain; /* the second is a substring that matches the same */
    gboolean is_regex;
    gint64 least_ns;
} searches[] = {
    {"SITE 3", "site 3", FALSE, 0}, {"два", "два", FALSE, 0}, {"^(th|xx)r.e t", "three t", TRUE, 0},
    {"", "", FALSE, 900},           {"e", "e", TRUE, 200},    {"stall", "stall", FALSE, 0},
    {"s.te", "s.te", FALSE, 0},
};

static gint64 begin_of(const Story *story, const Thing *thing)
{
    return MAX(thing->begin_ns, story->begin_ns);
}

static GPtrArray *dup_matches(const Story *story, size_t search)
{
    GPtrArray *matches = g_ptr_array_new();
    FOR_EACH_THING(thing, story)
        if (*story_site_name(thing->descriptor) && thing->descriptor != STORY_NUMBER &&
            thing->descriptor != STORY_COUNTER && thing->end_ns >= story->begin_ns &&
            thing->end_ns - begin_of(story, thing) >= searches[search].least_ns &&
            thing_has_text(thing, searches[search].plain))
            g_ptr_array_add(matches, (gpointer)thing);
    return matches;
}

static ProfSearch *new_search(const Story *story, size_t i)
{
    g_autoptr(ProfMatcher) matcher = prof_matcher_new(
        story->capture, searches[i].text, searches[i].is_regex, searches[i].least_ns, NULL);
    ProfSearch *search = prof_search_new(story->capture, matcher);
    assert_true(prof_search_update(search, NULL, NULL) && prof_search_update(search, NULL, NULL));
    return search;
}

static void take_out(const Story *story, GPtrArray *matches, const ProfPlace *place)
{
    for (guint i = 0; i < matches->len; i++) {
        const Thing *thing = matches->pdata[i];
        if (thing->track == place->track && thing->descriptor == place->descriptor &&
            thing->depth == place->depth && begin_of(story, thing) == place->begin_ns) {
            g_ptr_array_remove_index_fast(matches, i);
            return;
        }
    }
    fail_msg("what was found at %" G_GINT64_FORMAT " is no match, or came twice", place->begin_ns);
}

TEST(steps_visit_every_match_once_in_order_and_go_round)
{
    for (guint32 seed = 1; seed <= 2; seed++) {
        g_autoptr(Story) story = story_new(seed, 1500);
        for (size_t i = 0; i < G_N_ELEMENTS(searches); i++) {
            g_autoptr(GPtrArray) matches = dup_matches(story, i);
            g_autoptr(ProfSearch) search = new_search(story, i);
            guint n = matches->len;
            gboolean is_forward = seed == 1;
            ProfMatch match = {.place.begin_ns = is_forward ? 0 : story->end_ns + 1};
            assert_int_equal(prof_search_count(search), n);
            for (guint step = 0; step < n; step++) {
                gint64 before_ns = match.place.begin_ns;
                assert_true(prof_search_step(search, &match, is_forward, NULL));
                assert_int_equal(match.number, is_forward ? step + 1 : n - step);
                assert_true(is_forward ? match.place.begin_ns >= before_ns
                                       : match.place.begin_ns <= before_ns);
                take_out(story, matches, &match.place);
                ProfPick pick;
                prof_capture_pick_place(story->capture, &match.place, &pick);
                assert_true(pick.is_set && pick.slice.begin_ns == match.place.begin_ns);
            }
            assert_int_equal(prof_search_step(search, &match, is_forward, NULL), n > 0);
            assert_int_equal(match.number, n == 0 ? 0 : is_forward ? 1 : n);
        }
    }
}

static void count_slice(const ProfSlice *slice, gboolean has_wanted G_GNUC_UNUSED, gpointer count)
{
    *(guint *)count += slice->count;
}

static guint count_lit(const Story *story, ProfSearch *search, ProfQuery query)
{
    guint count = 0;
    const ProfSeries *texts =
        prof_capture_find_series(story->capture, (ProfSeriesKey){0, STORY_TEXT});
    for (guint32 id = STORY_MAIN; id <= STORY_SHARED; id++) {
        for (ProfLane kind = 0; kind < PROF_LANES; kind++)
            prof_search_query(search, &prof_capture_find_track(story->capture, id)->pyramids[kind],
                              &query, count_slice, &count);
        if (g_hash_table_contains(texts->pyramids, &id))
            prof_search_query(search, g_hash_table_lookup(texts->pyramids, &id), &query,
                              count_slice, &count);
    }
    return count;
}

TEST(what_is_lit_is_exactly_the_matches_at_any_zoom)
{
    g_autoptr(Story) story = story_new(3, 60000);
    for (size_t i = 0; i < G_N_ELEMENTS(searches); i++) {
        g_autoptr(GPtrArray) matches = dup_matches(story, i);
        g_autoptr(ProfSearch) search = new_search(story, i);
        ProfQuery coarse = prof_query_exact(PROF_ALL_TIME);
        coarse.pixel_ns = 1e6;
        assert_int_equal(count_lit(story, search, coarse), matches->len);
        for (int round = 0; round < 10; round++) {
            ProfRange range = story_draw_range(story);
            guint n = 0;
            for (guint j = 0; j < matches->len; j++)
                n += prof_range_touches(range, begin_of(story, matches->pdata[j]),
                                        ((Thing *)matches->pdata[j])->end_ns);
            assert_int_equal(count_lit(story, search, prof_query_exact(range)), n);
        }
    }
}

TEST(a_bad_or_a_runaway_expression_is_an_error)
{
    g_autoptr(Story) story = story_new(1, 100);
    g_autoptr(GError) error = NULL;
    assert_null(prof_matcher_new(story->capture, "site [", TRUE, 0, &error));
    assert_string_equal(error->message,
                        "not a regular expression: missing terminating ] for character class");
    g_clear_error(&error);

    g_autoptr(ProfMatcher) matcher = prof_matcher_new(story->capture, "(a+)+$", TRUE, 0, NULL);
    assert_true(prof_matcher_takes(matcher, STORY_SPAN, "\xff aaa", 0) &&
                prof_matcher_check(matcher, NULL));
    assert_false(
        prof_matcher_takes(matcher, STORY_SPAN, "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa!", 0));
    assert_false(prof_matcher_check(matcher, &error));
    assert_contains(error->message, "takes too long");
}

static gint64 find_neighbour(const Story *story, const Thing *from, int sign)
{
    gint64 nearest_ns = 0;
    FOR_EACH_THING(thing, story)
        if (thing->lane == from->lane && thing->track == from->track &&
            thing->depth == from->depth && thing->end_ns >= story->begin_ns &&
            sign * begin_of(story, thing) > sign * from->begin_ns &&
            (!nearest_ns || sign * begin_of(story, thing) < sign * nearest_ns))
            nearest_ns = begin_of(story, thing);
    return nearest_ns;
}

TEST(a_walk_goes_to_the_next_block_at_its_depth_and_to_its_parent)
{
    g_autoptr(Story) story = story_new(4, 20000);
    for (guint i = 0; i < story->things->len; i += 37) {
        const Thing *thing = story->things->pdata[i];
        if (thing->lane != PROF_LANE_BLOCKS || thing->begin_ns < story->begin_ns ||
            thing->end_ns - thing->begin_ns < 2)
            continue;
        ProfPick from, to;
        prof_capture_pick_place(story->capture,
                                &(ProfPlace){thing->begin_ns, 0, thing->track, thing->descriptor,
                                             (guint16)thing->depth, PROF_LANE_BLOCKS},
                                &from);
        for (ProfDirection direction = PROF_EARLIER; direction <= PROF_PARENT; direction++) {
            prof_capture_walk(story->capture, &from, direction, &to);
            assert_int_equal(to.is_set ? to.slice.begin_ns : 0,
                             direction < PROF_PARENT
                                 ? find_neighbour(story, thing, direction == PROF_LATER ? 1 : -1)
                             : thing->parent ? begin_of(story, thing->parent)
                                             : 0);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOXED(steps_visit_every_match_once_in_order_and_go_round),
        SANDBOXED(what_is_lit_is_exactly_the_matches_at_any_zoom),
        SANDBOXED(a_bad_or_a_runaway_expression_is_an_error),
        SANDBOXED(a_walk_goes_to_the_next_block_at_its_depth_and_to_its_parent),
    };
    return run_cases(tests, G_N_ELEMENTS(tests));
}
