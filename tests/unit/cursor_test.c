/* The cursor, and what stands on it, against the plain list of a story. */
#include "reader/index/indexer.h"
#include "reader/open/spool.h"
#include "reader/query/cursor.h"
#include "reader/query/frame_choice.h"
#include "reader/query/frames.h"
#include "support/story.h"
#include "support/testing.h"
#include "tables/records.h"
#include "tables/site_details.h"

enum {
    RECORDS = 12000,
    STORIES = 3,
    ROUNDS = 25,
};

#define FOR_EACH_STORY(story)                       \
    for (guint32 seed = 1; seed <= STORIES; seed++) \
        for (Story * (story) = story_new(seed, RECORDS); (story); story_free(story), (story) = NULL)

/* Sums of these are the same for the same things, in any order. */
static guint64 mix(guint32 track, guint32 site, gint64 begin_ns, gint64 end_ns, gint64 more)
{
    guint64 key =
        prof_key_mix(prof_key_mix(prof_key_mix(track, site), (guint64)begin_ns), (guint64)end_ns);
    return prof_key_mix(prof_key_mix(key, (guint64)more), 0);
}

static guint64 mix_thing(const Story *story, const Thing *thing)
{
    const Thing *parent = thing->parent;
    return mix(
        thing->track, thing->descriptor, MAX(thing->begin_ns, story->begin_ns), thing->end_ns,
        parent ? parent->descriptor + (parent->begin_ns >= story->begin_ns ? parent->begin_ns : 0)
               : 0);
}

static guint64 sum_records(ProfCursor *cursor)
{
    guint64 sum = 0;
    for (const ProfRecord *record; (record = prof_cursor_next(cursor));)
        sum += mix(record->track->id, record->site->id, record->begin_ns, record->end_ns,
                   record->parent.site ? record->parent.site->id + record->parent.begin_ns : 0);
    return prof_cursor_check(cursor, NULL) ? sum : 0;
}

TEST(it_gives_what_lies_in_a_range_or_touches_it)
{
    FOR_EACH_STORY(story)
    {
        g_autoptr(ProfCursor) cursor = prof_cursor_new(story->capture, &(ProfSelection){0}, NULL);
        for (int round = 0; round < 4 * ROUNDS; round++) {
            g_auto(Drawn) drawn = story_draw_scope(story, FALSE);
            ProfScope scope = {drawn.scope.range, .tracks = drawn.scope.tracks};
            gboolean is_touching = round % 2;
            guint32 lanes = round % 3 ? (guint32)g_rand_int_range(story->random, 1, 1 << PROF_LANES)
                                      : G_MAXUINT32;
            guint64 expected = 0;
            FOR_EACH_THING(thing, story)
                if (lanes >> thing->lane & 1 && thing_is_on_tracks(thing, &scope) &&
                    thing_is_whole(story, thing, is_touching ? PROF_ALL_TIME : scope.range) &&
                    prof_range_touches(scope.range, thing->begin_ns, thing->end_ns))
                    expected += mix_thing(story, thing);
            prof_cursor_select(cursor, &(ProfSelection){&scope, lanes, .is_touching = is_touching,
                                                        .is_outer_first = round % 5 == 0});
            assert_int_equal(sum_records(cursor), expected);
        }
    }
}

TEST(it_gives_what_is_cut_if_asked)
{
    FOR_EACH_STORY(story)
    {
        guint64 expected = 0;
        FOR_EACH_THING(thing, story)
            expected += thing->end_ns >= story->begin_ns ? mix_thing(story, thing) : 0;
        g_autoptr(ProfCursor) cursor =
            prof_cursor_new(story->capture, &(ProfSelection){.with_cut = TRUE}, NULL);
        assert_int_equal(sum_records(cursor), expected);
    }
}

TEST(a_block_has_one_id_by_which_it_is_found_and_its_children_know_it)
{
    FOR_EACH_STORY(story)
    {
        g_autoptr(ProfCursor) cursor = prof_cursor_new(story->capture, &(ProfSelection){0}, NULL),
                              finder = prof_cursor_new(story->capture, &(ProfSelection){0}, NULL);
        g_autoptr(GHashTable) ids = g_hash_table_new(NULL, NULL);
        for (const ProfRecord *record, *found; (record = prof_cursor_next(cursor));) {
            if (record->id) {
                assert_true(g_hash_table_add(ids, GSIZE_TO_POINTER(record->id)));
                assert_non_null(found = prof_cursor_find(finder, record->id));
                assert_true(found->begin_ns == record->begin_ns &&
                            found->end_ns == record->end_ns && found->site == record->site &&
                            found->parent.id == record->parent.id &&
                            found->serial == record->serial);
            }
            if (record->depth > 0) {
                assert_non_null(found = prof_cursor_find(finder, record->parent.id));
                assert_true(found->site == record->parent.site &&
                            found->depth + 1 == record->depth &&
                            found->begin_ns <= record->begin_ns && found->end_ns >= record->end_ns);
            }
        }
        assert_true(g_hash_table_size(ids) > RECORDS / 4);
        assert_null(prof_cursor_find(finder, G_MAXINT64));
    }
}

