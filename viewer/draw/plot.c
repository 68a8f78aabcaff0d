#include "draw/plot.h"

#include "draw/cells.h"

#include <math.h>

static void add_sample(const ProfSlice *slice, gboolean has_wanted G_GNUC_UNUSED, gpointer data)
{
    ProfPlot *plot = data;
    if (!slice->is_sample)
        return;
    double x = prof_scene_x(plot->scene, slice->end_ns) * plot->scene->painter->scale;
    ProfPlotColumn *column = &plot->columns[(int)CLAMP(floor(x) + 1, 0, plot->n)];
    column->least = column->time_ns ? fmin(column->least, slice->least) : slice->least;
    column->most = column->time_ns ? fmax(column->most, slice->most) : slice->most;
    if (slice->end_ns < column->time_ns)
        return;
    /* An array has no one value: its whole range holds. */
    gboolean is_range = isnan(slice->last) && plot->band->series->stats.last->point.is_array;
    column->time_ns = slice->end_ns;
    column->held_least = is_range ? slice->least : slice->last;
    column->held_most = is_range ? slice->most : slice->last;
}

/* Gives every column its range, with what holds from before it, and finds the range of them all. */
static void carry_forward(ProfPlot *plot)
{
    const ProfScene *scene = plot->scene;
    double end =
        prof_scene_x(scene, prof_capture_get_end_ns(scene->capture)) * scene->painter->scale + 1;
    ProfPlotColumn held =
        plot->columns[0].time_ns ? plot->columns[0] : (ProfPlotColumn){NAN, NAN, NAN, NAN, 0};
    plot->least = plot->most = NAN;
    for (int i = 1; i <= plot->n; i++) {
        ProfPlotColumn *column = &plot->columns[i];
        column->least = column->time_ns ? fmin(column->least, held.held_least)
                        : i > end       ? NAN
                                        : held.held_least;
        column->most = column->time_ns ? fmax(column->most, held.held_most)
                       : i > end       ? NAN
                                       : held.held_most;
        held = column->time_ns ? *column : held;
        plot->least = fmin(plot->least, column->least);
        plot->most = fmax(plot->most, column->most);
    }
}

static ProfPlot read_series(ProfScene *scene, const ProfBand *band)
{
    ProfPlot plot = {scene, band, prof_cells_count(scene),
                     .columns = g_new0(ProfPlotColumn, prof_cells_count(scene) + 1)};
    prof_scene_query(scene, band, add_sample, &plot);
    carry_forward(&plot);
    return plot;
}

/* Where several counters change in one pixel, their extremes may not have come together. The sum
 * of those is then only a bound, and all that is sure is what holds at the pixel's end. */
static ProfPlot read_sum(ProfScene *scene, const ProfBand *band)
{
    int n = prof_cells_count(scene);
    ProfPlot sum = {scene, band, n, g_new0(ProfPlotColumn, n + 1), NAN, .most = NAN};
    g_autofree struct {
        guint n_begun, n_changing;
        double held;
    } *counts = g_malloc0_n((gsize)n + 1, sizeof *counts);
    for (guint i = 0; i < band->series->parts->len; i++) {
        ProfBand own = *band;
        own.series = band->series->parts->pdata[i];
        g_autofree ProfPlotColumn *columns = read_series(scene, &own).columns;
        for (int x = 1; x <= n; x++) {
            if (isnan(columns[x].most))
                continue;
            sum.columns[x].least += columns[x].least;
            sum.columns[x].most += columns[x].most;
            counts[x].n_begun++;
            counts[x].n_changing += columns[x].least < columns[x].most;
            counts[x].held += columns[x].time_ns ? columns[x].held_most : columns[x].most;
        }
    }
    double sure_least = NAN, sure_most = NAN;
    for (int x = 1; x <= n; x++) {
        ProfPlotColumn *column = &sum.columns[x];
        if (counts[x].n_begun == 0) {
            column->least = column->most = NAN;
            continue;
        }
        sum.least = fmin(sum.least, column->least);
        sum.most = fmax(sum.most, column->most);
        sure_least = fmin(sure_least, counts[x].n_changing > 1 ? counts[x].held : column->least);
        sure_most = fmax(sure_most, counts[x].n_changing > 1 ? counts[x].held : column->most);
    }
    sum.is_least_bound = sum.least < sure_least;
    sum.is_most_bound = sum.most > sure_most;
    return sum;
}

ProfPlot prof_plot_read(ProfScene *scene, const ProfBand *band)
{
    return band->series->parts ? read_sum(scene, band) : read_series(scene, band);
}

