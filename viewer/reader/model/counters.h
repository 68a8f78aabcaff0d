/* Counters as a tree, by the slashes in their names: the units that they inherit, and the plots of
 * their sums. The caller holds the capture's lock. */
#pragma once

#include "reader/model/capture.h"

/* A branch of more counters than this has no plot of their sum, which would be slow to draw. */
enum {
    PROF_MOST_SUMMED = 256
};

/* The paths from the root down to a counter: "a", "a/b" and "a/b/c". It needs no lock. */
GStrv prof_counter_dup_paths(const char *name);

/* Gives each counter that has no unit that of the nearest one above it. For the indexer. */
void prof_capture_inherit_units(ProfCapture *capture);

/* Every series, and one for each further branch that has a sum of several counters: values, then
 * counters, each by name. */
const GPtrArray *prof_capture_get_plots(ProfCapture *capture);

/* These give NULL if there is none. The second is for a counter or a branch. */
ProfSeries *prof_capture_find_plot(ProfCapture *capture, ProfSeriesKey id);
ProfSeries *prof_capture_find_plot_at(ProfCapture *capture, const char *path);
