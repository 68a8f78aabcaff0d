#include "reader/model/block_ids.h"

static const ProfStackChange *get(const GArray *changes, guint number)
{
    return &g_array_index(changes, ProfStackChange, number - 1);
}

void prof_stack_changes_add(GArray **changes, ProfStackChange change)
{
    change.below = *changes ? (*changes)->len : 0;
    guint n_before = change.below ? get(*changes, change.below)->n_open : 0;
    if (change.n_kept == n_before && change.n_open == n_before)
        return;

    while (change.below && get(*changes, change.below)->n_kept >= change.n_kept)
        change.below = get(*changes, change.below)->below;
    if (!*changes)
        *changes = g_array_new(FALSE, FALSE, sizeof change);
    g_array_append_val(*changes, change);
}

guint prof_stack_changes_count_before(const GArray *changes, guint packet)
{
    guint low = 0;
    for (guint high = changes ? changes->len : 0; low < high;) {
        guint middle = low + (high - low) / 2;
        if (get(changes, middle + 1)->packet < packet)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

guint prof_stack_changes_find_closing(const GArray *changes, guint packet, guint depth)
{
    for (guint number = prof_stack_changes_count_before(changes, packet + 1) + 1;
         changes && number <= changes->len; number++)
        if (get(changes, number)->n_kept <= depth)
            return get(changes, number)->packet;
    return G_MAXUINT;
}
