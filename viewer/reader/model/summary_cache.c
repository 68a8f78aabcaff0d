#include "reader/model/summary_cache.h"

enum {
    MOST_BYTES = 64 << 20
};

void prof_summary_cache_add(ProfSummaryCache *summaries, ProfCachedSummary **owner,
                            ProfSummary *summary, gint64 needed_us)
{
    for (ProfCachedSummary *oldest;
         summaries->size_bytes > MOST_BYTES &&
         (oldest = g_queue_peek_head(&summaries->queue))->used_us < needed_us;)
        prof_summary_cache_drop(summaries, oldest->owner);
    ProfCachedSummary *detail = *owner = g_new(ProfCachedSummary, 1);
    *detail = (ProfCachedSummary){summary, .owner = owner, .link.data = detail};
    g_queue_push_tail_link(&summaries->queue, &detail->link);
    summaries->size_bytes += summary->size_bytes;
}

const ProfSummary *prof_summary_cache_use(ProfSummaryCache *summaries, ProfCachedSummary *detail,
                                          gint64 now_us)
{
    g_queue_unlink(&summaries->queue, &detail->link);
    g_queue_push_tail_link(&summaries->queue, &detail->link);
    detail->used_us = now_us;
    return detail->summary;
}

void prof_summary_cache_drop(ProfSummaryCache *summaries, ProfCachedSummary **owner)
{
    g_autofree ProfCachedSummary *detail = g_steal_pointer(owner);
    if (!detail)
        return;
    g_queue_unlink(&summaries->queue, &detail->link);
    summaries->size_bytes -= detail->summary->size_bytes;
    g_free(detail->summary);
}
