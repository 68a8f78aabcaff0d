/* The rows of the table of threads. */
#pragma once

#include "tables/report.h"

typedef struct {
    ProfRow row;
    guint32 track;
    const char *kind;
    gint64 os_id, n_blocks, busy_ns, cpu_ns[PROF_CPU_STATES];
} ProfThreadRow;
