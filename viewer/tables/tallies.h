/* The rows of reports on blocks, events, spans and sections. */
#pragma once

#include "tables/frame_totals.h"

/* Blocks count if they lie wholly in the scope's range. */
typedef struct {
    ProfRow row;
    const char *section; /* or NULL, unless the rows are by section */
    struct {
        const char *text; /* NULL unless the rows are by a value, and its blocks have that */
        gboolean has_number;
        ProfStyle style;
        long double number;
    } value;
    ProfSum total_ns, self_ns;
    gint64 count, mean_ns, median_ns, p90_ns, p99_ns, min_ns, max_ns;
    gint64 n_crossing;               /* that are partly in the range */
    ProfSum crossing_ns;             /* those parts */
    ProfSum followed_ns, running_ns; /* of the total: where switches are known, and on a CPU */
    ProfSum kernel_ns, n_faults;     /* from samples, with its children */
    double running_share;
    ProfSum delay_ns; /* of a GPU's blocks, as are the next */
    gint64 n_issued, mean_delay_ns, max_delay_ns;
    ProfPerFrame per_frame;
    ProfStats stats; /* only while the report is being made */
} ProfTally;

/* Works out the count, the sums and the durations. */
void prof_tally_fill(ProfTally *tally, const ProfStats *stats);
