/* The kernel's record of when one of our threads gets and loses its CPU. It needs no root. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* All zeros is closed. */
struct prof_switch_ring {
    void *memory;
    int64_t clock_offset_ns;
};

struct prof_switch {
    enum {
        PROF_SWITCH_IN,
        PROF_SWITCH_PREEMPTED,
        PROF_SWITCH_WAITING,
        PROF_SWITCH_GAP, /* the ring was full, and some are missing */
    } kind;
    uint32_t core;
    int64_t time_ns; /* monotonic */
};

/* Also gives how the thread stands now, as if it had just switched. The first ring on a machine
 * takes milliseconds to open. Returns 0, -EACCES if it is forbidden, -ENOMEM past a limit, -ESRCH
 * if the thread has gone, -ENOTSUP, or another negative errno. */
int prof_switch_ring_open(struct prof_switch_ring *ring, uint64_t os_id, struct prof_switch *now);
void prof_switch_ring_close(struct prof_switch_ring *ring);

bool prof_switch_ring_is_empty(const struct prof_switch_ring *ring);

/* False if there is none. */
bool prof_switch_ring_take(struct prof_switch_ring *ring, struct prof_switch *next);
