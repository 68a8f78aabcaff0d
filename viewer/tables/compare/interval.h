/* The statistics of a comparison: 99% intervals for a figure, and for the ratio of two. Noise in
 * times multiplies, so the work is done on logarithms. docs/figures.md gives the reasons. */
#pragma once

#include "reader/model/stats.h"

/* Stands for a time of 0, which has no logarithm, and rounds to that. */
#define PROF_LEAST_NS 0.4

/* Each is above 0, but an end that is unknown is 0 or infinite. */
typedef struct {
    double value, low, high;
} ProfInterval;

enum {
    PROF_MOST_BATCHES = 20,
    PROF_FEWEST_BATCHES = 5,
};

/* Calls that follow each other. */
typedef struct {
    float median_ns, mean_ns;
    float fast_ns; /* a tenth of them take less */
    float error;   /* of the median's logarithm, if the calls were independent; NaN for too few */
} ProfBatch;

typedef struct {
    int n;
    ProfBatch all[PROF_MOST_BATCHES];
} ProfBatches;

/* From some or all of its durations, which it reorders, and the mean of all. */
ProfBatch prof_batch_new(double *durations_ns, guint n, double mean_ns);

/* How many standard deviations an interval reaches, in a table of that many rows. Among many, some
 * would be beyond a 99% interval by chance. */
double prof_interval_find_z(guint n_rows);

/* Of one run. */

ProfInterval prof_interval_of_median(const ProfBatches *batches, double z);
ProfInterval prof_interval_of_mean(const ProfBatches *batches, double mean_ns, double z);
ProfInterval prof_interval_of_percentile(const ProfStats *stats, guint percent, double z);
ProfInterval prof_interval_of_share(gint64 n_events, gint64 n_chances);

/* Of B over A. */

/* For the medians of two runs, batch by batch. */
ProfInterval prof_interval_of_paired(const ProfBatches *a, const ProfBatches *b, double z);

/* For any figure of any number of runs. It gives the typical value of each side too. */
ProfInterval prof_interval_of_ratio(const GArray *a, const GArray *b, double z, double typical[2]);
