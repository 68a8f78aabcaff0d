/* Slots: one for each traced call that has not returned.
 *
 *     free --(a thread takes it)--> held --(its call returns, or its thread ends)--> free
 *                                    |  \
 *      (the thread goes on without it)   (its call returns on another thread)--> done --(its
 *                                    v                                   thread lets go)--> free
 *                                 passed --(its call returns after all, or its frame is gone)-->
 * free
 *
 * A call is passed when an exception or a longjmp leaves it, and also when its coroutine is
 * suspended. The two look alike, so a passed slot is kept for as long as can be afforded, and is
 * then taken back only if its stub's address is no longer on its stack. */
#pragma once

#include "trace/layout.h"

#include <assert.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#pragma GCC visibility push(hidden)

struct prof_trace_slot {
    uintptr_t resume; /* what the stub calls, or the function whose compiled-in hook was called */
    uintptr_t caller; /* where to return; 0 for such a hook */
    uintptr_t *place; /* on the stack, of the return address */
    struct prof_trace_slot *next; /* the call around it, or another spare slot */
    uint32_t token;
    uint32_t last_tail_token, n_tails; /* of the functions that it went on to by tail calls */
    uint32_t n_unrecorded;             /* compiled-in hooks inside it that have begun no block */
    _Alignas(16) _Atomic uint32_t state;
    uintptr_t unwind_point; /* where an unwinder is told that the stub returns; see glue.S */
};

static_assert(sizeof(struct prof_trace_slot) == PROF_TRACE_SLOT_BYTES, "as the stubs count");
static_assert(offsetof(struct prof_trace_slot, caller) == PROF_TRACE_SLOT_CALLER &&
                  offsetof(struct prof_trace_slot, unwind_point) == PROF_TRACE_SLOT_UNWIND_POINT,
              "as the unwind rules read them");

extern struct prof_trace_slot prof_trace_slots[PROF_TRACE_SLOTS];
extern const char prof_trace_stubs[], prof_trace_unwind_points[];

static inline uintptr_t prof_trace_stub_of(const struct prof_trace_slot *slot)
{
    return (uintptr_t)prof_trace_stubs +
           (uintptr_t)(slot - prof_trace_slots) * PROF_TRACE_STUB_BYTES;
}

/* NULL if the address is in no stub. */
static inline struct prof_trace_slot *prof_trace_slot_at(uintptr_t address)
{
    uintptr_t number = (address - (uintptr_t)prof_trace_stubs) / PROF_TRACE_STUB_BYTES;
    return number < PROF_TRACE_SLOTS ? &prof_trace_slots[number] : 0;
}

/* None of these waits. */

/* A few held ones, linked by `next`, or NULL. */
struct prof_trace_slot *prof_trace_slots_take(void);

/* For whoever holds it. */
void prof_trace_slot_free(struct prof_trace_slot *slot);
void prof_trace_slot_pass(struct prof_trace_slot *slot);

/* Its call has returned, on a thread that does not hold it. */
void prof_trace_slot_finish(struct prof_trace_slot *slot);

#pragma GCC visibility pop
