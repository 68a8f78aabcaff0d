#include "reader/model/stats.h"

#include "base/words.h"

#include <stdlib.h>
#include <string.h>

void prof_stats_clear(ProfStats *stats)
{
    g_free(stats->buckets);
    *stats = (ProfStats){0};
}

static void reach(ProfStats *stats, guint32 bucket)
{
    guint32 old_first = stats->n_buckets ? stats->first_bucket : bucket;
    guint32 first = MIN(old_first, bucket);
    guint32 n = MAX(old_first + stats->n_buckets, bucket + 1) - first;
    if (stats->n_buckets && n == stats->n_buckets)
        return;
    guint64 *buckets = g_new0(guint64, n);
    if (stats->n_buckets)
        memcpy(buckets + (old_first - first), stats->buckets, stats->n_buckets * sizeof *buckets);
    g_free(stats->buckets);
    stats->buckets = buckets;
    stats->first_bucket = first;
    stats->n_buckets = n;
}

static void count_in(ProfStats *stats, guint64 duration_ns)
{
    guint32 bucket = prof_stats_bucket(duration_ns);
    reach(stats, bucket);
    stats->buckets[bucket - stats->first_bucket]++;
}

static void turn_into_histogram(ProfStats *stats)
{
    g_autofree guint64 *durations = stats->n_buckets ? NULL : g_steal_pointer(&stats->buckets);
    for (guint64 i = 0; durations && i < stats->count; i++)
        count_in(stats, durations[i]);
}

void prof_stats_put(ProfStats *stats, guint64 duration_ns)
{
    if (stats->n_buckets == 0 && stats->count < PROF_STATS_FEW) {
        if ((stats->count & (stats->count - 1)) == 0)
            stats->buckets = g_renew(guint64, stats->buckets, MAX(2 * stats->count, 1));
        stats->buckets[stats->count] = duration_ns;
        return;
    }
    turn_into_histogram(stats);
    count_in(stats, duration_ns);
}

void prof_stats_merge(ProfStats *stats, const ProfStats *other)
{
    if (other->n_buckets == 0) {
        for (guint64 i = 0; i < other->count; i++)
            prof_stats_add(stats, other->buckets[i], 0);
        stats->self_ns += other->self_ns;
        return;
    }
    turn_into_histogram(stats);
    reach(stats, other->first_bucket);
    reach(stats, other->first_bucket + other->n_buckets - 1);
    for (guint32 i = 0; i < other->n_buckets; i++)
        stats->buckets[other->first_bucket - stats->first_bucket + i] += other->buckets[i];
    stats->min_ns = stats->count ? MIN(stats->min_ns, other->min_ns) : other->min_ns;
    stats->max_ns = MAX(stats->max_ns, other->max_ns);
    stats->count += other->count;
    stats->total_ns += other->total_ns;
    stats->self_ns += other->self_ns;
}

guint64 prof_stats_mean_ns(const ProfStats *stats)
{
    return stats->count ? (guint64)((stats->total_ns + stats->count / 2) / stats->count) : 0;
}

static int compare_durations(const void *a, const void *b)
{
    return (*(const guint64 *)a > *(const guint64 *)b) -
           (*(const guint64 *)a < *(const guint64 *)b);
}

guint64 prof_stats_at_rank_ns(const ProfStats *stats, guint64 rank)
{
    if (rank == 0)
        return stats->min_ns;
    if (rank + 1 == stats->count)
        return stats->max_ns;
    if (stats->n_buckets == 0) {
        guint64 sorted[PROF_STATS_FEW];
        qsort(memcpy(sorted, stats->buckets, stats->count * sizeof *sorted), stats->count,
              sizeof *sorted, compare_durations);
        return sorted[rank];
    }
    guint32 i = 0;
    for (guint64 below = 0; (below += stats->buckets[i]) <= rank;)
        i++;
    guint32 bucket = stats->first_bucket + i;
    guint32 shift = bucket < 128 ? 0 : bucket / 64 - 1;
    guint64 middle = ((guint64)(bucket - shift * 64) << shift) + ((guint64)1 << shift >> 1);
    return CLAMP(middle, stats->min_ns, stats->max_ns);
}

guint64 prof_stats_median_ns(const ProfStats *stats)
{
    if (stats->count == 0)
        return 0;
    return (prof_stats_at_rank_ns(stats, (stats->count - 1) / 2) +
            prof_stats_at_rank_ns(stats, stats->count / 2)) /
           2;
}

guint64 prof_stats_percentile_ns(const ProfStats *stats, guint percent)
{
    return stats->count ? prof_stats_at_rank_ns(stats, (stats->count * percent + 99) / 100 - 1) : 0;
}

guint64 prof_stats_count_above(const ProfStats *stats, guint64 duration_ns)
{
    guint64 n = 0;
    for (guint64 i = 0; i < prof_stats_count_words(stats); i++) {
        if (stats->n_buckets == 0)
            n += stats->buckets[i] > duration_ns;
        else if (stats->first_bucket + i > prof_stats_bucket(duration_ns))
            n += stats->buckets[i];
    }
    return n;
}

char *prof_stats_dup_words(const ProfStats *stats)
{
    return g_strdup_printf("median %s, p90 %s, p99 %s, slowest %s",
                           prof_words_duration((double)prof_stats_median_ns(stats)).text,
                           prof_words_duration((double)prof_stats_percentile_ns(stats, 90)).text,
                           prof_words_duration((double)prof_stats_percentile_ns(stats, 99)).text,
                           prof_words_duration((double)stats->max_ns).text);
}
