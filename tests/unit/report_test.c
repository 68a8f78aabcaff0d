/* Each flat report is compared with a plain loop over all that was written. */
#include "support/testing.h"

#include "support/story.h"
#include "tables/frames.h"
#include "tables/listing.h"
#include "tables/series.h"
#include "tables/site_details.h"
#include "tables/threads.h"

#include <math.h>

enum {
    SEEDS = 6,
    ROUNDS = 30,
    RECORDS = 6000,
};

#define FOR_EACH_SCOPE(story, drawn, with_least_duration, check)                 \
    for (guint32 seed = 1; seed <= SEEDS; seed++) {                              \
        g_autoptr(Story)(story) = story_new(seed, RECORDS);                      \
        for (int round = 0; round < ROUNDS; round++) {                           \
            g_auto(Drawn)(drawn) = story_draw_scope(story, with_least_duration); \
            check;                                                               \
        }                                                                        \
    }

static int kind_of(const Thing *thing)
{
    return thing->descriptor < PROF_DESCRIPTOR_FIRST_SITE || thing->descriptor == STORY_MESSAGE ? -1
           : thing->descriptor == STORY_COUNTER ? PROF_KIND_COUNTER
           : thing->lane == PROF_LANE_SERIES    ? PROF_KIND_VALUE
           : thing->lane == PROF_LANE_POINTS    ? PROF_KIND_EVENT
           : thing->lane == PROF_LANE_SPANS     ? PROF_KIND_SPAN
           : thing->lane == PROF_LANE_SECTIONS  ? PROF_KIND_SECTION
                                                : PROF_KIND_BLOCK;
}

static gboolean is_of_row(const Thing *thing, const ProfTally *tally, ProfGroupBy by)
{
    const char *name =
        by == PROF_BY_NAME && thing->name ? thing->name : story_site_name(thing->descriptor);
    return thing->descriptor == tally->row.site->id && strcmp(name, tally->row.name) == 0 &&
           strcmp(by == PROF_BY_SECTION && thing->section ? story_site_name(thing->section) : "",
                  tally->section) == 0;
}

static int compare_numbers(gconstpointer a, gconstpointer b)
{
    return (*(const gint64 *)a > *(const gint64 *)b) - (*(const gint64 *)a < *(const gint64 *)b);
}

static void assert_within_a_percent(gint64 actual, gint64 expected)
{
    assert_in_range(actual, expected - expected / 100 - (expected > 0),
                    expected + expected / 100 + 1);
}

/* `things` are those that count. */
static void check_figures(const ProfTally *tally, const GPtrArray *things)
{
    g_autoptr(GArray) durations = g_array_new(FALSE, FALSE, sizeof(gint64));
    gint64 total_ns = 0, self_ns = 0;
    for (guint i = 0; i < things->len; i++) {
        const Thing *thing = things->pdata[i];
        g_array_append_vals(durations, &(gint64){thing->end_ns - thing->begin_ns}, 1);
        total_ns += thing->end_ns - thing->begin_ns;
        self_ns += thing->self_ns;
    }
    guint n = things->len;
    assert_int_equal(tally->count, n);
    if (n == 0)
        return;
    g_array_sort(durations, compare_numbers);
    const gint64 *sorted = (gint64 *)durations->data;
    assert_int_equal(tally->total_ns, total_ns);
    assert_int_equal(tally->self_ns, self_ns);
    assert_int_equal(tally->min_ns, sorted[0]);
    assert_int_equal(tally->max_ns, sorted[n - 1]);
    assert_within_a_percent(tally->median_ns, (sorted[(n - 1) / 2] + sorted[n / 2]) / 2);
    assert_within_a_percent(tally->p90_ns, sorted[(n * 90 + 99) / 100 - 1]);
    assert_within_a_percent(tally->p99_ns, sorted[(n * 99 + 99) / 100 - 1]);
}

static GPtrArray *dup_frames(const Story *story, ProfRange range)
{
    GPtrArray *frames = g_ptr_array_new();
    FOR_EACH_THING(thing, story)
        if (thing->lane == PROF_LANE_FRAMES && thing_is_whole(story, thing, range))
            g_ptr_array_add(frames, (gpointer)thing);
    return frames;
}