static double y_of(const ProfPlot *plot, double number)
{
    /* Halved, since the difference of two large numbers may not be finite. */
    double share = plot->most > plot->least
                       ? (number / 2 - plot->least / 2) / (plot->most / 2 - plot->least / 2)
                       : 0.5;
    return prof_painter_snap(plot->scene->painter,
                             plot->band->y + (1 - share) * (plot->band->row_height - 2));
}

/* Adds a box for each stretch of equal columns: down to the floor, or over their range. */
static void add_boxes(const ProfPlot *plot, gboolean reaches_floor)
{
    double scale = plot->scene->painter->scale;
    const ProfPlotColumn *columns = plot->columns;
    for (int first = 1, end; first <= plot->n; first = end) {
        for (end = first + 1; end <= plot->n && columns[end].least == columns[first].least &&
                              columns[end].most == columns[first].most;)
            end++;
        if (isnan(columns[first].most))
            continue;
        double top = y_of(plot, columns[first].most);
        double bottom = reaches_floor ? plot->band->y + plot->band->row_height
                                      : y_of(plot, columns[first].least) + 1 + (scale - 1) / scale;
        cairo_rectangle(plot->scene->cr, (first - 1) / scale, top, (end - first) / scale,
                        bottom - top);
    }
}

static void draw_figure(const ProfPlot *plot, const char *prefix, double number, double x, double y)
{
    const ProfScene *scene = plot->scene;
    const ProfSeries *series = plot->band->series;
    ProfStyle style = prof_point_style(&series->stats.last->point, series->site->unit);
    /* The plot's own numbers are doubles, which cannot hold every large integer. */
    gboolean is_rough =
        style == PROF_STYLE_FLOAT || style == PROF_STYLE_DOUBLE || fabs(number) > 0x1p53;
    g_autofree char *text = g_strconcat(
        prefix, prof_words_number(number, is_rough ? PROF_STYLE_ROUGH : style).text, NULL);
    double width = prof_painter_measure(scene->painter, text, PROF_TEXT_PLAIN);
    x = MIN(x, scene->view->width - width - 20);
    prof_set_color(scene->cr, scene->painter->theme->background, 0.75);
    prof_rounded_box(scene->cr, x - 4, y - 7, width + 8, 14, 3);
    cairo_fill(scene->cr);
    prof_set_color(scene->cr, scene->painter->theme->faint_text, 1);
    prof_painter_write(scene->painter, scene->cr, text, PROF_TEXT_PLAIN, x, y, width);
}

static void add_match(const ProfSlice *slice, gboolean has_wanted G_GNUC_UNUSED, gpointer data)
{
    const ProfPlot *plot = data;
    double x = prof_scene_near_x(plot->scene, slice->begin_ns);
    cairo_rectangle(plot->scene->cr, x - 1, plot->band->y,
                    prof_scene_near_x(plot->scene, slice->end_ns) - x + 2, plot->band->row_height);
}

void prof_draw_plot(ProfScene *scene, const ProfBand *band)
{
    const ProfTheme *theme = scene->painter->theme;
    const ProfDescriptor *site = band->series->site;
    ProfPlot plot = prof_plot_read(scene, band);
    G_GNUC_UNUSED g_autofree ProfPlotColumn *columns = plot.columns;
    if (isnan(plot.most))
        return;
    if (site->limit) {
        plot.least = MIN(plot.least, MIN(0, (double)site->limit));
        plot.most = MAX(plot.most, (double)site->limit);
    }

    gboolean is_range = band->series->stats.last->point.is_array &&
                        prof_view_element_of(scene->view, band->series) == PROF_ALL_ELEMENTS;
    if (!is_range) {
        add_boxes(&plot, TRUE);
        prof_set_color(scene->cr, site->color, 0.22);
        cairo_fill(scene->cr);
    }
    add_boxes(&plot, FALSE);
    prof_set_color(scene->cr, prof_mix(site->color, theme->text, 0.8), is_range ? 0.45 : 1);
    cairo_fill(scene->cr);

    if (!band->series->parts)
        prof_scene_query_matches(scene, band, add_match, &plot);
    prof_set_color(scene->cr, theme->accent, 0.55);
    cairo_fill(scene->cr);

    if (site->limit) {
        double y = y_of(&plot, (double)site->limit);
        prof_fill_box(scene->cr, theme->very_slow_frame, 0.8, 0, y, scene->view->width, 1);
        draw_figure(&plot, "limit ", (double)site->limit, scene->view->width,
                    MIN(y + 9, band->y + band->row_height - 7));
    }
    if (plot.most > plot.least)
        draw_figure(&plot, plot.is_most_bound ? "≤ " : "", plot.most, 10, band->y + 7);
    draw_figure(&plot, plot.is_least_bound ? "≥ " : "", plot.least, 10,
                band->y + band->row_height - 7);
}
