/* Partitions: the statistics of stretches of packets. A range's statistics are those of the
 * partitions that lie inside it, and only the packets at its edges are read. */
#pragma once

#include "reader/model/range.h"

typedef struct {
    guint first_packet, end_packet;
    ProfRange range; /* of its runs, and of all that ends in them */
    guint64 n_records;
    GHashTable *stats; /* ProfStats by descriptor; NULL if they are not kept */
} ProfPartition;

GHashTable *prof_partition_new_stats(void);

/* A list that has one, which is empty. */
GArray *prof_partitions_new(void);
void prof_partitions_begin(GArray *partitions, guint packet);
