/* Cutting, merging, bookmarks and comparing. */
#include "support/testing.h"

#include "reader/model/bookmarks.h"
#include "reader/write/splice.h"
#include "support/invented.h"
#include "support/play.h"
#include "support/story.h"
#include "tables/text.h"

#include <glib/gstdio.h>
#include <math.h>

/* The named columns of every row, in order of name. */
static char *dup_table(ProfCapture *capture, ProfQuestion question, const char *columns)
{
    g_autoptr(ProfReport) report = ask(capture, question);
    g_autoptr(ProfListing) listing = prof_listing_new(
        report, &(ProfOrder){.column = question.table == &prof_table_frames ? "frame" : "name"});
    g_auto(GStrv) keys = g_strsplit(columns, " ", -1);
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < listing->rows->len; i++) {
        ProfDatum datum;
        prof_sheet_get(&report->sheet, listing->rows->pdata[i],
                       prof_sheet_find_column(&report->sheet, keys[0]), &datum);
        if (datum.has_number && datum.number == 0)
            continue;
        for (char **key = keys; *key; key++) {
            prof_sheet_get(&report->sheet, listing->rows->pdata[i],
                           prof_sheet_find_column(&report->sheet, *key), &datum);
            g_string_append_printf(text, "%s%c",
                                   datum.has_number
                                       ? prof_words_exact(datum.number, datum.style).text
                                   : datum.text ? datum.text
                                                : "",
                                   key[1] ? ' ' : '\n');
        }
    }
    return g_string_free(text, FALSE);
}

