/* The programs that `prof diff` is tried on: gated WORKLOAD PERCENT SPIKE.
 *
 * In each, the site "work" does PERCENT more, and with a SPIKE of 1, twenty times as much in one
 * call of fifty. The other sites never change. Several of them depend on the caches and the kernel,
 * as real ones do. */
#include <prof/prof.h>

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    CALLS = 2000
};

static long percent, has_spikes;
static volatile uint64_t sink;

static uint64_t scramble(uint64_t state, long rounds)
{
    while (rounds-- > 0) {
        state ^= state << 13;
        state ^= state >> 7;
        state ^= state << 17;
    }
    return state;
}

static uint64_t work(uint64_t seed, int call, long rounds)
{
    PROF_BLOCK("work");
    volatile uint64_t result = scramble(seed | 1, rounds * (100 + percent) / 100 *
                                                      (has_spikes && call % 50 == 7 ? 20 : 1));
    return result;
}

static int compare_keys(const void *a, const void *b)
{
    return (*(const uint64_t *)a > *(const uint64_t *)b) -
           (*(const uint64_t *)a < *(const uint64_t *)b);
}

static void sort_keys(uint64_t seed, size_t n)
{
    PROF_BLOCK("sort");
    static uint64_t keys[4096];
    for (size_t i = 0; i < n; i++)
        keys[i] = seed = scramble(seed | 1, 1);
    qsort(keys, n, sizeof *keys, compare_keys);
    sink += keys[0];
}

/* One thread that never sleeps, with calls of microseconds. */
static void serve_requests(void)
{
    static uint8_t table[4 << 20];
    memset(table, 3, sizeof table);
    for (int i = 0; i < CALLS; i++) {
        PROF_BLOCK("request");
        uint64_t state = work((uint64_t)i, i, 12000);
        sort_keys(state, 180);
        PROF_BEGIN("look up");
        for (int j = 0; j < 400; j++)
            sink += table[(state = scramble(state, 1)) % sizeof table];
        PROF_NEXT("allocate");
        void *volatile pieces[40];
        for (size_t j = 0; j < 40; j++)
            pieces[j] = malloc(24 + 32 * j);
        for (size_t j = 0; j < 40; j++)
            free(pieces[j]);
        PROF_NEXT("print");
        char line[80];
        for (int j = 0; j < 8; j++)
            sink += (uint64_t)snprintf(line, sizeof line, "%d %g", j, (double)state);
        PROF_NEXT("ask the kernel");
        for (int j = 0; j < 8; j++)
            sink += (uint64_t)getppid();
        PROF_END();
    }
}

/* Frames with longer calls, and a sleep in each. */
static void play_frames(void)
{
    for (int i = 0; i < CALLS; i++) {
        if (i % 8 == 0) {
            PROF_FRAME();
            PROF_BLOCK("present");
            usleep(500);
        }
        PROF_BLOCK("step");
        sort_keys(work((uint64_t)i, i, 40000), 800);
    }
}

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int n_taken;

static int take_job(void)
{
    PROF_BLOCK("take");
    pthread_mutex_lock(&lock);
    int job = n_taken++;
    sort_keys((uint64_t)job, 60);
    pthread_mutex_unlock(&lock);
    return job;
}

static void *do_jobs(void *data)
{
    PROF_THREAD("worker");
    for (int job; (job = take_job()) < 2 * CALLS;) {
        PROF_BLOCK("job");
        volatile uint64_t state = work((uint64_t)job, job, 10000);
        PROF_BLOCK("finish");
        state = scramble(state, 8000);
    }
    return data;
}

/* Three threads that share a lock. */
static void run_pool(void)
{
    pthread_t threads[3];
    for (int i = 0; i < 3; i++)
        if (pthread_create(&threads[i], NULL, do_jobs, NULL) != 0)
            abort();
    for (int i = 0; i < 3; i++)
        pthread_join(threads[i], NULL);
}

int main(int argc, char **argv)
{
    if (argc != 4)
        return 2;
    percent = strtol(argv[2], NULL, 10);
    has_spikes = strtol(argv[3], NULL, 10);
    if (strcmp(argv[1], "requests") == 0)
        serve_requests();
    else if (strcmp(argv[1], "frames") == 0)
        play_frames();
    else
        run_pool();
    return 0;
}
