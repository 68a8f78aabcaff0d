/* Why frames were slow. Each site's excess over a typical frame is split, exactly, into running,
 * pre-empted and waiting. Samples and waits then say what is behind the first and the last. */
#pragma once

#include "reader/query/frames.h"
#include "tables/report.h"
#include "tables/why/cause.h"

typedef struct {
    ProfFrame frame;
    gint64 typical_ns;
    /* ProfCause, largest first, which add up to the excess. None if the frame was not slow. */
    GArray *causes;
} ProfWhy;

/* A ProfWhy for each of the frames, which are in order. NULL if it fails. `note` may be set to a
 * sentence on what they were compared with. */
GArray *prof_capture_dup_whys(ProfCapture *capture, const ProfScope *scope, const ProfFrame *frames,
                              guint n, char **note, const ProfProgress *progress, GError **error);

/* The frame that a snapshot was saved for, or that has the most of that. FALSE if there is none. */
gboolean prof_capture_find_offending_frame(ProfCapture *capture, ProfFrame *frame);

/* The frame whose times are the range, or one with no number that has them. */
ProfFrame prof_capture_find_frame_of(ProfCapture *capture, ProfRange range);

/* A row of prof_table_why. Its site is its function, or else its block. */
typedef struct {
    ProfRow row;
    ProfCause cause;
    const char *kind, *thread, *block, *location;
    gint64 n_samples, time_ns;
} ProfCauseRow;

/* Fills an empty report of that table. */
void prof_why_fill_report(ProfReport *report, const ProfWhy *why);