/* Rows with 0 in the first of their columns are left out. */
static void assert_same_tables(ProfCapture *original, ProfRange range, ProfCapture *copy,
                               gboolean has_given_times)
{
    static const struct {
        const char *name;
        ProfGroupBy by;
        const char *columns;
    } tables[] = {
        {"blocks", PROF_BY_SITE, "count name total self min max running_ns"},
        {"events", PROF_BY_SITE, "count name"},
        {"spans", PROF_BY_NAME, "count name total"},
        {"sections", PROF_BY_SITE, "count name total"},
        {"values", PROF_BY_SITE, "count name min max"},
        {"counters", PROF_BY_SITE, "total name min max updates"},
        {"frames", PROF_BY_SITE, "duration"},
        {"threads", PROF_BY_SITE, "busy name blocks waiting"},
        {"bottom-up", PROF_BY_SITE, "self name count total"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(tables) - !has_given_times; i++) {
        ProfQuestion question = {
            table_of(tables[i].name), {.range = range}, tables[i].by, .with_cpu = i == 0};
        g_autofree char *expected = dup_table(original, question, tables[i].columns);
        question.scope.range = PROF_ALL_TIME;
        g_autofree char *actual = dup_table(copy, question, tables[i].columns);
        /* With no marked frame left, top-level blocks stand in. */
        gboolean lost_marks =
            question.table == &prof_table_frames && original->frame_track && !copy->frame_track;
        assert_string_equal(lost_marks ? "" : actual, expected);
    }
}

static void note_earliest(const ProfRun *run, gpointer earliest_ns)
{
    *(gint64 *)earliest_ns = MIN(*(gint64 *)earliest_ns, run->source->track.now_ns);
}

static void check_cut(const Story *story, ProfRange range)
{
    assert_true(
        prof_capture_cut(story->capture, (ProfExcerpt){.range = range}, "cut.prof", NULL, NULL));
    g_autoptr(ProfCapture) cut = load_capture("cut.prof");
    range = (ProfRange){MAX(range.from_ns, story->begin_ns), MIN(range.to_ns, story->end_ns)};
    assert_true(prof_capture_is_complete(cut));
    assert_int_equal(cut->figures.begin_ns, range.from_ns);
    assert_int_equal(cut->figures.end_ns, range.to_ns);

    guint64 n_crossing = 0;
    gboolean has_given_times = TRUE;
    FOR_EACH_THING(thing, story) {
        gboolean crosses = prof_range_touches(range, thing->begin_ns, thing->end_ns) &&
                           !thing_is_whole(story, thing, range);
        gboolean is_left_out = thing->lane == PROF_LANE_GIVEN && thing->end_ns > range.to_ns;
        has_given_times &= !(crosses && is_left_out);
        n_crossing += crosses && !is_left_out && thing->descriptor >= PROF_DESCRIPTOR_FIRST_SITE &&
                      (thing->lane == PROF_LANE_BLOCKS || thing->lane == PROF_LANE_GIVEN);
    }
    assert_same_tables(story->capture, range, cut, has_given_times);
    assert_int_equal(cut->figures.n_unfinished, n_crossing);

    gint64 earliest_ns = G_MAXINT64;
    prof_capture_scan(cut, &(ProfScan){0}, note_earliest, &earliest_ns, NULL, NULL);
    assert_true(earliest_ns >= range.from_ns);
}

TEST(a_cut_has_the_figures_of_its_range_and_no_record_from_outside)
{
    for (guint32 seed = 1; seed <= 6; seed++) {
        g_autoptr(Story) story = story_new(seed, 5000);
        check_cut(story, PROF_ALL_TIME);
        for (int round = 0; round < 20; round++)
            check_cut(story, story_draw_range(story));
    }
}

TEST(a_cut_from_the_middle_of_a_full_run_is_split_rightly)
{
    invented_free(invented_new((InventedShape){
        .seed = 5, .n_tracks = 1, .n_sites = 300, .n_packets = 6, .most_run_records = 32000}));
    g_autoptr(ProfCapture) capture = load_capture("invented.prof");
    for (gint64 eighth = 1; eighth < 8; eighth++) {
        ProfRange range = {capture->figures.begin_ns +
                               (capture->figures.end_ns - capture->figures.begin_ns) * eighth / 8,
                           capture->figures.end_ns};
        assert_true(
            prof_capture_cut(capture, (ProfExcerpt){.range = range}, "cut.prof", NULL, NULL));
        g_autoptr(ProfCapture) cut = load_capture("cut.prof");
        assert_same_tables(capture, range, cut, TRUE);
    }
}

static ProfCapture *merge(gboolean aligns_starts, const char *const *paths)
{
    g_autoptr(GError) error = NULL;
    if (!prof_save_with("merged.prof", prof_fill_with_merge, &(ProfMerge){paths, aligns_starts},
                        NULL, &error))
        fail_msg("%s", error->message);
    return load_capture("merged.prof");
}

TEST(each_process_of_a_merge_keeps_its_figures_and_blocks_add_up)
{
    g_autoptr(Story) first = story_new(1, 5000);
    /* It begins later, in the middle of things that must stay cut. */
    assert_true(prof_capture_cut(
        first->capture,
        (ProfExcerpt){.range = {(first->begin_ns + first->end_ns) / 2, first->end_ns - 1000}},
        "late.prof", NULL, NULL));
    g_autoptr(ProfCapture) late = load_capture("late.prof");
    g_autoptr(Story) second = story_new(2, 9000);
    g_autoptr(ProfCapture) alone = merge(FALSE, (const char *[]){"story.prof", NULL});
    assert_same_tables(second->capture, PROF_ALL_TIME, alone, TRUE);

    g_autoptr(ProfCapture) both = merge(FALSE, (const char *[]){"story.prof", "late.prof", NULL});
    assert_true(prof_capture_is_complete(both));
    assert_int_equal(both->processes->len, 2);
    assert_int_equal(both->figures.n_blocks,
                     second->capture->figures.n_blocks + late->figures.n_blocks);
    assert_int_equal(both->figures.n_unfinished,
                     second->capture->figures.n_unfinished + late->figures.n_unfinished);
    assert_int_equal(stats_named(both, "site 2")->self_ns,
                     stats_named(second->capture, "site 2")->self_ns +
                         stats_named(late, "site 2")->self_ns);
    ProfCapture *parts[] = {second->capture, late};
    for (guint32 process = 0; process < 2; process++) {
        g_autoptr(GHashTable) tracks = g_hash_table_new(NULL, NULL);
        for (guint i = 0; i < both->tracks->len; i++)
            if (((ProfTrack *)both->tracks->pdata[i])->process == process)
                g_hash_table_add(tracks,
                                 GUINT_TO_POINTER(((ProfTrack *)both->tracks->pdata[i])->id));
        g_autofree char *expected = dup_table(
            parts[process], (ProfQuestion){&prof_table_bottom_up, .scope = PROF_WHOLE_SCOPE},
            "self name count total");
        g_autofree char *actual = dup_table(
            both, (ProfQuestion){&prof_table_bottom_up, .scope = {PROF_ALL_TIME, .tracks = tracks}},
            "self name count total");
        assert_string_equal(actual, expected);
    }
    g_autoptr(ProfReport) counters =
        ask(both, (ProfQuestion){table_of("counters"), .scope = PROF_WHOLE_SCOPE});
    assert_int_equal(counters->rows->len, 3);
    assert_true(((const ProfRow *)find_row(counters, "story 100"))->has_children);
}

TEST(captures_from_other_boots_are_placed_by_the_wall_clock_or_begin_together)
{
    g_autoptr(Story) story = story_new(1, 2000);
    write_play("play.prof", (Play){.n_frames = 3});
    g_autoptr(ProfCapture) play = load_capture("play.prof");
    const char *paths[] = {"play.prof", "story.prof", NULL};
    g_autoptr(ProfCapture) aligned = merge(TRUE, paths);
    assert_int_equal(aligned->figures.end_ns - aligned->figures.begin_ns,
                     play->figures.end_ns - play->figures.begin_ns);
    assert_int_equal(aligned->pauses->len, 0);

    g_autoptr(ProfCapture) apart = merge(FALSE, paths);
    assert_int_equal(apart->figures.n_blocks,
                     story->capture->figures.n_blocks + play->figures.n_blocks);
    assert_int_equal(apart->pauses->len, 1);
    assert_int_equal(g_array_index(apart->pauses, ProfRange, 0).from_ns - apart->figures.begin_ns,
                     story->end_ns - story->begin_ns);
}

static void assert_bookmarks(const char *path, const char *expected)
{
    g_autoptr(ProfCapture) capture = load_capture(path);
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < capture->bookmarks->len; i++) {
        const ProfBookmark *bookmark = capture->bookmarks->pdata[i];
        g_string_append_printf(text, "%d %06x %s; ", (int)(bookmark->time_ns - PLAY_BEGIN_NS),
                               bookmark->color, bookmark->note);
    }
    assert_string_equal(text->str, expected);
    assert_int_equal(capture->figures.n_damages, 0);
}

