/* Moves records from the threads' chunks into the journal, on whichever thread calls. */
#pragma once

#include "record/sources.h"

/* Returns 0 or -ENOMEM. */
int prof_drain_open(void);

/* Drains all that every thread had published when it was called. With `thorough`, it also asks
 * the system for the names of all unnamed threads, not only of those that were busy. */
void prof_drain_all(bool thorough);

/* Drains one packet's worth of the calling thread, which has run out of chunks. */
void prof_drain_self(struct prof_source *source);

/* For a reader that joins late: records every counter's total and every open span again, and has
 * the next sweep write a run for every source, so that idle ones show what they have open. */
void prof_drain_repeat(void);

/* As one begins or ceases to follow the journal. */
void prof_drain_count_viewers(int change);
bool prof_drain_has_viewers(void);

/* The time up to which every thread has been drained. */
int64_t prof_drain_horizon_ns(void);

/* While the mapping moves: nobody drains. */
void prof_drain_lock(void);
void prof_drain_unlock(void);

void prof_drain_forget(void);
