/* The summaries that queries have decoded or fetched from the index cache, until the room is
 * needed. Any number of threads can use it at once. */
#pragma once

#include "reader/model/summary.h"

#include <pthread.h>

typedef struct ProfCachedSummary {
    ProfSummary *summary;
    int element;                  /* of arrays, that its samples stand for */
    guint first_depth, end_depth; /* of the slices that it has */
    double pixel_ns;              /* that it was made for */

    /* The cache's own. */
    gint64 used_us;
    struct ProfCachedSummary **owner;
    GList link;
} ProfCachedSummary;

/* One that has been dropped lasts until its last user lets go of it. */
void prof_cached_summary_unref(ProfCachedSummary *cached);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ProfCachedSummary, prof_cached_summary_unref)

/* All zeros is empty. */
typedef struct {
    pthread_mutex_t lock; /* guards the owners too */
    GQueue queue;         /* least recently used first */
    gsize size_bytes;
} ProfSummaryCache;

/* Takes over the summary, puts it in the place of whatever `*owner` has, and gives a reference. To
 * make room, it drops those that were last used before `needed_us`. */
ProfCachedSummary *prof_summary_cache_add(ProfSummaryCache *summaries, ProfCachedSummary **owner,
                                          ProfCachedSummary made, gint64 needed_us);

/* A reference to what `*owner` has, or NULL. */
ProfCachedSummary *prof_summary_cache_use(ProfSummaryCache *summaries,
                                          ProfCachedSummary *const *owner, gint64 now_us);

/* `*owner` may be NULL, and is so afterwards. If it has always been, so may `summaries`. */
void prof_summary_cache_drop(ProfSummaryCache *summaries, ProfCachedSummary **owner);
