/* Fills a capture's partitions as it is indexed. The caller is changing it. */
#pragma once

#include "reader/model/capture-private.h"

/* These add to the last partition. */
void prof_partitions_add_run(ProfCapture *capture, ProfRange range, guint64 n_records,
                             gboolean has_cut);
void prof_partitions_add_stats(ProfCapture *capture, guint32 id, const ProfStats *stats);

/* The last partition has all that there is of the packets so far. It ends here, if it is long
 * enough.
 */
void prof_partitions_settle(ProfCapture *capture);
