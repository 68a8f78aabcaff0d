/* Upkeep: keeps this program's mapping where a reader will find it, and the remains of dead
 * programs within their caps. */
#pragma once

/* For the collector's thread, at each turn: moves the mapping if it has gone astray. */
void prof_upkeep_check_mapping(void);

/* Once the mapping is open, and not in a signal handler. What can wait, or would take long, is left
 * to the library's threads. */
void prof_upkeep_prune(void);

/* Workers that leave by _exit() would each wait for the disk, so their parent prunes for them. */
void prof_upkeep_note_fork(void);

/* For the collector's thread, at each turn: does what those two have left. */
void prof_upkeep_check_remains(void);

/* At exit. */
void prof_upkeep_stop(void);

/* In a forked child. */
void prof_upkeep_forget(void);
