/* Turns ticks into monotonic nanoseconds, with no calibration beforehand.
 *
 * Whenever ticks newer than the last (ticks, nanoseconds) pair must be converted, a new pair is
 * read, and times between two pairs lie on the line that joins them. All threads share those
 * lines, so their times agree, and no time is ever revised. */
#pragma once

#include <stdint.h>

/* One line. All zeros covers no ticks. */
struct prof_timebase {
    uint64_t from_ticks, span_ticks;
    int64_t from_ns;
    double ns_per_tick;
};

/* Chooses the clock and reads the first pair. */
void prof_timebase_open(void);

/* The line that covers `ticks`, which are in the past. Takes a lock. */
struct prof_timebase prof_timebase_find(uint64_t ticks);

/* Converts with the caller's line, which is replaced if it does not cover the ticks. */
static inline int64_t prof_timebase_ns(struct prof_timebase *line, uint64_t ticks)
{
    if (__builtin_expect(ticks - line->from_ticks >= line->span_ticks, 0))
        *line = prof_timebase_find(ticks);
    return line->from_ns +
           (int64_t)((double)(int64_t)(ticks - line->from_ticks) * line->ns_per_tick + 0.5);
}

/* The present, on the same lines as the records. */
int64_t prof_timebase_now_ns(void);

void prof_timebase_forget(void);
