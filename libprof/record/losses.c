#include "record/losses.h"

#include <stdatomic.h>

/* Relaxed: each count stands alone, and is exact in any order. */
static _Atomic uint64_t counts[PROF_LOSS_CAUSES];

void prof_loss_count(enum prof_loss_cause cause, uint64_t count)
{
    atomic_fetch_add_explicit(&counts[cause], count, memory_order_relaxed);
}

uint64_t prof_loss_take(enum prof_loss_cause cause)
{
    return atomic_exchange_explicit(&counts[cause], 0, memory_order_relaxed);
}
