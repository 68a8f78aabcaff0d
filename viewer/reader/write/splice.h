/* Makes a capture from part of one, or from several. */
#pragma once

#include "reader/write/save.h"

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

/* The same in an empty file, whose `path` is for errors. */
gboolean prof_capture_cut_into(ProfCapture *capture, ProfExcerpt excerpt,
                               const struct prof_file *file, const char *path,
                               const ProfProgress *progress, GError **error);

/* The same in a scratch file, loaded. */
ProfCapture *prof_capture_dup_range(ProfCapture *capture, ProfExcerpt excerpt,
                                    const ProfProgress *progress, GError **error);

/* What must be added to a capture's times to put them on the clock of another. Captures of one
 * machine keep their times. Those of others are placed by their wall clocks. */
gint64 prof_info_find_shift_ns(const struct prof_info *info, const struct prof_info *first);

typedef struct {
    const char *const *paths; /* the first gives the result its facts, and its main thread */
    gboolean aligns_starts;   /* they all begin together instead */
} ProfMerge;

/* How a merge gets at its inputs, which is the business of a layer above. */
typedef struct {
    ProfCapture *(*open)(const char *path, GError **error);
    gboolean (*prepare)(ProfCapture *capture, const ProfProgress *progress, GError **error);
} ProfOpener;

/* Fills an empty file, whose `path` is for errors. One input is open at a time. */
gboolean prof_splice_merge(const struct prof_file *file, const char *path, const ProfMerge *merge,
                           const ProfOpener *opener, const ProfProgress *progress, GError **error);
