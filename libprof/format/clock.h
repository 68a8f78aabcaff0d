/* Turns ticks into monotonic nanoseconds. Times between two (ticks, nanoseconds) pairs lie on the
 * line that joins them, so no time is ever revised.
 *
 * While a machine is suspended, the system's clock stops, and the counter goes on or starts again.
 * No line joins the pairs on the two sides of such a jump. Each side is carried on at the rate that
 * the counter had before. */
#pragma once

#include <stdint.h>

/* Records wait far less time than it takes to read this many pairs. */
enum {
    PROF_KEPT_PAIRS = 1024
};

struct prof_clock_pair {
    uint64_t ticks;
    int64_t ns;
};

struct prof_clock_pairs {
    struct prof_clock_pair origin; /* the first since the last jump */
    uint64_t count;
    struct prof_clock_pair latest[PROF_KEPT_PAIRS];
};

/* All zeros covers no ticks. */
struct prof_clock_line {
    uint64_t from_ticks, span_ticks;
    int64_t from_ns;
    double ns_per_tick;
};

/* Reads the CPU's counter and the system's clock at nearly the same moment. */
struct prof_clock_pair prof_clock_read_pair(void);

void prof_clock_add(struct prof_clock_pairs *pairs, struct prof_clock_pair pair);
struct prof_clock_pair prof_clock_newest(const struct prof_clock_pairs *pairs);

/* For the ticks after a death: carries the newest pair far on, at the stated rate or, if that is 0,
 * at the one that the pairs show. There is at least one. */
void prof_clock_extend(struct prof_clock_pairs *pairs, uint64_t ticks_per_second);

/* There is at least one pair. Ticks outside them all get the nearest pair's time. */
struct prof_clock_line prof_clock_find(const struct prof_clock_pairs *pairs, uint64_t ticks);

/* For ticks that are nanoseconds already. */
struct prof_clock_line prof_clock_identity(uint64_t ticks);

static inline int64_t prof_clock_ns(const struct prof_clock_line *line, uint64_t ticks)
{
    return line->from_ns +
           (int64_t)((double)(int64_t)(ticks - line->from_ticks) * line->ns_per_tick + 0.5);
}
