#include "reader/index/partitions.h"

enum {
    /* A partition is long enough to be far smaller than its packets. */
    FEWEST_RECORDS = 1 << 16,
    RECORDS_PER_BYTE = 32,
    MOST_SITES = 4096,
};

static ProfPartition *get_last(const ProfCapture *capture)
{
    return &g_array_index(capture->partitions, ProfPartition, capture->partitions->len - 1);
}

void prof_partitions_add_run(ProfCapture *capture, ProfRange range, guint64 n_records,
                             gboolean has_cut)
{
    ProfPartition *partition = get_last(capture);
    partition->range = (ProfRange){MIN(partition->range.from_ns, range.from_ns),
                                   MAX(partition->range.to_ns, range.to_ns)};
    partition->n_records += n_records;
    /* A block that is cut counts at the edge of a range, and is in no statistics. */
    if (has_cut)
        g_clear_pointer(&partition->stats, g_hash_table_unref);
}

void prof_partitions_add_stats(ProfCapture *capture, guint32 id, const ProfStats *stats)
{
    ProfPartition *partition = get_last(capture);
    if (partition->stats && g_hash_table_size(partition->stats) > MOST_SITES)
        g_clear_pointer(&partition->stats, g_hash_table_unref);
    if (!partition->stats || id < PROF_DESCRIPTOR_FIRST_SITE)
        return;
    ProfStats *sum = g_hash_table_lookup(partition->stats, GUINT_TO_POINTER(id));
    if (!sum)
        g_hash_table_insert(partition->stats, GUINT_TO_POINTER(id), sum = g_new0(ProfStats, 1));
    prof_stats_merge(sum, stats);
}

static void add_size(gpointer id G_GNUC_UNUSED, gpointer stats, gpointer size_bytes)
{
    *(guint64 *)size_bytes += sizeof(ProfStats) + prof_stats_count_words(stats) * sizeof(guint64);
}

void prof_partitions_settle(ProfCapture *capture)
{
    ProfPartition *partition = get_last(capture);
    guint64 size_bytes = 0;
    partition->end_packet = capture->packets->len;
    if (partition->stats)
        g_hash_table_foreach(partition->stats, add_size, &size_bytes);
    if (partition->n_records >= MAX(FEWEST_RECORDS, size_bytes * RECORDS_PER_BYTE))
        prof_partitions_begin(capture->partitions, partition->end_packet);
}
