/* The rows of call trees.
 *
 * A tree divides time, so a block that crosses an edge of the range or of the capture adds the part
 * that is inside, though not to the count. Top-down, the roots are threads, and those whose names
 * differ only in their numbers are one. Bottom-up, the roots are sites and their children callers.
 * Below a block come the functions that were sampled in it.
 */
#pragma once

#include "reader/model/stack.h"
#include "tables/frame_totals.h"
#include "tables/report.h"

/* A thread, its blocks, and a stack with a mark at each end. */
enum {
    PROF_TREE_MOST_DEPTH = 1 + PROF_RUN_MAX_DEPTH + PROF_MOST_CALLS + 2
};

typedef struct {
    ProfRow row; /* a thread has no site */
    gint64 depth, count;
    ProfSum total_ns, self_ns;
    ProfSum once_ns;   /* the total, with recursion counted once */
    ProfSum framed_ns; /* the part of that between the first frame and the last */
    ProfSum thread_ns; /* for which the threads that it ran on lived */
    double parent_share, frame_share, thread_share;
    ProfPerFrame per_frame;
    gboolean is_sampled; /* it is a function, whose time is part of its block's self time */
    gint64 n_samples;

    /* Only while the report is being made. */
    ProfSum observed_ns; /* of a block: what its own samples and waits stand for */
    gboolean is_overflow;
    guint n_active;
    const ProfRow *last_thread;
} ProfBranch;

/* The child for a site, which is added if there is none. `branches` starts as prof_branches_new().
 */
GHashTable *prof_branches_new(void);
ProfBranch *prof_branches_find(GHashTable *branches, ProfReport *report, ProfBranch *parent,
                               guint32 site);

/* As a ProfObservationQuery has it. */
guint prof_stacks_get_observed(ProfStacks stacks);

/* Fills an empty report from a finished top-down one. */
void prof_tree_turn_over(ProfReport *report, ProfReport *top_down);
