/* The tables of what was sampled, and of waits. */
#pragma once

#include "reader/query/observations.h"
#include "tables/report.h"

/* A row of the first. Its site is a ProfFunction. */
typedef struct {
    ProfRow row;
    ProfSum self_ns, total_ns, kernel_ns;
    gint64 n_self, n_samples; /* that have it innermost, and anywhere */
    double self_share, total_share;
    guint64 last_sample; /* only while the report is being made */
} ProfFunctionRow;

/* What was sampled on one line of a file. */
typedef struct {
    gint64 n_self, n_samples;
    guint64 last_sample;
} ProfLineSamples;

/* Those, by the line's number. NULL if it fails. */
GHashTable *prof_capture_dup_line_samples(ProfCapture *capture, const ProfScope *scope,
                                          const char *file, const ProfProgress *progress,
                                          GError **error);
