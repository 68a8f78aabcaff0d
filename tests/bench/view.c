/* Opening, drawing and asking about large captures. The argument is the size of the largest, in
 * millions of blocks. */
#include "trial.h"

#include "reader/query/search.h"
#include "reader/write/splice.h"
#include "tables/list.h"

enum {
    ROUNDS = 5,
    THREADS = 16,
    ASKED_BLOCKS = 100000000,
};

/* Two cores cannot keep 16 threads busy, so one thread is recorded and merged with itself. */
static void make_busy_threads(const char *path, void *unused G_GNUC_UNUSED)
{
    const char *paths[THREADS + 1] = {0};
    for (int i = 0; i < THREADS; i++)
        paths[i] = "one.prof";
    g_autoptr(GError) error = NULL;
    if (!prof_save_with(path, prof_fill_with_merge, &(ProfMerge){paths, TRUE}, NULL, &error))
        g_error("%s", error->message);
}

typedef struct {
    double n_blocks, seconds, first_picture_seconds, megabytes, draw_ms, sharp_ms;
} Visit;

typedef struct {
    ProfCapture *capture;
    int64_t began_ns;
    double *seconds;
} FirstPicture;

static void draw_first_picture(double fraction G_GNUC_UNUSED, gpointer data)
{
    const FirstPicture *first = data;
    if (*first->seconds > 0 || prof_capture_get_figures(first->capture).n_blocks == 0)
        return;
    g_autoptr(Screen) screen = screen_new(first->capture);
    prof_view_fit_all(&screen->view, first->capture);
    screen_draw(screen);
    *first->seconds = seconds_since(first->began_ns);
}

static ProfCapture *open_timed(const char *path, Visit *visit)
{
    int64_t began_ns = read_ns(CLOCK_MONOTONIC);
    FirstPicture first = {prof_capture_open(path, NULL), began_ns, &visit->first_picture_seconds};
    if (!first.capture ||
        !prof_capture_load(first.capture,
                           &(ProfProgress){.report = draw_first_picture, .data = &first}, NULL))
        g_error("cannot open %s", path);
    draw_first_picture(1, &first);
    visit->seconds = seconds_since(began_ns);
    visit->n_blocks = (double)prof_capture_get_figures(first.capture).n_blocks;
    return first.capture;
}

static void glance(const char *path, void *visit)
{
    prof_capture_unref(open_timed(path, visit));
}

static void explore(const char *path, void *result)
{
    Visit *visit = result;
    g_autoptr(ProfCapture) capture = open_timed(path, visit);
    g_autoptr(Screen) screen = screen_new(capture);
    g_autoptr(GArray) draws_ms = g_array_new(FALSE, FALSE, sizeof(double));
    g_autoptr(GArray) views_ms = g_array_new(FALSE, FALSE, sizeof(double));
    for (int round = 0; round < ROUNDS; round++)
        screen_tour(screen, (round + 0.5) / ROUNDS, draws_ms, views_ms);
    visit->draw_ms = percentile((double *)draws_ms->data, draws_ms->len, 99);
    visit->sharp_ms = percentile((double *)views_ms->data, views_ms->len, 99);
    visit->megabytes = peak_megabytes();
}

#define MEDIAN_OF(visits, field) \
    median((double[]){(visits)[0].field, (visits)[1].field, (visits)[2].field}, 3)

/* The whole of a `prof query`, the median of three, once the capture's index has been kept. */
static double time_query(const char *path, const char *sql)
{
    double seconds[3];
    for (int round = 0; round < 3; round++) {
        int64_t before_ns = read_ns(CLOCK_MONOTONIC);
        int status;
        if (!g_spawn_sync(NULL, (char *[]){"prof", "query", (char *)path, (char *)sql, NULL}, NULL,
                          G_SPAWN_SEARCH_PATH | G_SPAWN_STDOUT_TO_DEV_NULL, NULL, NULL, NULL, NULL,
                          &status, NULL) ||
            status != 0)
            g_error("the query has failed");
        seconds[round] = seconds_since(before_ns);
    }
    return median(seconds, 3);
}

