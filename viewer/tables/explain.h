/* Why a frame was slow: the self time of each site in it, against the same in a typical frame.
 *
 * A site's typical time is its median over the frames that query/typical.h chooses.
 * Only what took longer than that has a row, and the rows come in the order in which to read them.
 */
#pragma once

#include "reader/query/typical.h"
#include "tables/report.h"

/* A site's self time is split, since a thread that waits for another is seldom the cause. */
typedef enum {
    PROF_PART_RUNNING, /* on any thread; with time of which it is not known */
    PROF_PART_GPU,
    PROF_PART_OFF_CPU, /* on the thread that has the frames */
    PROF_PART_PROFILER,
    PROF_PART_BYSTANDING, /* running on other threads, and only longer because the frame was */
    PROF_PART_OFF_CPU_ELSEWHERE,
    PROF_PARTS,
} ProfPart;

extern const char *const prof_part_titles[PROF_PARTS];

typedef struct {
    ProfRow row; /* the frames' thread's time outside any block has no site */
    ProfPart part;
    const char *part_key, *caller; /* the second is that of the largest piece, or "" */
    ProfSum excess_ns, self_ns, typical_ns, preempted_ns;
    gint64 calls, typical_calls;
    ProfPlace place; /* of the largest piece */
} ProfCause;
