/* The explanation of a frame, by site: the self time of each site in it, against the same in a
 * typical frame.
 *
 * A site's typical time is its median over the frames that query/typical.h chooses.
 * Only what took longer than that has a row, and the rows come in the order in which to read them.
 */
#pragma once

#include "tables/report.h"
#include "tables/why/ledger.h"

extern const char *const prof_part_titles[PROF_PARTS];

typedef struct {
    ProfRow row; /* the frames' thread's time outside any block has no site */
    ProfPart part;
    const char *part_key, *caller; /* the second is that of the largest piece, or "" */
    ProfSum excess_ns, self_ns, typical_ns, preempted_ns;
    gint64 calls, typical_calls;
    ProfPlace place; /* of the largest piece */
} ProfExcess;
