/* Makes a capture from part of one, or from several. */
#pragma once

#include "capture/write/save.h"

/* A range that is to stand alone. It keeps its frames' numbers, its times' origin and its budget.
 */
typedef struct {
    ProfRange range;
    gint64 budget_ns;       /* of a frame, or 0 for the capture's own */
    gboolean starts_afresh; /* it keeps none of those, as if nothing had been recorded before it */
} ProfExcerpt;

/* Saves a range. Nothing that was recorded outside it is in the file, but for the names and the
 * beginnings of what is open at its edges, and the counters' totals. */
gboolean prof_capture_cut(ProfCapture *capture, ProfExcerpt excerpt, const char *path,
                          const ProfProgress *progress, GError **error);

/* The same in a scratch file, loaded. */
ProfCapture *prof_capture_dup_range(ProfCapture *capture, ProfExcerpt excerpt,
                                    const ProfProgress *progress, GError **error);

/* Captures of one machine keep their times. Those of others are placed by their wall clocks. */
typedef struct {
    const char *const *paths; /* the first gives the result its facts, and its main thread */
    gboolean aligns_starts;   /* they all begin together instead */
} ProfMerge;

/* For prof_save_with(), or any empty file. `merge` is a ProfMerge. One input is open at a time. */
ProfFillFunc prof_fill_with_merge;
