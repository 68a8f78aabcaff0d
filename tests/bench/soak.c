/* Records for ten minutes, with threads that come and go, to PROF_OUTPUT or else to PROF_RING. */
#include "bench.h"

#include "reader/open/open.h"

#include <prof/prof.h>

enum {
    SECONDS = 600,
    /* By then a ring of ten seconds has been round many times. */
    SETTLED_SECONDS = 60,
    THREADS = 3,
    JOBS = 500,
};

static gpointer work(gpointer data)
{
    PROF_THREAD("worker");
    for (int job = 0; job < JOBS; job++) {
        PROF_BLOCK_FORMAT("job %d", job);
        PROF_VALUE("number", job);
        PROF_BLOCK("step");
    }
    return data;
}

/* Returns how many blocks it has recorded. */
static guint64 run_for(int seconds)
{
    guint64 n_blocks = 0;
    for (int64_t until_ns = read_ns(CLOCK_MONOTONIC) + seconds * (int64_t)1000000000;
         read_ns(CLOCK_MONOTONIC) < until_ns; n_blocks += 1 + THREADS * JOBS * 2) {
        PROF_FRAME();
        PROF_BLOCK("tick");
        GThread *threads[THREADS];
        for (int i = 0; i < THREADS; i++)
            threads[i] = g_thread_new(NULL, work, NULL);
        for (int i = 0; i < THREADS; i++)
            g_thread_join(threads[i]);
        g_usleep(16000);
    }
    return n_blocks;
}

int main(void)
{
    const char *path = g_getenv("PROF_OUTPUT");
    guint64 n_blocks = run_for(SETTLED_SECONDS);
    double settled = peak_megabytes();
    n_blocks += run_for(SECONDS - SETTLED_SECONDS);
    report(path ? "ten minutes to a file: growth after the first"
                : "ten minutes in a ring: growth after the first",
           peak_megabytes() - settled, "MB", 2);
    if (!path)
        return verdict();

    int error = prof_stop();
    g_autoptr(ProfCapture) capture = prof_capture_open(path, NULL);
    if (error || !capture || !prof_capture_load(capture, NULL, NULL))
        return 1;
    report("  blocks recorded", (double)n_blocks / 1e6, "million", 0);
    report_none("  blocks missing from the file",
                (double)n_blocks - (double)prof_capture_get_figures(capture).n_blocks);
    return verdict() || n_blocks != prof_capture_get_figures(capture).n_blocks;
}
