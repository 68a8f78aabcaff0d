/* Scenarios for what the macros record. */
#include "subject.h"

#include <errno.h>
#include <setjmp.h>
#include <string.h>

static void helper(void)
{
    PROF_FUNCTION();
}

SCENARIO(macros)
{
    PROF_THREAD("main");
    PROF_BLOCK("outer");
    helper();
    PROF_BEGIN("load");
    helper();
    PROF_NEXT("parse");
    PROF_END();
    char name[] = "copied";
    PROF_BLOCK_NAMED(name);
    name[0] = 'X';
    helper();
}

SCENARIO(names)
{
    PROF_THREAD("main");
    static char longer[6001];
    for (int i = 0; i < 6000; i++)
        longer[i] = "日"[i % 3];
    const char *const names[] = {NULL, "", longer, "bad \xff"};
    for (int i = 0; i < 4; i++) {
        PROF_BLOCK_NAMED(names[i]);
    }
}

SCENARIO(awkward_sites)
{
    PROF_THREAD("поток \033[31m");
    PROF_BLOCK("=1+1");
    PROF_BLOCK("a, \"b\"");
    PROF_BLOCK("物理");
    PROF_BLOCK("\033[2J<b>\xff");
    spin(1500000);
}

static void name_every_block(int number)
{
    for (int i = 0; i < 30000; i++) {
        char name[700];
        int length = snprintf(name, sizeof name, "%d %d %*s", number, i, i % 600, "");
        CHECK(length > 0);
        PROF_BLOCK_NAMED(name);
        helper();
    }
}

SCENARIO(many_names)
{
    run_threads(3, name_every_block);
}

static void descend(int levels)
{
    PROF_FUNCTION();
    PROF_BEGIN("by hand");
    if (levels > 1)
        descend(levels - 1);
    PROF_END();
}

SCENARIO(too_deep)
{
    descend(1000);
    helper();
}

static jmp_buf escape;

static void jump_out(void)
{
    PROF_FUNCTION();
    longjmp(escape, 1);
}

static uint32_t handed_token;

static void end_what_another_began(int number)
{
    (void)number;
    PROF_THREAD("other");
    PROF_BLOCK("own");
    prof_scope_end(handed_token);
    LEAF("still inside");
}

static uint32_t begin_scope_named(const char *name)
{
    return prof_scope_begin(
        prof_site_new(PROF_KIND_BLOCK, name, PROF_TERMINATED, NULL, 0, NULL, 0, 1, 0));
}

SCENARIO(misplaced_ends)
{
    PROF_THREAD("main");
    uint32_t first = begin_scope_named("first"), second = begin_scope_named("second");
    prof_scope_end(first);
    {
        PROF_BLOCK("outer");
        PROF_BLOCK("inner");
        prof_scope_end(second);
        LEAF("still inside");
    }
    handed_token = begin_scope_named("handed");
    run_threads(1, end_what_another_began);
}

static void end_by_hand(int number)
{
    (void)number;
    PROF_THREAD("finisher");
    PROF_END();
}

SCENARIO(ending_on_another_thread)
{
    PROF_THREAD("starter");
    PROF_BEGIN("upload");
    run_threads(1, end_by_hand);
}

SCENARIO(unbalanced)
{
    PROF_THREAD("main");
    PROF_END();
    {
        PROF_BLOCK("scope");
        PROF_BEGIN("never ended");
    }
    {
        PROF_BLOCK("jumped into");
        if (!setjmp(escape))
            jump_out();
    }
    {
        PROF_BLOCK("no begin");
        PROF_END();
        helper();
    }
    helper();
}

static void wait_in_a_block(int number)
{
    (void)number;
    PROF_BLOCK("open at the pause");
    wait_for_test();
}

SCENARIO(block_across_a_pause)
{
    wait_for_test();
    run_threads(1, wait_in_a_block);
    wait_for_test();
}

static void hammer(int number)
{
    (void)number;
    for (int i = 0; i < 250000; i++) {
        errno = EDOM;
        PROF_BLOCK("parent");
        helper();
        CHECK(errno == EDOM);
    }
}

SCENARIO(hammer)
{
    run_threads(8, hammer);
}