static void check_per_frame(const ProfPerFrame *figures, const GPtrArray *things,
                            const GPtrArray *frames)
{
    gint64 sum_ns = 0, sum_calls = 0, most_ns = 0, most_calls = 0;
    for (guint i = 0; i < frames->len; i++) {
        const Thing *frame = frames->pdata[i];
        gint64 ns = 0, calls = 0;
        for (guint j = 0; j < things->len; j++) {
            const Thing *thing = things->pdata[j];
            gboolean ends_in_it = thing->end_ns > frame->begin_ns && thing->end_ns <= frame->end_ns;
            ns += ends_in_it ? thing->end_ns - thing->begin_ns : 0;
            calls += ends_in_it;
        }
        sum_ns += ns;
        sum_calls += calls;
        most_ns = MAX(most_ns, ns);
        most_calls = MAX(most_calls, calls);
    }
    assert_int_equal(figures->mean_ns, (sum_ns + frames->len / 2) / MAX(frames->len, 1));
    assert_true(figures->mean_calls == (double)sum_calls / frames->len);
    assert_int_equal(figures->most_ns, most_ns);
    assert_int_equal(figures->most_calls, most_calls);
}

static void check_cpu(const Story *story, const ProfTally *tally, const GPtrArray *things)
{
    gint64 followed_ns = 0, running_ns = 0;
    FOR_EACH_THING(stretch, story) {
        for (guint i = 0; stretch->lane == PROF_LANE_CPU && i < things->len; i++) {
            const Thing *thing = things->pdata[i];
            gint64 ns =
                thing->track == stretch->track && thing->lane != PROF_LANE_GIVEN
                    ? thing_part_ns(story, thing, (ProfRange){stretch->begin_ns, stretch->end_ns})
                    : 0;
            followed_ns += ns;
            running_ns += stretch->descriptor == PROF_DESCRIPTOR_RUNNING ? ns : 0;
        }
    }
    assert_int_equal(tally->followed_ns, followed_ns);
    assert_int_equal(tally->running_ns, running_ns);
}

static void check_tallies(Story *story, const Drawn *drawn, ProfQuestion question)
{
    ProfRange range = drawn->scope.range;
    g_autoptr(GPtrArray) frames = dup_frames(story, range);
    question.scope = drawn->scope;
    question.per_frame &= frames->len > 0;
    g_autoptr(ProfReport) report = ask(story->capture, question);
    gint64 n_left = 0;
    FOR_EACH_THING(thing, story)
        n_left += kind_of(thing) == (int)question.table->kind->site_kind &&
                  thing_is_chosen(thing, drawn) && thing_is_whole(story, thing, range);

    for (guint i = 0; i < report->rows->len; i++) {
        const ProfTally *tally = report->rows->pdata[i];
        g_autoptr(GPtrArray) things = g_ptr_array_new();
        gint64 n_crossing = 0, crossing_ns = 0;
        FOR_EACH_THING(thing, story) {
            if (!is_of_row(thing, tally, question.by) || !thing_is_chosen(thing, drawn))
                continue;
            if (thing_is_whole(story, thing, range)) {
                g_ptr_array_add(things, (gpointer)thing);
            } else if (prof_scope_has_range(&drawn->scope)) {
                n_crossing += thing_part_ns(story, thing, range) > 0;
                crossing_ns += thing_part_ns(story, thing, range);
            }
        }
        n_left -= things->len;
        check_figures(tally, things);
        /* How long a block that crosses the end will last is not read. */
        if (drawn->least_ns == 0) {
            assert_int_equal(tally->n_crossing, n_crossing);
            assert_int_equal(tally->crossing_ns, crossing_ns);
        }
        if (question.per_frame)
            check_per_frame(&tally->per_frame, things, frames);
        if (question.with_cpu)
            check_cpu(story, tally, things);
    }
    assert_int_equal(n_left, 0);
}

TEST(blocks_in_any_scope_add_up_as_a_plain_loop_has_them)
{
    FOR_EACH_SCOPE(
        story, drawn, TRUE,
        check_tallies(story, &drawn,
                      (ProfQuestion){&prof_table_blocks, .by = round % 3,
                                     .with_cpu = round % 5 == 0, .per_frame = round % 2}))
}

TEST(so_do_events_spans_and_sections)
{
    const ProfQuestion questions[] = {{.table = table_of("events")},
                                      {table_of("events"), .by = PROF_BY_NAME},
                                      {table_of("events"), .by = PROF_BY_SECTION},
                                      {.table = table_of("spans")},
                                      {table_of("spans"), .by = PROF_BY_NAME},
                                      {table_of("sections"), .with_cpu = TRUE}};
    FOR_EACH_SCOPE(story, drawn, TRUE,
                   check_tallies(story, &drawn, questions[round % G_N_ELEMENTS(questions)]))
}

