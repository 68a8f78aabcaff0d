/* Graphs that have a number for each frame. They are chosen by name, so that the choice holds for
 * another run. The caller does not hold the lock. */
#pragma once

#include "reader/query/frames.h"

/* A graph's name is the first, or one of the others and a name. */
#define PROF_GRAPH_FRAME "frame"
#define PROF_GRAPH_SITE "site:"     /* the time of what ends in the frame, or a count of instants */
#define PROF_GRAPH_PLOT "plot:"     /* a value or a counter, as the frame ends */
#define PROF_GRAPH_THREAD "thread:" /* its self time, with a layer for each group */

typedef struct {
    const char *name; /* which lasts as long as the capture */
    guint32 color;
    double *numbers; /* by frame; NaN where there is none */
} ProfLayer;

typedef struct {
    ProfStyle style;
    GArray *layers; /* ProfLayer, which add up; there is none if the capture has no such thing */
} ProfGraph;

void prof_graph_free(ProfGraph *graph);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ProfGraph, prof_graph_free)

/* For the `n` frames that lie wholly in a range. NULL if that fails. */
ProfGraph *prof_graph_new(ProfCapture *capture, const char *name, ProfRange range,
                          const ProfFrame *frames, guint n, const ProfProgress *progress,
                          GError **error);
