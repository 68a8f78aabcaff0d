/* Upkeep: keeps this program's mapping where a reader will find it, and the remains of dead
 * programs within their caps. */
#pragma once

/* For the collector's thread, at each turn: moves the mapping if it has gone astray. */
void prof_upkeep_check_mapping(void);

/* Once the mapping is open, and not in a signal handler. What would take long is left to a worker.
 */
void prof_upkeep_prune(void);

/* Workers that leave by _exit() would each wait for the disk, so their parent prunes for them. The
 * second is for the collector's thread, at each turn. */
void prof_upkeep_note_fork(void);
void prof_upkeep_check_children(void);

/* At exit. */
void prof_upkeep_stop(void);

/* In a forked child. */
void prof_upkeep_forget(void);
