/* A value or a counter over time. Each pixel shows the least and the most that it had there. */
#pragma once

#include "draw/scene.h"

/* The samples in one device pixel. After the last of them, `held` is in force. */
typedef struct {
    double least, most;
    double held_least, held_most;
    gint64 time_ns; /* of the last; 0 while there is none */
} ProfPlotColumn;

typedef struct {
    const ProfScene *scene;
    const ProfBand *band;
    int n;
    ProfPlotColumn *columns; /* the first is for all that lies before the view */
    double least, most;
    gboolean is_least_bound, is_most_bound; /* of a sum: it may never have been reached */
} ProfPlot;

/* Its columns are for g_free(). They are NaN where there is nothing. */
ProfPlot prof_plot_read(ProfScene *scene, const ProfBand *band);

void prof_draw_plot(ProfScene *scene, const ProfBand *band);