static void be_named(int number)
{
    if (number == 0)
        name_this_thread("named early");
    if (number == 2)
        PROF_THREAD("first choice");
    helper();
    if (number > 0)
        name_this_thread("named late");
    if (number == 2)
        PROF_THREAD("a name longer than the system allows");
}

SCENARIO(thread_names)
{
    helper();
    run_threads(3, be_named);
}

static void live_briefly(int number)
{
    (void)number;
    helper();
}

SCENARIO(short_threads)
{
    for (int i = 0; i < 500; i++)
        run_threads(4, live_briefly);
}

/* Prints the clock just outside and just inside each end of a block. */
static void time_a_block(int number, int64_t ns)
{
    int64_t times[4] = {now_ns()};
    {
        PROF_BLOCK("timed");
        times[1] = now_ns();
        spin(ns);
        times[2] = now_ns();
    }
    times[3] = now_ns();
    printf("%d %lld %lld %lld %lld\n", number, (long long)times[0], (long long)times[1],
           (long long)times[2], (long long)times[3]);
}

static void work(int number)
{
    char name[16];
    (void)snprintf(name, sizeof name, "worker %d", number);
    PROF_THREAD(name);
    for (int i = 0; i < 10000 * (number + 1); i++) {
        PROF_BLOCK("job");
        PROF_BEGIN("read");
        helper();
        helper();
        PROF_NEXT("write");
        PROF_END();
    }
    time_a_block(number, (int64_t)20000000 * (number + 1));
}

SCENARIO(workload)
{
    wait_for_test();
    run_threads(4, work);
}

/* Longer than the 32 bits of ticks that a record holds, on a counter above 2 GHz. */
SCENARIO(long_block)
{
    PROF_THREAD("worker 0");
    time_a_block(0, 2200000000);
}

/* A frame of 100 blocks each time that the test says so. */
SCENARIO(steps)
{
    PROF_THREAD("main");
    while (wait_for_test()) {
        PROF_FRAME();
        for (int i = 0; i < 100; i++)
            helper();
        PROF_FRAME();
    }
}

/* The hitch is longer than any that a busy machine adds. GIVEN is a percentage
 * by which physics is slower. */
SCENARIO(frames_with_a_hitch)
{
    PROF_THREAD("main");
    for (int frame = 0; frame < 200; frame++) {
        PROF_FRAME();
        PROF_BLOCK("tick");
        {
            PROF_BLOCK("physics", PROF_GROUP("simulation"));
            spin(200000 + 2000 * given_number());
        }
        PROF_BLOCK("paint");
        if (frame == 120) {
            PROF_BLOCK("load texture");
            spin(1000000000);
        }
    }
    PROF_FRAME();
}

/* Of 300 frames, "detail" is on in the last 20. Frame 290 has 50 calls of it, and the others one.
 */
SCENARIO(switched_on_late)
{
    prof_set_status("detail", PROF_OFF);
    for (int frame = 1; frame <= 300; frame++) {
        if (frame == 281)
            prof_set_status("detail", PROF_ON);
        PROF_FRAME();
        for (int call = 0; call < (frame == 290 ? 50 : 1); call++) {
            PROF_BLOCK("detail");
            spin(200000);
        }
    }
    PROF_FRAME();
}

SCENARIO(frames_for_ever)
{
    PROF_THREAD("main");
    for (;;) {
        PROF_FRAME();
        PROF_BLOCK("tick");
        {
            PROF_BLOCK("physics", PROF_GROUP("simulation"));
            spin(300000);
        }
        PROF_BLOCK("paint");
        nanosleep(&(struct timespec){.tv_nsec = 2000000}, NULL);
    }
}

static inline __attribute__((always_inline)) void inlined_step(void)
{
    spin(1000000);
}

SCENARIO(inlined_for_ever)
{
    for (;;) {
        PROF_BLOCK("step");
        inlined_step();
        nanosleep(&(struct timespec){.tv_nsec = 2000000}, NULL);
    }
}

/* For 80 ms of its own time on a CPU. */
SCENARIO(spinning)
{
    for (struct timespec used = {0}; used.tv_sec == 0 && used.tv_nsec < 80000000;
         clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used)) {
        PROF_BLOCK("spin");
        spin(20000);
    }
}
