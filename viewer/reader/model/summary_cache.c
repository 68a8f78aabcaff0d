#include "reader/model/summary_cache.h"

enum {
    MOST_BYTES = 64 << 20
};

static void clear(gpointer cached)
{
    g_free(((ProfCachedSummary *)cached)->summary);
}

void prof_cached_summary_unref(ProfCachedSummary *cached)
{
    g_atomic_rc_box_release_full(cached, clear);
}

static void drop(ProfSummaryCache *summaries, ProfCachedSummary **owner)
{
    g_autoptr(ProfCachedSummary) cached = g_steal_pointer(owner);
    if (!cached)
        return;
    g_queue_unlink(&summaries->queue, &cached->link);
    summaries->size_bytes -= cached->summary->size_bytes;
}

ProfCachedSummary *prof_summary_cache_add(ProfSummaryCache *summaries, ProfCachedSummary **owner,
                                          ProfCachedSummary made, gint64 needed_us)
{
    pthread_mutex_lock(&summaries->lock);
    drop(summaries, owner);
    for (ProfCachedSummary *oldest;
         summaries->size_bytes > MOST_BYTES &&
         (oldest = g_queue_peek_head(&summaries->queue))->used_us < needed_us;)
        drop(summaries, oldest->owner);

    ProfCachedSummary *cached = g_atomic_rc_box_dup(sizeof made, &made);
    cached->owner = owner;
    cached->link = (GList){.data = cached};
    g_queue_push_tail_link(&summaries->queue, &cached->link);
    summaries->size_bytes += cached->summary->size_bytes;
    *owner = g_atomic_rc_box_acquire(cached);
    pthread_mutex_unlock(&summaries->lock);
    return cached;
}

ProfCachedSummary *prof_summary_cache_use(ProfSummaryCache *summaries,
                                          ProfCachedSummary *const *owner, gint64 now_us)
{
    pthread_mutex_lock(&summaries->lock);
    ProfCachedSummary *cached = *owner ? g_atomic_rc_box_acquire(*owner) : NULL;
    if (cached) {
        g_queue_unlink(&summaries->queue, &cached->link);
        g_queue_push_tail_link(&summaries->queue, &cached->link);
        cached->used_us = now_us;
    }
    pthread_mutex_unlock(&summaries->lock);
    return cached;
}

void prof_summary_cache_drop(ProfSummaryCache *summaries, ProfCachedSummary **owner)
{
    if (!summaries)
        return;
    pthread_mutex_lock(&summaries->lock);
    drop(summaries, owner);
    pthread_mutex_unlock(&summaries->lock);
}
