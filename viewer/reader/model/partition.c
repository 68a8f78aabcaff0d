#include "reader/model/partition.h"

static void clear_partition(gpointer partition)
{
    g_clear_pointer(&((ProfPartition *)partition)->stats, g_hash_table_unref);
}

static void free_stats(gpointer stats)
{
    prof_stats_clear(stats);
    g_free(stats);
}

GHashTable *prof_partition_new_stats(void)
{
    return g_hash_table_new_full(NULL, NULL, NULL, free_stats);
}

void prof_partitions_begin(GArray *partitions, guint packet)
{
    g_array_append_vals(
        partitions,
        &(ProfPartition){packet, packet, {G_MAXINT64, 0}, 0, prof_partition_new_stats()}, 1);
}

GArray *prof_partitions_new(void)
{
    GArray *partitions = g_array_new(FALSE, FALSE, sizeof(ProfPartition));
    g_array_set_clear_func(partitions, clear_partition);
    prof_partitions_begin(partitions, 0);
    return partitions;
}
