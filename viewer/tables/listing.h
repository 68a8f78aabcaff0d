/* A listing: a report's rows as they are shown. A large one takes a while to make. */
#pragma once

#include "tables/report.h"

/* All zeros lists every row, as the sheet would have them. */
typedef struct {
    const char *column; /* as prof_sheet_find_column() takes it */
    gboolean is_reversed;
    const char *filter; /* keeps rows that have this in one of their texts, in either case */
    guint top;          /* keeps the first so many; in a tree, under each parent */

    /* In a tree, rows are open down to this depth, or all if it is 0. Those whose keys are in the
     * set are the other way round. A filter opens the way to all that it keeps. */
    guint open_depth;
    GHashTable *toggled;
} ProfOrder;

typedef struct {
    ProfReport *report;
    GPtrArray *rows;
    guint64 columns; /* a bit for each that people see */
} ProfListing;

/* Figures go from the largest down, and texts in natural order, unless it is reversed. */
ProfListing *prof_listing_new(ProfReport *report, const ProfOrder *order);
ProfListing *prof_listing_ref(ProfListing *listing);
void prof_listing_unref(ProfListing *listing);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ProfListing, prof_listing_unref)

/* The bits of the columns whose titles are not among those that are to be hidden. */
guint64 prof_listing_get_columns(const ProfListing *listing, const char *const *hidden);
