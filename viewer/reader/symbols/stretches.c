#include "reader/symbols/stretches.h"

GArray *prof_stretches_new(void)
{
    return g_array_new(FALSE, FALSE, sizeof(ProfStretch));
}

static int compare_stretches(gconstpointer left, gconstpointer right)
{
    const ProfStretch *a = left, *b = right;
    return a->from != b->from ? (a->from > b->from) - (a->from < b->from)
                              : (a->rank > b->rank) - (a->rank < b->rank);
}

void prof_stretches_sort(GArray *stretches)
{
    g_array_sort(stretches, compare_stretches);
    ProfStretch *all = (ProfStretch *)stretches->data;
    guint n = 0;
    for (guint i = 0; i < stretches->len; i++)
        if (all[i].from < all[i].to && (n == 0 || all[i].from >= all[n - 1].to))
            all[n++] = all[i];
    g_array_set_size(stretches, n);
}

static int compare_to_stretch(const void *address, const void *element)
{
    const ProfStretch *stretch = element;
    return (*(const guint64 *)address >= stretch->to) - (*(const guint64 *)address < stretch->from);
}

const ProfStretch *prof_stretches_find(const GArray *stretches, guint64 address)
{
    return stretches->len > 0 ? bsearch(&address, stretches->data, stretches->len,
                                        sizeof(ProfStretch), compare_to_stretch)
                              : NULL;
}
