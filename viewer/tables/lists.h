/* The rows of reports on frames, threads and bookmarks. Times count from the capture's origin. */
#pragma once

#include "reader/query/gpu.h"
#include "tables/report.h"

typedef struct {
    ProfRow row;
    gint64 number, time_ns, duration_ns, over_ns;
    double change, percentile;
    ProfLoad load;
    ProfPlace place;
} ProfFrameRow;

typedef struct {
    ProfRow row;
    guint32 track;
    const char *kind;
    gint64 os_id, n_blocks, busy_ns, cpu_ns[PROF_CPU_STATES];
} ProfThreadRow;

/* Its key is the bookmark's id. */
typedef struct {
    ProfRow row;
    gint64 time_ns;
    const char *color;
} ProfBookmarkRow;
