/* The percentiles of any numbers. They are exact while few numbers differ, and else within 1%. */
#pragma once

#include <glib.h>

/* All zeros is empty. */
typedef struct {
    GHashTable *counts; /* by a number's bits, without the last few */
    int dropped_bits;
    guint64 count;
} ProfSpread;

typedef struct {
    double median, p90, p99;
} ProfPercentiles;

void prof_spread_clear(ProfSpread *spread);

/* NaN is left out. */
void prof_spread_add(ProfSpread *spread, double number);

/* The number that has `rank` others below it, of which there are more. */
double prof_spread_get_at_rank(const ProfSpread *spread, guint64 rank);

/* As for durations. They are 0 if it is empty, and are otherwise rounded toward 0. */
ProfPercentiles prof_spread_get_percentiles(const ProfSpread *spread);