static void check_series(const Story *story, const Drawn *drawn, const ProfReport *report,
                         guint32 site, guint32 in_site)
{
    const Thing *last = NULL, *carried = NULL;
    gint64 count = 0, sum = 0, least = G_MAXINT64, most = G_MININT64;
    FOR_EACH_THING(thing, story) {
        if (thing->descriptor != site || !thing_is_chosen(thing, drawn) ||
            (in_site && (!thing->parent || thing->parent->descriptor != in_site)))
            continue;
        if (site == STORY_COUNTER &&
            thing_is_whole(story, thing, (ProfRange){0, drawn->scope.range.from_ns - 1}))
            carried = thing;
        if (!thing_is_whole(story, thing, drawn->scope.range))
            continue;
        count++;
        sum += thing->number;
        least = MIN(least, thing->number);
        most = MAX(most, thing->number);
        last = !last || thing->end_ns >= last->end_ns ? thing : last;
    }
    last = last ? last : carried;
    const ProfSeriesRow *row = NULL;
    for (guint i = 0; i < report->rows->len; i++)
        row = ((ProfRow *)report->rows->pdata[i])->site->id == site ? report->rows->pdata[i] : row;
    assert_int_equal(row != NULL, last != NULL);
    if (!row || !last)
        return;
    assert_int_equal(row->stats.count, count);
    assert_int_equal(row->stats.last->point.time_ns, last->end_ns);
    assert_true(row->stats.least == MIN(least, carried ? carried->number : least) &&
                row->stats.most == MAX(most, carried ? carried->number : most));
    assert_true(site == STORY_COUNTER ? row->sum == last->number : row->stats.sum == sum);
}

static void check_values_and_counters(Story *story, const Drawn *drawn)
{
    g_autoptr(ProfReport) values =
        ask(story->capture, (ProfQuestion){table_of("values"), .scope = drawn->scope});
    g_autoptr(ProfReport) counters =
        ask(story->capture, (ProfQuestion){table_of("counters"), .scope = drawn->scope});
    check_series(story, drawn, values, STORY_NUMBER, 0);
    check_series(story, drawn, counters, STORY_COUNTER, 0);
}

TEST(values_follow_the_scope_and_counters_keep_their_totals_from_before_it)
{
    FOR_EACH_SCOPE(story, drawn, TRUE, check_values_and_counters(story, &drawn))
}

static void check_frames(Story *story, ProfRange range)
{
    g_autoptr(GPtrArray) all = dup_frames(story, PROF_ALL_TIME);
    g_autoptr(GPtrArray) frames = dup_frames(story, range);
    g_autoptr(ProfReport) report = ask(
        story->capture, (ProfQuestion){&prof_table_frames, {.range = range}, .budget_ns = 2000});
    assert_int_equal(report->rows->len, frames->len);
    for (guint i = 0; i < frames->len; i++) {
        const ProfFrameRow *row = report->rows->pdata[i];
        const Thing *frame = frames->pdata[i];
        assert_ptr_equal(all->pdata[row->number - 1], frame);
        assert_int_equal(row->time_ns, frame->begin_ns - story->begin_ns);
        assert_int_equal(row->duration_ns, frame->end_ns - frame->begin_ns);
        assert_int_equal(row->over_ns, MAX(row->duration_ns - 2000, 0));
    }
}

static void check_threads(Story *story, ProfRange range)
{
    g_autoptr(ProfReport) report =
        ask(story->capture, (ProfQuestion){table_of("threads"), .scope.range = range});
    assert_int_equal(report->rows->len, 3);
    for (guint i = 0; i < report->rows->len; i++) {
        const ProfThreadRow *row = report->rows->pdata[i];
        gint64 n_blocks = 0, busy_ns = 0, waiting_ns = 0;
        FOR_EACH_THING(thing, story) {
            if (thing->track != row->track)
                continue;
            n_blocks += kind_of(thing) == PROF_KIND_BLOCK && thing_is_whole(story, thing, range);
            busy_ns += thing->lane == PROF_LANE_BLOCKS && thing->depth == 0
                           ? thing_part_ns(story, thing, range)
                           : 0;
            waiting_ns += thing->descriptor == PROF_DESCRIPTOR_WAITING
                              ? thing_part_ns(story, thing, range)
                              : 0;
        }
        assert_int_equal(row->n_blocks, n_blocks);
        assert_int_equal(row->busy_ns, busy_ns);
        assert_int_equal(row->cpu_ns[2], waiting_ns);
    }
}

