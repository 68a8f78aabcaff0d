/* The rows of reports on values and counters. */
#pragma once

#include "tables/report.h"
#include "tables/spread.h"

typedef struct {
    ProfRow row;
    ProfSeriesKey id;
    ProfSeriesStats stats; /* `last` is the report's, and is NULL where nothing was recorded */
    ProfPercentiles percentiles; /* of a value */

    /* Counters are a tree, by the slashes in their names. A branch need not be one itself. */
    const char *path;
    /* Its own last total, and those of all below it. Totals in different units have no sum. */
    long double sum;
    gboolean has_sum;
    enum prof_unit unit;
    guint n_counters;
} ProfSeriesRow;

/* The figures of values, as they are gathered: ProfSeriesStats by ProfSeriesKey. */
GHashTable *prof_series_table_new(void);
void prof_series_table_add(GHashTable *table, const struct prof_point *point, gboolean is_update);

/* Fills an empty report from such a table. */
void prof_report_add_values(ProfReport *report, GHashTable *table);

/* What the two kinds share. */
ProfSeriesRow *prof_series_row_fill(ProfSeriesRow *row, ProfReport *report, ProfSeriesKey id,
                                    const ProfSeriesStats *stats);
enum {
    PROF_SERIES_VARIABLE,
    PROF_SERIES_TYPE,
    PROF_SERIES_COUNT,
    PROF_SERIES_LAST,
    PROF_SERIES_LEAST,
    PROF_SERIES_MOST,
    PROF_SERIES_MEAN,
};
ProfCellFunc prof_cell_of_series;
void prof_report_add_counters(ProfReport *report, GHashTable *table);
