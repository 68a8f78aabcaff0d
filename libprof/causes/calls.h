/* The system calls in which threads wait, and what each is about. */
#pragma once

#include "causes/threads.h"

enum {
    PROF_CALL_ARGUMENTS = 6
};

/* Fills in a wait's site, reason and object. The number is -1 for a thread that waits in no call.
 */
void prof_call_describe(struct prof_wait *wait, uint32_t thread, long number,
                        const uint64_t arguments[PROF_CALL_ARGUMENTS]);
