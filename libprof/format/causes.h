/* What libprof-causes records, as its readers know it. docs/format.md describes it. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* What can be asked for: a set of these. */
enum prof_cause_set {
    PROF_CAUSES_SAMPLES = 1,
    PROF_CAUSES_WAITS = 2,
    PROF_CAUSES_ALL = PROF_CAUSES_SAMPLES | PROF_CAUSES_WAITS,
};

#define PROF_CAUSES_ADVICE "give samples, waits, both with a comma between, or off"

/* The set that a list such as "samples,waits" stands for, or -1. */
int prof_causes_parse(const char *list);

/* An instant, which stands for `duration` of CPU time. Its site's name is its mode. */
#define PROF_SAMPLE_SCHEMA "sample duration:duration stack:stack"

enum prof_mode {
    PROF_MODE_USER,
    PROF_MODE_KERNEL,
    PROF_MODE_FAULT, /* in the kernel, for a page fault */
    PROF_MODES,
};

extern const char *const prof_mode_names[PROF_MODES];

/* An instant, which stands for that many page faults. */
#define PROF_FAULT_SCHEMA "fault count:integer"

/* An interval, whose site's name is the call. A long wait comes in pieces, each of which says how
 * long it had lasted before. */
#define PROF_WAIT_SCHEMA                                                                   \
    "wait duration:duration object:text reason:integer:unknown|io|sleep|thread|lock|page " \
    "earlier:duration stack:stack"

enum {
    /* Every wait of this length is recorded. Threads are looked at a little more often than that,
     * and a shorter wait is recorded if it is seen. */
    PROF_WAIT_SURE_NS = 1000000,
    PROF_WAIT_LOOK_NS = 950000,
};

enum prof_wait_field {
    PROF_WAIT_DURATION,
    PROF_WAIT_OBJECT,
    PROF_WAIT_REASON,
    PROF_WAIT_EARLIER,
    PROF_WAIT_STACK,
    PROF_WAIT_FIELDS,
};

enum prof_wait_reason {
    PROF_WAIT_FOR_UNKNOWN,
    PROF_WAIT_FOR_IO,
    PROF_WAIT_FOR_SLEEP,
    PROF_WAIT_FOR_THREAD, /* or another process */
    PROF_WAIT_FOR_LOCK,   /* on a file */
    PROF_WAIT_FOR_PAGE,
};

/* In place of a call: the wait was over before it was looked at, or the system would not say. */
#define PROF_CALL_UNSEEN "unseen"
#define PROF_CALL_HIDDEN "hidden"

/* A module, which is a program or a library, is a descriptor of this kind. Its file is its path,
 * its function its build id, and its line its key, which is a hash of that id. */
enum {
    PROF_KIND_MODULE = 7,
    PROF_MODULE_KEY_MASK = 0x7fffffff,
};

/* A file that has no build id goes by this, its size and the time at which it was changed. */
#define PROF_STAMP_FORMAT "stamp-%jd-%jd.%09ld"

enum {
    PROF_STACK_MOST_FRAMES = 512,
    PROF_STACK_CUT = 0, /* the last entry of a stack that does not reach its thread's start */
};

/* An entry of a stack is a place inside an instruction. One in a module has the top bit, the
 * module's key, and the address that the module's file gives it. So it means the same in any
 * process, and after the module is unloaded. */
static inline uint64_t prof_address_in_module(uint32_t key, uint32_t offset)
{
    return (uint64_t)1 << 63 | (uint64_t)key << 32 | offset;
}

static inline bool prof_address_has_module(uint64_t address)
{
    return address >> 63;
}

static inline uint32_t prof_address_get_key(uint64_t address)
{
    return address >> 32 & PROF_MODULE_KEY_MASK;
}