/* By block: the last number that was recorded in it. */
static GHashTable *dup_last_numbers(const Story *story)
{
    GHashTable *numbers = g_hash_table_new(NULL, NULL);
    FOR_EACH_THING(thing, story)
        if (thing->descriptor == STORY_NUMBER && thing->parent)
            g_hash_table_insert(numbers, (gpointer)thing->parent, (gpointer)thing);
    return numbers;
}

TEST(statistics_by_a_value_go_by_the_last_in_each_block)
{
    FOR_EACH_STORY(story)
    {
        g_autoptr(GHashTable) numbers = dup_last_numbers(story);
        for (int round = 0; round < ROUNDS; round++) {
            g_auto(Drawn) drawn = story_draw_scope(story, TRUE);
            g_autoptr(ProfReport) report =
                ask(story->capture, (ProfQuestion){&prof_table_blocks, drawn.scope, PROF_BY_VALUE,
                                                   .value = "number"});
            guint64 sum = 0;
            FOR_EACH_THING(thing, story) {
                const Thing *number = g_hash_table_lookup(numbers, thing);
                if (number && thing->descriptor != PROF_DESCRIPTOR_STALL &&
                    thing_is_whole(story, thing, drawn.scope.range) &&
                    thing_is_chosen(thing, &drawn))
                    sum += mix(0, thing->descriptor, 0, 0, number->number) *
                           (guint64)(thing->end_ns - thing->begin_ns);
            }
            for (guint i = 0; i < report->rows->len; i++) {
                const ProfTally *tally = report->rows->pdata[i];
                if (tally->value.has_number)
                    sum -= mix(0, tally->row.site->id, 0, 0, (gint64)tally->value.number) *
                           (guint64)tally->total_ns;
            }
            assert_int_equal(sum, 0);
        }
    }
}

TEST(each_call_is_plotted_at_its_value)
{
    g_autoptr(Story) story = story_new(1, RECORDS);
    g_autoptr(GHashTable) numbers = dup_last_numbers(story);
    g_autoptr(ProfSiteDetails) details = prof_site_details_new(
        story->capture, PROF_DESCRIPTOR_FIRST_SITE, &PROF_WHOLE_SCOPE, NULL, NULL);
    assert_int_equal(details->scatters->len, 1);
    const ProfScatter *scatter = details->scatters->pdata[0];
    assert_true(scatter->step == 8);
    ProfBucket expected[PROF_BUCKETS] = {0};
    FOR_EACH_THING(thing, story) {
        const Thing *number = g_hash_table_lookup(numbers, thing);
        if (number && thing->descriptor == PROF_DESCRIPTOR_FIRST_SITE &&
            thing_is_whole(story, thing, PROF_ALL_TIME))
            prof_bucket_add(&expected[(number->number >> 3) - ((gint64)scatter->least >> 3)],
                            thing->end_ns - thing->begin_ns, (ProfPlace){0});
    }
    for (guint i = 0; i < PROF_BUCKETS; i++) {
        const ProfBucket *bucket = prof_scatter_get_bucket(scatter, i, &(double){0});
        assert_true(bucket->count == expected[i].count && bucket->most_ns == expected[i].most_ns &&
                    bucket->sum_ns == expected[i].sum_ns);
    }
}

TEST(a_list_has_the_records_in_scope_in_order_of_time)
{
    FOR_EACH_STORY(story)
    {
        for (int round = 0; round < ROUNDS; round++) {
            g_auto(Drawn) drawn = story_draw_scope(story, FALSE);
            drawn.scope.level = round % 2 ? g_strdup("c") : NULL;
            g_autoptr(ProfReport) report =
                ask(story->capture, (ProfQuestion){table_of("messages"), .scope = drawn.scope});
            guint n = 0;
            FOR_EACH_THING(thing, story)
                n += thing->descriptor == STORY_MESSAGE && thing->number >= round % 2 * 2L &&
                     thing_is_whole(story, thing, drawn.scope.range) &&
                     thing_is_chosen(thing, &drawn);
            assert_int_equal(report->rows->len, n);
            ProfRecordRow **rows = (ProfRecordRow **)report->rows->pdata;
            for (guint i = 0; i < n; i++) {
                ProfPick pick;
                PROF_CAPTURE_LOCKED(story->capture);
                prof_capture_pick_place(story->capture, &rows[i]->place, &pick);
                assert_true(pick.is_set && pick.slice.begin_ns == rows[i]->place.begin_ns);
                assert_true(i == 0 || (rows[i - 1]->place.begin_ns <= rows[i]->place.begin_ns &&
                                       rows[i - 1]->row.key != rows[i]->row.key));
            }
        }
    }
}

