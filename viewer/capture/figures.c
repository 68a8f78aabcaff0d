#include "capture/figures.h"

const ProfFigureNames prof_figure_names[PROF_FIGURES] = {
    [PROF_FIGURE_COUNT] = {"Count", "count"},       [PROF_FIGURE_TOTAL] = {"Total", "total_ns"},
    [PROF_FIGURE_SELF] = {"Self", "self_ns"},       [PROF_FIGURE_MEAN] = {"Mean", "mean_ns"},
    [PROF_FIGURE_MEDIAN] = {"Median", "median_ns"}, [PROF_FIGURE_MIN] = {"Min", "min_ns"},
    [PROF_FIGURE_MAX] = {"Max", "max_ns"},
};

void prof_figures_of(const ProfStats *stats, guint64 figures[PROF_FIGURES])
{
    figures[PROF_FIGURE_COUNT] = stats->count;
    figures[PROF_FIGURE_TOTAL] = stats->total_ns;
    figures[PROF_FIGURE_SELF] = stats->self_ns;
    figures[PROF_FIGURE_MEAN] = prof_stats_mean_ns(stats);
    figures[PROF_FIGURE_MEDIAN] = prof_stats_median_ns(stats);
    figures[PROF_FIGURE_MIN] = stats->min_ns;
    figures[PROF_FIGURE_MAX] = stats->max_ns;
}

ProfWords prof_figure_words(ProfFigure figure, guint64 value)
{
    return figure == PROF_FIGURE_COUNT ? prof_words_count(value)
                                       : prof_words_duration((double)value);
}