static void report_threads(long n_millions)
{
    Visit first[3], again[3];
    run_workload("reference", n_millions * 1000000 / THREADS, "one.prof");
    run_apart(make_busy_threads, "busy.prof", first, sizeof *first);
    for (int round = 0; round < 3; round++) {
        forget_indexes();
        run_apart(explore, "busy.prof", &first[round], sizeof *first);
        run_apart(glance, "busy.prof", &again[round], sizeof *again);
    }
    g_autofree char *what =
        g_strdup_printf("%ld million blocks on 16 busy threads: blocks missing", n_millions);
    report_none(what, (double)n_millions * 1e6 - again->n_blocks);
    if (n_millions > 1)
        report_at_least("  first open, with statistics",
                        first->n_blocks / MEDIAN_OF(first, seconds) / 1e6, "M/s", 50);
    report("  first picture", MEDIAN_OF(first, first_picture_seconds), "s", 0.3);
    report("  reopen, with a picture", MEDIAN_OF(again, seconds), "s", 0.5);
    report("  memory to open it and draw it at every zoom", MEDIAN_OF(first, megabytes), "MB", 512);
    report("  drawing 1920 x 1080 at every zoom, p99", MEDIAN_OF(first, draw_ms), "ms", 8);
    report("  drawing a new view until it is sharp, p99", MEDIAN_OF(first, sharp_ms), "ms", 0);
    /* Its frames are the first thread's top-level blocks, which are far smaller than a game's. With
     * the next 0.1 ms of all threads, one has some 20,000 blocks. */
    g_autofree char *sql = g_strdup_printf(
        "SELECT b.name, count(*), sum(self_ns) FROM frames f JOIN blocks b "
        "ON b.time_ns < f.end_ns + 100000 AND b.end_ns > f.time_ns WHERE number = %ld GROUP BY 1",
        n_millions * 1000000 / THREADS / 20);
    report("  prof query, of a frame and the next 0.1 ms", time_query("busy.prof", sql), "s", 0.2);
}

typedef struct {
    double range, thread_range, search;
} Answers;

static double time_range(ProfCapture *capture, ProfScope scope)
{
    int64_t before_ns = read_ns(CLOCK_MONOTONIC);
    prof_report_unref(
        prof_report_ask(capture, &(ProfQuestion){&prof_table_blocks, .scope = scope}, NULL, NULL));
    return seconds_since(before_ns);
}

static void ask(const char *path, void *result)
{
    Answers *answers = result;
    g_autoptr(ProfCapture) capture = load(path);
    gint64 duration_ns = prof_capture_get_end_ns(capture) - prof_capture_get_begin_ns(capture);
    for (int i = 0; i < 20; i++) {
        ProfRange range = {prof_capture_get_begin_ns(capture) + 1 + duration_ns * i / 97,
                           prof_capture_get_end_ns(capture) - 1 - duration_ns * i / 31};
        double seconds = time_range(capture, (ProfScope){.range = range});
        answers->range = MAX(answers->range, seconds);
    }
    g_autoptr(GHashTable) tracks = g_hash_table_new(NULL, NULL);
    g_hash_table_add(
        tracks, GUINT_TO_POINTER(((ProfTrack *)prof_capture_get_tracks(capture)->pdata[0])->id));
    answers->thread_range = time_range(capture, (ProfScope){{prof_capture_get_begin_ns(capture) + 1,
                                                             prof_capture_get_end_ns(capture) - 1},
                                                            .tracks = tracks});

    int64_t before_ns = read_ns(CLOCK_MONOTONIC);
    g_autoptr(ProfMatcher) matcher = prof_matcher_new(capture, "site_7", FALSE, 0, NULL);
    g_autoptr(ProfSearch) search = prof_search_new(capture, matcher);
    if (!prof_search_update(search, NULL, NULL) ||
        prof_search_count(search) < prof_capture_get_figures(capture).n_blocks / 17)
        g_error("the search has failed");
    answers->search = seconds_since(before_ns);
}

static void report_questions(void)
{
    run_workload("reference", ASKED_BLOCKS, "one.prof");
    double rates[ROUNDS], ranges[ROUNDS], thread_ranges[ROUNDS], searches[ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
        Visit visit;
        Answers answers;
        forget_indexes();
        run_apart(glance, "one.prof", &visit, sizeof visit);
        run_apart(ask, "one.prof", &answers, sizeof answers);
        rates[round] = visit.n_blocks / visit.seconds / 1e6;
        ranges[round] = answers.range;
        thread_ranges[round] = answers.thread_range;
        searches[round] = answers.search;
    }
    report_at_least("100 million blocks: first open, with statistics", median(rates, ROUNDS), "M/s",
                    50);
    report("  statistics of a range, the slowest of 20", median(ranges, ROUNDS), "s", 1);
    report("  of nearly all of it, for a chosen thread", median(thread_ranges, ROUNDS), "s", 1);
    report("  search for a site that has a sixteenth of the blocks", median(searches, ROUNDS), "s",
           1);
    report_at_least("  prof query, of every row",
                    ASKED_BLOCKS /
                        time_query("one.prof", "SELECT sum(self_ns), max(name) FROM blocks") / 1e6,
                    "M/s", 5);
}

int main(int argc, char **argv)
{
    report_questions();
    report_threads(1);
    report_threads((long)g_ascii_strtoll(argv[argc - 1], NULL, 10));
    return verdict();
}
