/* What the programs that are sampled share. */
#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

/* A function that keeps its own name and its own frame. */
#define APART __attribute__((noinline, used)) static
#define NO_TAIL_CALL() __asm__ volatile("")

#define MUST(condition)                                                   \
    do {                                                                  \
        if (!(condition)) {                                               \
            (void)fprintf(stderr, "line %d: %s\n", __LINE__, #condition); \
            exit(1);                                                      \
        }                                                                 \
    } while (0)

static inline double read_ms(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

/* Uses that much CPU time, however busy the machine is. As a macro, it leaves no inlined call. */
#define compute_for(duration_ms)                                             \
    for (double until_ms = read_ms(CLOCK_THREAD_CPUTIME_ID) + (duration_ms); \
         read_ms(CLOCK_THREAD_CPUTIME_ID) < until_ms;)                       \
        for (unsigned long i = 0, sum = 1; i < 100000; i++)                  \
    __asm__ volatile("" : "=r"(sum) : "0"(sum * 3 + i))
