/* The figures for a set of blocks. All are exact, except percentiles, which are within 1%. */
#pragma once

#include <glib.h>

/* Nanoseconds added up over threads, or over blocks that overlap. A month of a few thousand threads
 * does not fit in 64 bits. */
typedef __int128 ProfSum;

enum {
    PROF_STATS_FEW = 256
};

/* All zeros is the empty set. */
typedef struct {
    ProfSum total_ns, self_ns;
    guint64 count, min_ns, max_ns;
    /* A histogram with 64 buckets to each doubling, of which only the part in use is held. While
     * `n_buckets` is 0, `buckets` has the few durations themselves, which take less room. */
    guint32 first_bucket, n_buckets;
    guint64 *buckets;
} ProfStats;

void prof_stats_clear(ProfStats *stats);
void prof_stats_merge(ProfStats *stats, const ProfStats *other);
guint64 prof_stats_mean_ns(const ProfStats *stats);
guint64 prof_stats_median_ns(const ProfStats *stats);

/* The least duration that `percent` of them do not exceed. */
guint64 prof_stats_percentile_ns(const ProfStats *stats, guint percent);

/* The duration that has `rank` others below it. */
guint64 prof_stats_at_rank_ns(const ProfStats *stats, guint64 rank);

guint64 prof_stats_count_above(const ProfStats *stats, guint64 duration_ns);

/* "median 1.20 ms, p90 1.41 ms, p99 3.05 ms, slowest 7.77 ms". */
char *prof_stats_dup_words(const ProfStats *stats);

/* How many of `buckets` are in use. */
static inline gsize prof_stats_count_words(const ProfStats *stats)
{
    return stats->n_buckets ? stats->n_buckets : stats->count;
}

/* For prof_stats_add(). */
void prof_stats_put(ProfStats *stats, guint64 duration_ns);

static inline guint32 prof_stats_bucket(guint64 duration_ns)
{
    guint32 shift = 57 - (guint32)__builtin_clzll(duration_ns | 64);
    return shift * 64 + (guint32)(duration_ns >> shift);
}

static inline void prof_stats_add(ProfStats *stats, guint64 duration_ns, guint64 self_ns)
{
    guint32 index = prof_stats_bucket(duration_ns) - stats->first_bucket;
    if (G_LIKELY(index < stats->n_buckets))
        stats->buckets[index]++;
    else
        prof_stats_put(stats, duration_ns);
    stats->min_ns = stats->count++ ? MIN(stats->min_ns, duration_ns) : duration_ns;
    stats->max_ns = MAX(stats->max_ns, duration_ns);
    stats->total_ns += duration_ns;
    stats->self_ns += self_ns;
}
