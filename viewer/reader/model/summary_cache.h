/* The summaries that queries have decoded or fetched from the index cache, until the room is
 * needed. */
#pragma once

#include "reader/model/summary.h"

typedef struct ProfCachedSummary {
    ProfSummary *summary;
    int element;                  /* of arrays, that its samples stand for */
    guint first_depth, end_depth; /* of the slices that it has */
    double pixel_ns;              /* that it was made for */
    gint64 used_us;
    struct ProfCachedSummary **owner;
    GList link;
} ProfCachedSummary;

/* Least recently used first. All zeros is empty. */
typedef struct {
    GQueue queue;
    gsize size_bytes;
} ProfSummaryCache;

/* Takes over the summary, and puts it in `*owner`, which is NULL. To make room, it drops those that
 * were last used before `needed_us`. */
void prof_summary_cache_add(ProfSummaryCache *summaries, ProfCachedSummary **owner,
                            ProfSummary *summary, gint64 needed_us);

const ProfSummary *prof_summary_cache_use(ProfSummaryCache *summaries, ProfCachedSummary *detail,
                                          gint64 now_us);

/* `*owner` may be NULL, and is so afterwards. */
void prof_summary_cache_drop(ProfSummaryCache *summaries, ProfCachedSummary **owner);
