/* The rows of the table of frames. Times count from the capture's origin. */
#pragma once

#include "reader/query/gpu.h"
#include "tables/report.h"

typedef struct {
    ProfRow row;
    gint64 number, time_ns, duration_ns, over_ns;
    double change, percentile;
    ProfLoad load;
    ProfPlace place;
    const char *cause, *cause_kind; /* the largest, of a slow frame; else NULL */
    /* By cause, the row is that of the slowest frame, and these are of all. */
    gint64 n_frames;
    ProfSum excess_ns;
} ProfFrameRow;