TEST(frames_and_threads_are_listed_for_any_range)
{
    FOR_EACH_SCOPE(
        story, drawn, FALSE,
        (check_frames(story, drawn.scope.range), check_threads(story, drawn.scope.range)))
}

static void check_relatives(const Story *story, const Drawn *drawn, guint32 site,
                            const ProfReport *report, gboolean are_callers)
{
    gint64 counts[STORY_SITES_END + 1] = {0}, totals_ns[STORY_SITES_END + 1] = {0};
    FOR_EACH_THING(thing, story) {
        guint32 parent = thing->parent ? thing->parent->descriptor : STORY_SITES_END;
        if (thing->lane != PROF_LANE_BLOCKS || (are_callers ? thing->descriptor : parent) != site ||
            !thing_is_chosen(thing, drawn) || !thing_is_whole(story, thing, drawn->scope.range))
            continue;
        counts[are_callers ? parent : thing->descriptor]++;
        totals_ns[are_callers ? parent : thing->descriptor] += thing->end_ns - thing->begin_ns;
    }
    for (guint i = 0; i < report->rows->len; i++) {
        const ProfRelative *relative = report->rows->pdata[i];
        guint32 id = relative->row.site ? relative->row.site->id : STORY_SITES_END;
        counts[id] -= relative->count;
        assert_int_equal(relative->total_ns, totals_ns[id]);
    }
    assert_memory_equal(counts, (gint64[STORY_SITES_END + 1]){0}, sizeof counts);
}

static int slowest_first(gconstpointer left, gconstpointer right)
{
    const Thing *a = *(Thing *const *)left, *b = *(Thing *const *)right;
    return compare_numbers(&(gint64){b->end_ns - b->begin_ns}, &(gint64){a->end_ns - a->begin_ns});
}

static void check_charts(const ProfSiteDetails *details, const GPtrArray *things)
{
    guint64 bins[2][PROF_BINS] = {0}, counts[PROF_BUCKETS] = {0};
    gint64 most_ns[PROF_BUCKETS] = {0};
    double least = (double)details->tally.min_ns + 1, most = (double)details->tally.max_ns + 1;
    for (guint i = 0; i < things->len; i++) {
        const Thing *thing = things->pdata[i];
        double own = (double)(thing->end_ns - thing->begin_ns) + 1;
        bins[0][most == least
                    ? PROF_BINS / 2
                    : MIN((int)((own - least) / (most - least) * PROF_BINS), PROF_BINS - 1)]++;
        bins[1][most == least ? PROF_BINS / 2
                              : MIN((int)(log(own / least) / log(most / least) * PROF_BINS),
                                    PROF_BINS - 1)]++;
        gint64 moment = (thing->begin_ns - details->range.from_ns) * PROF_BUCKETS /
                        (details->range.to_ns - details->range.from_ns + 1);
        counts[moment]++;
        most_ns[moment] = MAX(most_ns[moment], thing->end_ns - thing->begin_ns);
    }
    assert_memory_equal(bins, details->bins, sizeof bins);
    for (int i = 0; i < PROF_BUCKETS; i++)
        assert_true(details->moments[i].count == counts[i] &&
                    details->moments[i].most_ns == most_ns[i]);
}

static void check_details(Story *story, Drawn *drawn, guint32 site)
{
    g_clear_pointer(&drawn->scope.groups, g_strfreev);
    g_autoptr(ProfSiteDetails) details =
        prof_site_details_new(story->capture, site, &drawn->scope, NULL, NULL);
    g_autoptr(GPtrArray) things = g_ptr_array_new();
    FOR_EACH_THING(thing, story)
        if (thing->descriptor == site && thing_is_chosen(thing, drawn) &&
            thing_is_whole(story, thing, drawn->scope.range))
            g_ptr_array_add(things, (gpointer)thing);
    check_figures(&details->tally, things);
    check_charts(details, things);
    check_relatives(story, drawn, site, details->callers, TRUE);
    check_relatives(story, drawn, site, details->callees, FALSE);
    check_series(story, drawn, details->values, STORY_NUMBER, site);

    g_ptr_array_sort(things, slowest_first);
    assert_int_equal(details->slowest->rows->len, MIN(things->len, PROF_SLOWEST_KEPT));
    for (guint i = 0; i < details->slowest->rows->len; i++) {
        const ProfInstance *instance = details->slowest->rows->pdata[i];
        const Thing *thing = things->pdata[i];
        ProfPick pick;
        prof_capture_pick_place(story->capture, &instance->place, &pick);
        assert_int_equal(instance->duration_ns, thing->end_ns - thing->begin_ns);
        assert_true(pick.is_set && pick.slice.descriptor == site &&
                    pick.slice.begin_ns == instance->place.begin_ns);
    }
}

