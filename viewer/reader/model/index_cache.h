/* An index cache: a file in the cache directory that holds the parts of an index which need not be
 * in memory. It may be lost or damaged at any time, so every part is checked as it is read. */
#pragma once

#include <glib.h>

typedef struct ProfIndexCache ProfIndexCache;

/* All zeros is no place. */
typedef struct {
    guint64 offset, size_bytes, check;
} ProfIndexCachePlace;

/* An empty one, whose file goes with it unless it is kept. NULL if there is no cache directory. */
ProfIndexCache *prof_index_cache_new(void);
void prof_index_cache_free(ProfIndexCache *cache);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ProfIndexCache, prof_index_cache_free)

/* FALSE if there is no room. */
gboolean prof_index_cache_put(ProfIndexCache *cache, gconstpointer bytes, gsize size,
                              ProfIndexCachePlace *place);

/* A copy for g_free(), or NULL. */
gpointer prof_index_cache_get(ProfIndexCache *cache, ProfIndexCachePlace place);

/* Leaves the file for later, with `last` as the part to begin from. Nothing more can be put. */
void prof_index_cache_keep(ProfIndexCache *cache, guint64 key, ProfIndexCachePlace last);

/* Keeps it from any later reader. It can still be used. */
void prof_index_cache_discard(ProfIndexCache *cache);

/* One that was kept, or NULL. */
ProfIndexCache *prof_index_cache_find(guint64 key, ProfIndexCachePlace *last);
