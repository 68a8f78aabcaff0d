#include "trace/slots.h"

#include <errno.h>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    FREE,
    HELD,
    PASSED,
    DONE
};

enum {
    BATCH = 8,
    LEAVING_WORDS = 64, /* that the hook of a return has on the stack, at most */
    LONGEST_SEARCH = 1024,
    MOST_PASSED_KEPT = PROF_TRACE_SLOTS / 4,
};

_Alignas(64) struct prof_trace_slot prof_trace_slots[PROF_TRACE_SLOTS];

/* Relaxed: both are only hints. */
static _Atomic uint32_t cursor;
static _Atomic int32_t n_passed;

/* Acquire and release: a slot's fields go with its state, from one thread to the next. */
static bool move(struct prof_trace_slot *slot, uint32_t from, uint32_t to)
{
    return atomic_load_explicit(&slot->state, memory_order_acquire) == from &&
           atomic_compare_exchange_strong_explicit(&slot->state, &from, to, memory_order_acq_rel,
                                                   memory_order_acquire);
}

void prof_trace_slot_free(struct prof_trace_slot *slot)
{
    atomic_store_explicit(&slot->state, FREE, memory_order_release);
}

void prof_trace_slot_pass(struct prof_trace_slot *slot)
{
    if (slot->caller && move(slot, HELD, PASSED))
        atomic_fetch_add_explicit(&n_passed, 1, memory_order_relaxed);
    else
        prof_trace_slot_free(slot);
}

void prof_trace_slot_finish(struct prof_trace_slot *slot)
{
    if (atomic_exchange_explicit(&slot->state, DONE, memory_order_acq_rel) != PASSED)
        return;
    atomic_fetch_sub_explicit(&n_passed, 1, memory_order_relaxed);
    prof_trace_slot_free(slot);
}

/* The stack may have been unmapped, so the kernel makes the comparison. It wakes nobody. */
static bool may_hold(uintptr_t *place, uint32_t value)
{
    return syscall(SYS_futex, place, FUTEX_CMP_REQUEUE_PRIVATE, 0, 0, place + 1, value) >= 0 ||
           (errno != EAGAIN && errno != EFAULT);
}

/* As its call returns, the stub's address gives way to the slot's number. */
static bool take_back(struct prof_trace_slot *slot)
{
    if (atomic_load_explicit(&n_passed, memory_order_relaxed) <= MOST_PASSED_KEPT ||
        !move(slot, PASSED, HELD))
        return false;
    atomic_fetch_sub_explicit(&n_passed, 1, memory_order_relaxed);
    bool may_return =
        may_hold(slot->place, (uint32_t)(prof_trace_stub_of(slot) + PROF_TRACE_STUB_RETURN)) ||
        may_hold(slot->place, (uint32_t)(slot - prof_trace_slots));
    if (may_return)
        prof_trace_slot_pass(slot);
    else
        atomic_store_explicit(&slot->state, HELD, memory_order_relaxed);
    return !may_return;
}

/* The middle of it, since an unwinder also looks one byte before a return address. */
static uintptr_t unwind_point_of(const struct prof_trace_slot *slot)
{
    return (uintptr_t)prof_trace_unwind_points + PROF_TRACE_UNWIND_POINT_BYTES / 2 +
           (uintptr_t)(slot - prof_trace_slots) * PROF_TRACE_UNWIND_POINT_BYTES;
}

struct prof_trace_slot *prof_trace_slots_take(void)
{
    struct prof_trace_slot *taken = NULL;
    for (int searched = 0; !taken && searched < LONGEST_SEARCH; searched += BATCH) {
        uint32_t first =
            atomic_fetch_add_explicit(&cursor, BATCH, memory_order_relaxed) % PROF_TRACE_SLOTS;
        for (struct prof_trace_slot *slot = &prof_trace_slots[first];
             slot < &prof_trace_slots[first + BATCH]; slot++) {
            if (move(slot, FREE, HELD) || take_back(slot)) {
                slot->unwind_point = unwind_point_of(slot);
                slot->next = taken;
                taken = slot;
            }
        }
    }
    return taken;
}

/* For libprof-causes, whose unwind.h describes it. While a call returns, the stack has its slot's
 * number in place of its stub. */
__attribute__((visibility("default"))) bool prof_trace_mend_stack(uint64_t *words, size_t n_words,
                                                                  uint64_t address);

bool prof_trace_mend_stack(uint64_t *words, size_t n_words, uint64_t address)
{
    bool has_any = false;
    for (size_t i = 0; i < n_words; i++, address += sizeof *words) {
        const struct prof_trace_slot *slot = i < LEAVING_WORDS && words[i] < PROF_TRACE_SLOTS
                                                 ? &prof_trace_slots[words[i]]
                                                 : prof_trace_slot_at(words[i]);
        if (slot && (uintptr_t)slot->place == address && slot->caller) {
            words[i] = slot->caller;
            has_any = true;
        }
    }
    return has_any;
}
