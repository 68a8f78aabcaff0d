#include "explore.h"

#include "reader/model/counters.h"
#include "reader/open/open.h"
#include "reader/query/facts.h"
#include "reader/query/search.h"
#include "reader/write/splice.h"
#include "tables/compare/diff.h"
#include "tables/explain.h"
#include "tables/listing.h"
#include "tables/site_details.h"

enum {
    /* Of tracks, series and rows: more would be slower, and reach nothing new. */
    MOST_VISITED = 4,
    PIXELS = 20,
};

static void check_text(const char *text)
{
    g_assert_true(g_utf8_validate(text, -1, NULL));
}

static void check_slice(const ProfSlice *slice, gboolean has_wanted G_GNUC_UNUSED,
                        gpointer data G_GNUC_UNUSED)
{
    g_assert_cmpint(slice->begin_ns, >=, 0);
    g_assert_cmpint(slice->begin_ns, <=, slice->end_ns);
    g_assert_cmpint(slice->end_ns, <=, PROF_TIME_LIMIT_NS);
}

static void describe(ProfCapture *capture, const ProfPick *pick)
{
    if (!pick->is_set)
        return;
    g_autoptr(ProfFacts) facts = prof_facts_new(capture, pick);
    g_autofree char *line = prof_facts_dup_line(facts);
    check_text(line);
}

static ProfQuery query_overview(const ProfCapture *capture)
{
    ProfQuery query = prof_query_exact((ProfRange){capture->begin_ns, capture->end_ns});
    query.pixel_ns = (double)(capture->end_ns - capture->begin_ns) / PIXELS;
    query.wanted = PROF_DESCRIPTOR_FIRST_SITE;
    return query;
}

static void explore_lane(ProfCapture *capture, ProfTrack *track, ProfLaneKind kind)
{
    ProfQuery overview = query_overview(capture), exact = prof_query_exact(overview.range);
    prof_capture_query(capture, track, kind, &overview, check_slice, NULL);
    prof_capture_query(capture, track, kind, &exact, check_slice, NULL);

    gint64 sums_ns[PROF_CPU_STATES];
    prof_capture_sum_rows(capture, track, kind, exact.range, sums_ns, G_N_ELEMENTS(sums_ns));

    ProfPick pick;
    prof_capture_pick(capture, track, kind, 0, exact.range, &pick);
    describe(capture, &pick);
}

static void explore_series(ProfCapture *capture, const ProfSeries *series)
{
    ProfQuery query = query_overview(capture);
    query.range.from_ns += (query.range.to_ns - query.range.from_ns) / 2;
    query.element = 1;
    prof_capture_query_series(capture, series, &query, check_slice, NULL);

    ProfPick pick;
    prof_capture_pick_plotted(capture, series, capture->end_ns, &pick);
    describe(capture, &pick);
}

/* Takes over the report, which is NULL if the question had no answer. */
static void explore_report(ProfReport *report)
{
    g_autoptr(ProfReport) own = report;
    g_autoptr(ProfListing) listing = own ? prof_listing_new(own, &(ProfOrder){0}) : NULL;
    for (guint row = 0; listing && row < MIN(listing->rows->len, MOST_VISITED); row++) {
        for (int column = 0; column < own->sheet.n_columns; column++) {
            g_autofree char *words =
                prof_sheet_dup_words(&own->sheet, listing->rows->pdata[row], column);
            check_text(words);
        }
    }
}

static void explore_index(ProfCapture *capture)
{
    PROF_CAPTURE_LOCKED(capture);
    g_auto(GStrv) warnings = prof_capture_dup_warnings(capture);
    for (char **warning = warnings; *warning; warning++)
        check_text(*warning);
    g_free(prof_capture_dup_start_time(capture, FALSE));

    const GPtrArray *tracks = prof_capture_get_tracks(capture);
    for (guint i = 0; i < MIN(tracks->len, MOST_VISITED); i++)
        for (ProfLaneKind kind = 0; kind < PROF_LANE_KINDS; kind++)
            explore_lane(capture, tracks->pdata[i], kind);

    const GPtrArray *series = prof_capture_get_plots(capture);
    for (guint i = 0; i < MIN(series->len, MOST_VISITED); i++)
        explore_series(capture, series->pdata[i]);
}

static void explore_search(ProfCapture *capture)
{
    g_autoptr(ProfMatcher) matcher = prof_matcher_new(capture, "e", FALSE, 0, NULL);
    g_autoptr(ProfSearch) search = prof_search_new(capture, matcher);
    ProfMatch match = {0};
    ProfPick pick = {0};
    if (prof_search_update(search, NULL, NULL) && prof_search_step(search, &match, TRUE, NULL))
        prof_capture_pick_place(capture, &match.place, &pick);
    describe(capture, &pick);
}

/* Whatever the input had, what is written from it must be sound. */
static void explore_cut(ProfCapture *capture, ProfRange range)
{
    g_autofree char *path = g_strconcat(capture->path, ".cut", NULL);
    g_autoptr(ProfCapture) cut =
        prof_capture_cut(capture, (ProfExcerpt){.range = range}, path, NULL, NULL)
            ? prof_capture_open(path, NULL)
            : NULL;
    prof_file_remove(path);
    if (cut && prof_capture_load(cut, NULL, NULL))
        g_assert_cmpuint(cut->n_damages, ==, 0);
}

/* One for each input, since each reads all of it again. */
static void explore_a_question(ProfCapture *capture, guint64 choice)
{
    gint64 third_ns = (capture->end_ns - capture->begin_ns) / 3;
    ProfScope scope = {.range = choice % 2 ? PROF_ALL_TIME
                                           : (ProfRange){capture->begin_ns + third_ns,
                                                         capture->end_ns - third_ns}};
    int topic = (int)(choice / 2 % (PROF_TOPIC_EXPLANATION + 5));
    ProfGroupBy by = (ProfGroupBy)(choice % 3);
    if (topic <= PROF_TOPIC_EXPLANATION)
        explore_report(prof_report_ask(
            capture,
            &(ProfQuestion){topic, scope, prof_topic_can_group(topic, by) ? by : PROF_BY_SITE,
                            topic == PROF_KIND_BLOCK,
                            prof_topic_has_frame_figures(topic) && choice % 5 < 2,
                            .with_blanks = TRUE},
            NULL, NULL));
    else if (topic == PROF_TOPIC_EXPLANATION + 1)
        prof_site_details_free(
            prof_site_details_new(capture, PROF_DESCRIPTOR_FIRST_SITE, &scope, NULL, NULL));
    else if (topic == PROF_TOPIC_EXPLANATION + 2)
        explore_report(prof_report_changes((ProfCapture *[]){capture, capture},
                                           (const ProfScope *[]){&scope, &PROF_WHOLE_SCOPE}, 0,
                                           NULL, NULL));
    else if (topic == PROF_TOPIC_EXPLANATION + 3)
        explore_search(capture);
    else
        explore_cut(capture, scope.range);
}

void explore_capture(ProfCapture *capture)
{
    /* Damage is a warning. Only a failure to read the file is an error. */
    g_autoptr(GError) error = NULL;
    if (!prof_capture_load(capture, NULL, &error))
        g_error("%s", error->message);
    explore_index(capture);
    explore_a_question(capture, capture->size_bytes);
}
