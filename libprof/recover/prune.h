/* Keeps the remains in a directory within their caps, at the least cost to their owners:
 *
 *  1. Records that belong to an output file are written there, which loses nothing.
 *  2. Then go those of programs that are known to have ended normally.
 *  3. Then goes the oldest from the largest crowd: the remains with the most others of the same
 * name, command line and family. So one program's workers cannot push out another's crash.
 *
 * Whatever goes unread is counted, as removals.h says. */
#pragma once

#include "recover/recovery.h"

enum {
    PROF_REMAINS_MOST_FILES = 64,
    /* Past the first, the newest of each command stays. Past the second, only the newest of all. */
    PROF_REMAINS_MOST_BYTES = 256 << 20,
    PROF_REMAINS_UTMOST_BYTES = 1 << 30,
};

enum prof_prune_effort {
    PROF_PRUNE_QUICKLY, /* it writes a few small files at most */
    PROF_PRUNE_FULLY,
};

/* How many times its caps the directory holds. This is quick. */
double prof_remains_measure(const char *directory);

/* False if it has left work that would take longer. */
bool prof_remains_prune(const char *directory, enum prof_prune_effort effort,
                        const struct prof_patience *patience);

/* Removes segments in the cache directory whose mapping has gone, as it has after a restart. */
void prof_segments_prune(void);
