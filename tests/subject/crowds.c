/* Scenarios with very many threads, blocks or calls. */
#include "subject.h"

#include <string.h>

/* A sanitizer's own memory for each thread would hide ours, and so would an emulator's. */
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define CHECK_GROWTH(before_kib, most_kib) (void)(before_kib)
#else
#define CHECK_GROWTH(before_kib, most_kib) \
    CHECK(getenv("EMULATED") || resident_kib() - (before_kib) < (most_kib))
#endif

static void do_a_job(int number)
{
    (void)number;
    PROF_THREAD("worker");
    PROF_BLOCK("job");
    LEAF("step");
}

SCENARIO(passing_threads)
{
    long n = given_number(), before_kib = 0;
    for (long i = 0; i < n; i += 10) {
        if (i == 1000)
            before_kib = resident_kib();
        run_threads(10, do_a_job);
    }
    CHECK_GROWTH(before_kib, getenv("PROF_OUTPUT") ? 16384 : 512);
}

static pthread_barrier_t together;

static void stay(int number)
{
    for (int turn = 0; turn < 2; turn++) {
        if (turn == 1)
            do_a_job(number);
        pthread_barrier_wait(&together);
        static long before_kib;
        if (number == 0 && turn == 0)
            before_kib = resident_kib();
        if (number == 0 && turn == 1)
            CHECK_GROWTH(before_kib, given_number() * 20);
        pthread_barrier_wait(&together);
    }
}

SCENARIO(live_threads)
{
    LEAF("first");
    pthread_barrier_init(&together, NULL, (unsigned)given_number());
    run_threads((int)given_number(), stay);
}

SCENARIO(deep)
{
    PROF_THREAD("main");
    for (int i = 0; i < 100000; i++)
        PROF_BEGIN("level");
    for (int i = 0; i < 100000; i++)
        PROF_END();
    PROF_BLOCK("later");
    LEAF("child");
}

static void control_everything(int number)
{
    for (int round = 0; round < 10; round++) {
        PROF_BLOCK("outer");
        CHECK(prof_start() == 0);
        for (int i = 0; i < 2000; i++) {
            PROF_BLOCK("middle");
            PROF_BLOCK_NAMED("inner");
        }
        CHECK(prof_set_status("middle", (round + number) % 3 ? PROF_ON : PROF_OFF) == 0);
        char path[32];
        (void)snprintf(path, sizeof path, "%d.prof", number * 10 + round);
        CHECK(prof_save(path) == 0);
        CHECK(((round + number) % 4 ? prof_stop() : prof_clear()) == 0);
    }
}

SCENARIO(everyone_controls)
{
    run_threads(4, control_everything);
}

/* Each letter of the input is one call. Blocks are named, and files numbered, by their place. */
SCENARIO(obeying)
{
    PROF_THREAD("main");
    for (int place = 0, letter; (letter = getchar()) != EOF; place++) {
        if (letter == '(')
            PROF_BEGIN_NAMED(prof_format("%d", place));
        if (letter == ')')
            PROF_END();
        char path[32];
        (void)snprintf(path, sizeof path, "%d.prof", place);
        CHECK((letter == '+'   ? prof_start()
               : letter == '-' ? prof_stop()
               : letter == 's' ? prof_save(path)
                               : 0) == 0);
    }
}

/* Each burst is more than a socket's buffers hold. */
SCENARIO(bursts)
{
    struct prof_site *site = prof_site_new(PROF_KIND_BLOCK, "probe", 5, NULL, 0, NULL, 0, 0, 0);
    while (wait_for_test()) {
        if (!prof_site_is_recording(site))
            puts("not recording");
        for (unsigned i = 0; i < 2000000; i++) {
            PROF_BLOCK_FORMAT("%x", i * i * 2654435761U);
        }
    }
}

static void stay_for_a_block(int number)
{
    (void)number;
    PROF_BLOCK("job");
    pthread_barrier_wait(&together);
}

/* Each step is 100 threads at once, with a block each. */
SCENARIO(new_threads_at_each_step)
{
    pthread_barrier_init(&together, NULL, 100);
    while (wait_for_test())
        run_threads(100, stay_for_a_block);
}
