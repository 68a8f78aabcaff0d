/* Stretches of a module's addresses that each stand for something, in a GArray. */
#pragma once

#include <glib.h>

typedef struct {
    guint64 from, to;
    guint64 value;
    guint rank; /* of those that begin together, the lowest is kept */
} ProfStretch;

GArray *prof_stretches_new(void);

/* Once all have been added. */
void prof_stretches_sort(GArray *stretches);

/* NULL if none has the address. */
const ProfStretch *prof_stretches_find(const GArray *stretches, guint64 address);
