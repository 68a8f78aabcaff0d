/* The figures for a set of blocks. All are exact, except percentiles, which are within 1%. */
#pragma once

#include <glib.h>

/* All zeros is the empty set. */
typedef struct {
    guint64 count, total_ns, self_ns, min_ns, max_ns;
    /* A histogram with 64 buckets to each doubling, of which only the span in use is held. */
    guint32 first_bucket, n_buckets;
    guint64 *buckets;
} ProfStats;

void prof_stats_clear(ProfStats *stats);
void prof_stats_merge(ProfStats *stats, const ProfStats *other);
guint64 prof_stats_mean_ns(const ProfStats *stats);
guint64 prof_stats_median_ns(const ProfStats *stats);

/* For prof_stats_add(). */
void prof_stats_reach(ProfStats *stats, guint32 bucket);

static inline void prof_stats_add(ProfStats *stats, guint64 duration_ns, guint64 self_ns)
{
    guint32 shift = 57 - (guint32)__builtin_clzll(duration_ns | 64);
    guint32 bucket = shift * 64 + (guint32)(duration_ns >> shift);
    if (G_UNLIKELY(bucket - stats->first_bucket >= stats->n_buckets))
        prof_stats_reach(stats, bucket);
    stats->buckets[bucket - stats->first_bucket]++;
    stats->min_ns = stats->count++ ? MIN(stats->min_ns, duration_ns) : duration_ns;
    stats->max_ns = MAX(stats->max_ns, duration_ns);
    stats->total_ns += duration_ns;
    stats->self_ns += self_ns;
}
