/* Learns how a child process ended, without taking that news from the program. Linux keeps it for
 * us from version 6.15 on. From 6.9, it is known only until the program has waited for the child.
 */
#pragma once

#include "os/system.h"

#include <stdbool.h>

/* As with files, the identity guards against a reused number. */
struct prof_child {
    prof_os_handle fd;
    uint64_t device, inode;
};

enum prof_child_state {
    PROF_CHILD_RUNS,
    PROF_CHILD_SUCCEEDED, /* it exited with the status 0 */
    PROF_CHILD_IS_GONE,   /* in another way, or in one that is not known */
};

/* Of the calling thread's children. False if that cannot be done. */
bool prof_child_watch_newest(struct prof_child *child);

enum prof_child_state prof_child_ask(const struct prof_child *child);
void prof_child_close(struct prof_child *child);
