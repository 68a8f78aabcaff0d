/* Writes the records of a capture, or of a range of it, into another, with new numbers for its
 * tracks and sites. What is open at an edge of the range stays open, and so is cut. */
#pragma once

#include "base/progress.h"
#include "reader/write/site_union.h"

/* All that it points to is lent. */
typedef struct {
    ProfInputCapture input;
    ProfRange range;
    gboolean is_one_of_several;

    ProfWriter *writer;
    ProfSiteUnion *sites;
    guint32 *n_tracks; /* that have ids so far */
} ProfTransferSpec;

typedef struct ProfTransfer ProfTransfer;

ProfTransfer *prof_transfer_new(const ProfTransferSpec *spec);
void prof_transfer_free(ProfTransfer *transfer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ProfTransfer, prof_transfer_free)

/* For an input that is still growing: writes what has been indexed since the last call, and the
 * sites that have been defined or changed, whether or not they are used. */
gboolean prof_transfer_catch_up(ProfTransfer *transfer, GError **error);

/* Writes all the rest. */
gboolean prof_transfer_finish(ProfTransfer *transfer, const ProfProgress *progress, GError **error);
