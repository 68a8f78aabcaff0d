/* The clocks: a cheap counter for records, and the system's clocks to give it meaning. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Whether ticks come from the CPU's counter. If not, they are monotonic nanoseconds. */
extern bool prof_ticks_from_cpu;

/* Sets prof_ticks_from_cpu. Call it before anything is recorded. */
void prof_ticks_choose(void);

int64_t prof_monotonic_ns(void);
int64_t prof_wall_time_ns(void);

static inline uint64_t prof_ticks(void)
{
#ifdef __x86_64__
    if (__builtin_expect(prof_ticks_from_cpu, 1))
        return __builtin_ia32_rdtsc();
#endif
    return (uint64_t)prof_monotonic_ns();
}

/* The same, but not read ahead of the instructions before it. */
static inline uint64_t prof_ticks_in_order(void)
{
#ifdef __x86_64__
    __builtin_ia32_lfence();
#endif
    return prof_ticks();
}
