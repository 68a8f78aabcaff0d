/* The ids of blocks. Each run has a stretch of them. A block has its id from the run in which it
 * begins: by its place among those that the run finishes or, if it is still open at the run's end,
 * by its depth, behind those. So the index needs only an entry for each run that changes what is
 * open on its track. The caller holds the capture's lock. */
#pragma once

#include "format/run_reader.h"

#include <glib.h>

/* How many ids a run has, which is known without decoding it. */
static inline guint32 prof_run_count_ids(const struct prof_run *run)
{
    return prof_run_count_records(run) +
           (guint32)MIN(prof_bytes_left(&run->columns[PROF_COLUMN_OPEN]), PROF_RUN_MAX_DEPTH);
}

typedef struct {
    guint32 packet;
    guint32 id_offset; /* from the packet's first id to that of an open block at depth 0 */
    guint32 below;     /* the entry, from 1, that opened the deepest block which this one keeps */
    /* Of the blocks that the run before left open, how many this one began with, and how many it
     * still has at its end. And how many it leaves open in all. */
    guint16 n_carried, n_kept, n_open;
} ProfStackChange;

/* Adds a run to its track's list, which starts as NULL, if it changes anything. Fills in `below`.
 */
void prof_stack_changes_add(GArray **changes, ProfStackChange change);

/* How many of the entries are of packets before that one. */
guint prof_stack_changes_count_before(const GArray *changes, guint packet);

/* The packet in which a block stops being open, if it is so at that depth after the run in
 * `packet`. G_MAXUINT if there is none. */
guint prof_stack_changes_find_closing(const GArray *changes, guint packet, guint depth);
