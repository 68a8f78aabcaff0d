/* What one block costs the thread that records it. */
#include "bench.h"

#include "os/clock.h"

#include <prof/prof.h>

#include <stdio.h>

enum {
    ROUNDS = 21,
    STEPS = 500000,
};

#define LOOP(name, body)                             \
    static __attribute__((noinline)) void name(void) \
    {                                                \
        for (int i = 0; i < STEPS; i++) {            \
            body;                                    \
            __asm__ volatile("" ::: "memory");       \
        }                                            \
    }

static inline void read_counter(void)
{
#ifdef __x86_64__
    uint64_t ticks = __builtin_ia32_rdtsc();
#else
    uint64_t ticks = prof_ticks();
#endif
    __asm__ volatile("" ::"r"(ticks));
}

LOOP(two_reads, read_counter(); read_counter())
LOOP(block, PROF_BLOCK("block"))
LOOP(begin_and_end, PROF_BEGIN("pair"); PROF_END())
LOOP(next, PROF_NEXT("step"))
LOOP(named_block, PROF_BLOCK_NAMED("a name of 24 characters."))

LOOP(event, PROF_EVENT("event"))
LOOP(value, PROF_VALUE("value", i))
LOOP(counter, PROF_COUNTER_ADD("counter", 1))

static struct prof_site *made_site;
LOOP(made_block, prof_scope_end(prof_scope_begin(made_site)))

static void next_steps(void)
{
    PROF_BEGIN("first");
    next();
    PROF_END();
}

static double time_step_ns(void (*loop)(void))
{
    int64_t before_ns = read_ns(CLOCK_THREAD_CPUTIME_ID);
    loop();
    return (double)(read_ns(CLOCK_THREAD_CPUTIME_ID) - before_ns) / STEPS;
}

/* Each round times the loop next to the one that it is measured by, so both meet the same machine.
 */
static void compare(const char *what, void (*loop)(void), void (*measure)(void), double target)
{
    double ratios[ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
        double measure_ns = time_step_ns(measure);
        ratios[round] = time_step_ns(loop) / measure_ns;
        prof_clear();
    }
    report(what, median(ratios, ROUNDS), measure == block ? "x block" : "x reads", target);
}

static void report_ns(const char *what, void (*loop)(void), double target)
{
    double times_ns[ROUNDS];
    for (int round = 0; round < ROUNDS; round++)
        times_ns[round] = time_step_ns(loop);
    report(what, median(times_ns, ROUNDS), "ns", target);
}

int main(void)
{
    report_ns("two bare counter reads", two_reads, 0);
    report_ns("block with recording off, with its loop", block, 1);
    if (prof_start() != 0) {
        (void)fputs("cannot start recording\n", stderr);
        return 1;
    }
    made_site = prof_site_new(PROF_KIND_BLOCK, "made", 4, "", 0, "", 0, 0, 0);
    compare("recorded block", block, two_reads, 1.25);
    compare("PROF_BEGIN and PROF_END", begin_and_end, two_reads, 0);
    compare("PROF_NEXT", next_steps, block, 0);
    compare("PROF_BLOCK_NAMED, 24 bytes", named_block, block, 0);
    compare("block of a site made at run time", made_block, block, 0);
    compare("event", event, block, 1);
    compare("scalar value", value, block, 1);
    compare("counter update, uncontended", counter, block, 1);
    return verdict();
}
