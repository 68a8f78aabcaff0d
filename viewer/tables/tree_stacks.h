/* Takes a top-down tree on below its blocks, into the functions that were sampled in them. */
#pragma once

#include "reader/query/observations.h"
#include "tables/tree.h"

/* The owner of an observation: its innermost block's branch, and whether the question's names have
 * matched by then. One that is in no block has none. */
static inline gconstpointer prof_branch_as_owner(const ProfBranch *branch, gboolean is_matched)
{
    return (const char *)branch + (is_matched != FALSE);
}

/* The owner of one that is out of scope. */
#define PROF_NO_BRANCH ((gconstpointer)2)

/* Gives the root for what a thread has outside any block, or NULL. */
typedef ProfBranch *ProfRootFunc(guint32 thread, gpointer data);

/* The blocks have their self times, and nothing has been added up yet. */
void prof_tree_add_stacks(ProfReport *report, GHashTable *branches, const ProfScope *scope,
                          const ProfObservations *observations, ProfRootFunc *find_root,
                          gpointer data);