TEST(one_site_in_depth_is_as_a_plain_loop_has_it)
{
    FOR_EACH_SCOPE(story, drawn, TRUE,
                   check_details(story, &drawn,
                                 PROF_DESCRIPTOR_FIRST_SITE +
                                     (guint32)round % (STORY_EVENT - PROF_DESCRIPTOR_FIRST_SITE)))
}

static void assert_listed(ProfReport *report, ProfOrder order, const char *expected)
{
    g_autoptr(ProfListing) listing = prof_listing_new(report, &order);
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < listing->rows->len; i++)
        g_string_append_printf(text, "%s ", ((ProfRow *)listing->rows->pdata[i])->name);
    assert_string_equal(text->str, expected);
}

TEST(a_listing_sorts_filters_cuts_and_opens_a_tree)
{
    g_autoptr(Story) story = story_new(1, 100);
    g_autoptr(ProfReport) report = prof_report_new(story->capture);
    static const struct {
        const char *name;
        int parent;
        gint64 count;
    } rows[] = {{"a", -1, 1}, {"b", -1, 9},     {"a10", 0, 5},
                {"a9", 0, 5}, {"Éclair", 3, 2}, {"b1", 1, 0}};
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++)
        ((ProfRelative *)prof_report_add_row(
             report, sizeof(ProfRelative),
             (ProfRow){i + 1, rows[i].name,
                       .parent = rows[i].parent < 0 ? NULL : report->rows->pdata[rows[i].parent]}))
            ->count = rows[i].count;
    report->sheet.sorted_by = "count";
    PROF_SHEET_ADD(&report->sheet, {PROF_WORDS("Name", "name", ProfRow, name)},
                   {PROF_INTEGER("Count", "count", ProfRelative, count, COUNT)});

    assert_listed(report, (ProfOrder){0}, "b b1 a a9 Éclair a10 ");
    assert_listed(report, (ProfOrder){"NAME", .is_reversed = TRUE}, "b b1 a a10 a9 Éclair ");
    assert_listed(report, (ProfOrder){"name", .top = 1}, "a a9 Éclair ");
    assert_listed(report, (ProfOrder){.filter = "éCL"}, "a a9 Éclair ");
    g_autoptr(GHashTable) toggled = g_hash_table_new(g_int64_hash, g_int64_equal);
    g_hash_table_add(toggled, &((ProfRow *)report->rows->pdata[1])->key);
    assert_listed(report, (ProfOrder){.open_depth = 1, .toggled = toggled}, "b a a9 a10 ");
}

static void cancel(double fraction, gpointer cancellable)
{
    if (fraction > 0.2)
        g_cancellable_cancel(cancellable);
}

TEST(every_report_that_reads_the_file_can_be_cancelled)
{
    g_autoptr(Story) story = story_new(1, RECORDS);
    g_autoptr(GPtrArray) tables = prof_tables_dup(story->capture);
    for (guint i = 0; i < tables->len; i++) {
        const ProfTable *table = tables->pdata[i];
        if (table == &prof_table_changes || table == table_of("bookmarks"))
            continue;
        g_autoptr(GCancellable) cancellable = g_cancellable_new();
        g_autoptr(GError) error = NULL;
        ProfQuestion question = {table, .scope.range = {story->begin_ns + 1, story->end_ns}};
        g_autoptr(ProfReport) report =
            prof_report_ask(story->capture, &question,
                            &(ProfProgress){cancellable, cancel, .data = cancellable}, &error);
        assert_true(!report && g_error_matches(error, G_IO_ERROR, G_IO_ERROR_CANCELLED));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOXED(blocks_in_any_scope_add_up_as_a_plain_loop_has_them),
        SANDBOXED(so_do_events_spans_and_sections),
        SANDBOXED(values_follow_the_scope_and_counters_keep_their_totals_from_before_it),
        SANDBOXED(frames_and_threads_are_listed_for_any_range),
        SANDBOXED(one_site_in_depth_is_as_a_plain_loop_has_it),
        SANDBOXED(a_listing_sorts_filters_cuts_and_opens_a_tree),
        SANDBOXED(every_report_that_reads_the_file_can_be_cancelled),
    };
    return run_cases(tests, G_N_ELEMENTS(tests));
}