TEST(bookmarks_are_saved_replaced_cut_and_merged_with_their_capture)
{
    write_play("play.prof", (Play){.n_frames = 3});
    g_autoptr(ProfCapture) fresh = load_capture("play.prof");
    prof_bookmarks_add(fresh, &(struct prof_bookmark){PLAY_BEGIN_NS + 900, 0xff0000, "private"});
    prof_bookmarks_add(fresh, &(struct prof_bookmark){PLAY_BEGIN_NS + 5, 0x00ff00, "здесь"});
    assert_true(prof_capture_save(fresh, "play.prof", NULL, NULL));
    assert_bookmarks("play.prof", "5 00ff00 здесь; 900 ff0000 private; ");

    g_autoptr(ProfCapture) marked = load_capture("play.prof");
    assert_true(prof_capture_is_complete(marked) &&
                marked->figures.n_blocks == fresh->figures.n_blocks && marked->bookmark_edits == 0);
    assert_true(prof_capture_cut(marked, (ProfExcerpt){.range = {0, PLAY_BEGIN_NS + 100}},
                                 "cut.prof", NULL, NULL));
    assert_bookmarks("cut.prof", "5 00ff00 здесь; ");
    prof_capture_unref(merge(FALSE, (const char *[]){"play.prof", "cut.prof", NULL}));
    assert_bookmarks("merged.prof", "5 00ff00 здесь; 5 00ff00 здесь; 900 ff0000 private; ");

    prof_bookmarks_remove(marked, ((ProfBookmark *)marked->bookmarks->pdata[1])->id);
    prof_bookmarks_edit(marked, ((ProfBookmark *)marked->bookmarks->pdata[0])->id, 0x0000ff, "");
    assert_true(prof_capture_save(marked, "play.prof", NULL, NULL));
    assert_bookmarks("play.prof", "5 0000ff ; ");
}

TEST(a_capture_that_is_cut_takes_bookmarks_and_stays_cut_through_a_merge)
{
    write_play("play.prof", (Play){.n_frames = 30});
    GStatBuf status;
    assert_int_equal(g_stat("play.prof", &status) | truncate("play.prof", status.st_size - 60), 0);
    g_autoptr(ProfCapture) capture = load_capture("play.prof");
    prof_bookmarks_add(capture, &(struct prof_bookmark){PLAY_BEGIN_NS, 1, "torn"});
    assert_true(prof_capture_save(capture, "play.prof", NULL, NULL));
    assert_bookmarks("play.prof", "0 000001 torn; ");
    g_autoptr(ProfCapture) merged = merge(FALSE, (const char *[]){"play.prof", "play.prof", NULL});
    assert_true(merged->figures.ending == PROF_ENDING_CUT &&
                merged->figures.n_blocks == 2 * capture->figures.n_blocks);
}

TEST(only_the_frames_that_are_shown_are_counted)
{
    write_play("a.prof", (Play){.n_frames = 30});
    write_play("b.prof", (Play){.n_frames = 20, .physics_change = 5});
    assert_true(prof_save_with("both.prof", prof_fill_with_merge,
                               &(ProfMerge){(const char *[]){"a.prof", "b.prof", NULL}, TRUE}, NULL,
                               NULL));
    g_autoptr(ProfCapture) capture = load_capture("both.prof");
    const ProfStats *frames = prof_capture_get_frames(capture).stats;
    assert_true(frames->count == 30 && frames->max_ns < 13000000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOXED(a_cut_has_the_figures_of_its_range_and_no_record_from_outside),
        SANDBOXED(a_cut_from_the_middle_of_a_full_run_is_split_rightly),
        SANDBOXED(each_process_of_a_merge_keeps_its_figures_and_blocks_add_up),
        SANDBOXED(captures_from_other_boots_are_placed_by_the_wall_clock_or_begin_together),
        SANDBOXED(bookmarks_are_saved_replaced_cut_and_merged_with_their_capture),
        SANDBOXED(a_capture_that_is_cut_takes_bookmarks_and_stays_cut_through_a_merge),
        SANDBOXED(only_the_frames_that_are_shown_are_counted),
    };
    return run_cases(tests, G_N_ELEMENTS(tests));
}