/* A call that takes no time at the edge of another may be inside it or not. */
static void add_frame(const ProfFrame *frame, gpointer sum)
{
    if (frame->range.to_ns > frame->range.from_ns)
        *(guint64 *)sum += mix(frame->track, 0, frame->range.from_ns, frame->range.to_ns, 0);
}

TEST(the_outermost_calls_of_a_site_can_be_the_frames)
{
    FOR_EACH_STORY(story)
    {
        guint64 expected = 0, sum = 0, n_own = prof_capture_count_frames(story->capture);
        FOR_EACH_THING(thing, story) {
            gboolean is_frame = thing->descriptor == PROF_DESCRIPTOR_FIRST_SITE &&
                                thing_is_whole(story, thing, PROF_ALL_TIME);
            for (const Thing *outer = thing->parent; outer; outer = outer->parent)
                is_frame &= outer->descriptor != thing->descriptor ||
                            !thing_is_whole(story, outer, PROF_ALL_TIME);
            expected += is_frame && thing->end_ns > thing->begin_ns
                            ? mix(thing->track, 0, thing->begin_ns, thing->end_ns, 0)
                            : 0;
        }
        assert_true(prof_capture_choose_frames(story->capture, "site 0", NULL, NULL));
        assert_true(
            prof_capture_read_frames(story->capture, PROF_ALL_TIME, add_frame, &sum, NULL, NULL));
        assert_int_equal(sum, expected);
        assert_true(prof_capture_choose_frames(story->capture, NULL, NULL, NULL));
        assert_int_equal(prof_capture_count_frames(story->capture), n_own);
    }
}

typedef struct {
    ProfCapture *capture;
    _Atomic int n_asked;
    _Atomic bool is_over;
} Asking;

static void *keep_asking(void *data)
{
    Asking *asking = data;
    g_autoptr(GPtrArray) tables = prof_tables_dup(NULL);
    for (guint i = 0; !asking->is_over; i++, asking->n_asked++) {
        const ProfTable *table = tables->pdata[i % tables->len];
        g_autoptr(ProfCursor) cursor =
            prof_cursor_new(asking->capture, &(ProfSelection){.with_cut = TRUE}, NULL);
        sum_records(cursor);
        if (i % 4 == 0)
            prof_capture_choose_frames(asking->capture, i % 8 ? NULL : "site 1", NULL, NULL);
        ProfReport *report =
            table->answer
                ? prof_report_ask(asking->capture,
                                  &(ProfQuestion){table, PROF_WHOLE_SCOPE, .by = i % 4}, NULL, NULL)
                : NULL;
        g_clear_pointer(&report, prof_report_unref);
    }
    return NULL;
}

TEST(several_threads_ask_while_a_capture_is_indexed)
{
    g_autoptr(Story) story = story_new(2, RECORDS / 3);
    g_autofree char *bytes = NULL;
    gsize size;
    assert_true(g_file_get_contents("story.prof", &bytes, &size, NULL));
    g_autoptr(ProfCapture) capture = prof_capture_new_spool(NULL);
    Asking asking = {.capture = capture};
    pthread_t threads[3];
    for (size_t i = 0; i < G_N_ELEMENTS(threads); i++)
        pthread_create(&threads[i], NULL, keep_asking, &asking);
    assert_int_equal(prof_file_write(&capture->file, 0, bytes, size), 0);
    g_autoptr(ProfIndexer) indexer = prof_indexer_new(capture);
    for (gsize part = 1; part <= 30; part++) {
        int n_before = asking.n_asked;
        while (prof_indexer_step(indexer, size * part / 30, NULL) > 0) {
        }
        WAIT_UNTIL(asking.n_asked > n_before + 1, g_usleep(100));
    }
    asking.is_over = TRUE;
    for (size_t i = 0; i < G_N_ELEMENTS(threads); i++)
        pthread_join(threads[i], NULL);

    g_autoptr(ProfCursor) live = prof_cursor_new(capture, &(ProfSelection){0}, NULL),
                          whole = prof_cursor_new(story->capture, &(ProfSelection){0}, NULL);
    assert_int_equal(sum_records(live), sum_records(whole));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOXED(it_gives_what_lies_in_a_range_or_touches_it),
        SANDBOXED(it_gives_what_is_cut_if_asked),
        SANDBOXED(a_block_has_one_id_by_which_it_is_found_and_its_children_know_it),
        SANDBOXED(statistics_by_a_value_go_by_the_last_in_each_block),
        SANDBOXED(each_call_is_plotted_at_its_value),
        SANDBOXED(a_list_has_the_records_in_scope_in_order_of_time),
        SANDBOXED(the_outermost_calls_of_a_site_can_be_the_frames),
        SANDBOXED(several_threads_ask_while_a_capture_is_indexed),
    };
    return run_cases(tests, G_N_ELEMENTS(tests));
}
