/* Perf events: samples of user code, page faults, context switches, and the coming and going of
 * threads and code. Each core has a ring, and new threads inherit their parents' events. */
#pragma once

#include "causes/frame.h"
#include "format/causes.h"

enum {
    PROF_SAMPLE_PERIOD_NS = 1000000,
    PROF_FAULT_PERIOD = 8,
};

struct prof_event {
    enum {
        PROF_EVENT_NONE,
        PROF_EVENT_IN,
        PROF_EVENT_PREEMPTED,
        PROF_EVENT_WAITING,
        PROF_EVENT_SAMPLE,
        PROF_EVENT_FAULTS,
        PROF_EVENT_BIRTH,
        PROF_EVENT_END,
        PROF_EVENT_NAME,
        PROF_EVENT_MAPPING,
        PROF_EVENT_LOSS,
    } kind;
    uint32_t thread, core;
    int64_t time_ns;

    /* What it points to is lent until the next. */
    union {
        struct prof_frame frame;
        uint32_t parent;
        const char *name;
        struct prof_code_mapping mapping;
        uint64_t n_lost;
    };
};

/* Makes the rings. These two return 0, -EACCES if it is forbidden, -ENOMEM past a limit, -ESRCH if
 * the thread has gone, or another negative errno. */
int prof_events_open(enum prof_cause_set causes, int64_t clock_offset_ns);

/* For a thread that has not inherited them. */
int prof_events_follow(uint32_t thread);
void prof_events_follow_none(void);

void prof_events_close(void);
bool prof_events_are_open(void);

/* How long a ring lasts while its core is busy. */
int64_t prof_events_capacity_ns(void);

/* Starts at the oldest that has not been given back. With `only_switches`, the others are passed
 * over. */
void prof_events_rewind(bool only_switches);

/* The next in time, unless that is after `until_ns`. */
bool prof_events_next(int64_t until_ns, struct prof_event *event);

/* Gives those that have been read back to the kernel. */
void prof_events_give_back(void);

void prof_events_forget(void);
