/* Writes the records of a capture, or of a range of it, into another, with new numbers for its
 * tracks and sites. What is open at an edge of the range stays open, and so is cut. */
#pragma once

#include "base/progress.h"
#include "reader/write/writer.h"

typedef struct {
    ProfCapture *capture;
    ProfRange range;
    gint64 shift_ns;       /* is added to every time, and is not negative */
    guint32 first_process; /* the number that its process 0 gets */
    gboolean is_one_of_several;

    /* The new id of a site that is used, once for each; or PROF_NO_DESCRIPTOR if there is none
     * left. */
    guint32 (*define)(const ProfDescriptor *site, gpointer data);
    gpointer data;
    guint32 *n_tracks; /* that have ids so far */
} ProfTransfer;

gboolean prof_transfer(const ProfTransfer *transfer, ProfWriter *writer,
                       const ProfProgress *progress, GError **error);
