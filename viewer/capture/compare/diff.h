/* What changed from the runs of A to the runs of B, site by site, and whether that is more than
 * noise. docs/figures.md describes the method. */
#pragma once

#include "capture/compare/measure.h"
#include "capture/report/report.h"

typedef enum {
    PROF_SLOWER,
    PROF_FASTER,
    PROF_NEW,
    PROF_GONE,
    PROF_UNCLEAR,
    PROF_TOO_FEW, /* calls to tell */
    PROF_SAME,
} ProfVerdict;

/* For people and for --statistic. The list ends with NULL. */
extern const char *const prof_statistic_names[];

typedef struct {
    ProfVerdict verdict;
    gint64 values[2];                         /* in A and in B, or PROF_NO_NUMBER */
    double change, least_change, most_change; /* 0.1 is 10% slower; NaN if that is not known */
} ProfJudgement;

typedef struct {
    ProfRow row;
    ProfJudgement main; /* of the statistic that was asked for */
    ProfJudgement p99, max, over_budget;
    gboolean is_unreliable;
    guint32 ids[2]; /* of the site in each side's first run, or PROF_NO_DESCRIPTOR */
    gint64 counts[2], means_ns[2], self_means_ns[2]; /* counts are for each run */
    double mean_change;
    double calls_change; /* for each frame, if both have marked frames, and else in all */
    gint64 impact_ns;    /* that the change adds to a run of B, if it is real */
} ProfChange;

typedef struct {
    ProfCapture *first; /* of A's runs */
    GPtrArray *runs[2]; /* ProfMeasures, at least one each */
    ProfStatistic statistic;
    gint64 budget_ns; /* with which they were measured */
} ProfRuns;

/* Marked frames have a row too. Each row's `site` is the first capture's, or NULL. The note says
 * whether the load differed, and what would settle the unclear. */
ProfReport *prof_report_runs(const ProfRuns *runs);

/* The same for the medians of two captures. A budget of 0 is the first one's own. */
ProfReport *prof_report_changes(ProfCapture *const captures[2], const ProfScope *const scopes[2],
                                gint64 budget_ns, const ProfProgress *progress, GError **error);
