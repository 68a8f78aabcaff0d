/* The program's clock pairs, with no calibration beforehand: a new one is read whenever ticks
 * newer than the last must be converted. All threads share them, so their times agree. */
#pragma once

#include "format/clock.h"

/* The first chooses the clock, and the second needs the mapping. Each reads a pair, so that the
 * rate is known however soon the program dies. */
void prof_timebase_choose(void);
void prof_timebase_open(void);

/* The line that covers `ticks`, which are in the past. Takes a lock. */
struct prof_clock_line prof_timebase_find(uint64_t ticks, void *unused);

/* The present, on the same lines as the records. */
int64_t prof_timebase_now_ns(void);

/* While the mapping moves. */
void prof_timebase_lock(void);
void prof_timebase_unlock(void);

void prof_timebase_forget(void);
