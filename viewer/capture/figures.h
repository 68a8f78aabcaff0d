/* The figures that every table of statistics has, so that all of them agree. */
#pragma once

#include "capture/stats.h"
#include "capture/words.h"

typedef enum {
    PROF_FIGURE_COUNT,
    PROF_FIGURE_TOTAL,
    PROF_FIGURE_SELF,
    PROF_FIGURE_MEAN,
    PROF_FIGURE_MEDIAN,
    PROF_FIGURE_MIN,
    PROF_FIGURE_MAX,
    PROF_FIGURES,
} ProfFigure;

typedef struct {
    const char *title; /* for people */
    const char *key;   /* for JSON and CSV */
} ProfFigureNames;

extern const ProfFigureNames prof_figure_names[PROF_FIGURES];

void prof_figures_of(const ProfStats *stats, guint64 figures[PROF_FIGURES]);
ProfWords prof_figure_words(ProfFigure figure, guint64 value);
