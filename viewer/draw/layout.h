/* What goes where, from the top of the timeline down. Drawing and picking both follow it. */
#pragma once

#include "capture/capture.h"

enum {
    PROF_RULER_HEIGHT = 26,
    PROF_HEADER_HEIGHT = 24,
    PROF_ROW_HEIGHT = 20,
};

/* A lane of a track, or a series. `y` is where it is with nothing scrolled. */
typedef struct {
    ProfTrack *track;
    ProfSeries *series;
    ProfLaneKind lane;
    double y, row_height;
    guint n_rows;
    ProfTrack *const *folded; /* more tracks that are drawn over the first */
    guint n_folded;
} ProfBand;

/* A header, and the bands below it. */
typedef struct {
    ProfTrack *track; /* or else NULL, for a series */
    ProfTrack *const *folded;
    guint n_folded;
    ProfSeries *series;
    double y, height;
    guint n_bands;
    ProfBand bands[PROF_LANE_KINDS];
} ProfPanel;

/* The marked frames, which do not scroll. Its `track` is NULL if there are none. */
ProfBand prof_layout_frames(const ProfCapture *capture);

/* Where the part that scrolls begins. */
double prof_layout_top(const ProfCapture *capture);

/* All zeros is the start. */
typedef struct {
    guint index;
    ProfPanel panel;
} ProfLayout;

/* Moves to the next panel: threads, fibers, spans, values, counters. FALSE after the last. */
gboolean prof_layout_next(ProfLayout *layout, ProfCapture *capture);

/* The height at which nothing would have to scroll. */
double prof_layout_height(ProfCapture *capture);
