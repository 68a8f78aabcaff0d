/* Pairs begins with ends, which may come in any order, and gives the slices to a builder. */
#pragma once

#include "formats/builder.h"

typedef struct ProfPairs ProfPairs;

/* The builder is lent. */
ProfPairs *prof_pairs_new(ProfBuilder *builder);
void prof_pairs_free(ProfPairs *pairs);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ProfPairs, prof_pairs_free)

typedef struct {
    ProfForeignSlice slice; /* its time is `begin_ns`. Of an end, only that, the track, the order
                               and the arguments count */
    enum prof_lane lane;
    const char *name; /* as the event has it; an end's may be "" */
    const char *key;  /* that the halves of an async slice share. NULL for a thread's */
    gboolean is_end;
} ProfHalf;

void prof_pairs_add(ProfPairs *pairs, const ProfHalf *half);

/* Adds the ends that match nothing to the list `omissions`. */
gboolean prof_pairs_finish(ProfPairs *pairs, GString *omissions, GError **error);
