#include "record/losses.h"

#include "record/mapping.h"

/* They are in the mapping, so that they outlive a death. Relaxed: each count stands alone, and is
 * exact in any order. */

void prof_loss_count(enum prof_loss_cause cause, uint64_t count)
{
    struct prof_head_piece *head = prof_mapping_head();
    if (head)
        atomic_fetch_add_explicit(prof_head_get_losses(head, cause), count, memory_order_relaxed);
}

uint64_t prof_loss_take(enum prof_loss_cause cause)
{
    return atomic_exchange_explicit(prof_head_get_losses(prof_mapping_head(), cause), 0,
                                    memory_order_relaxed);
}
