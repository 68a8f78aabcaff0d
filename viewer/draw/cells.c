#include "draw/cells.h"

#include <math.h>

#define FAINTEST 0.6

int prof_cells_count(const ProfScene *scene)
{
    return (int)ceil(scene->view->width * scene->painter->scale);
}

void prof_cells_add(const ProfScene *scene, ProfCell *cells, const ProfSpan *span, float rank,
                    guint32 color, gboolean shows_edges)
{
    int scale = scene->painter->scale;
    double n = prof_cells_count(scene);
    double from = prof_scene_x(scene, span->begin_ns) * scale;
    double to = prof_scene_x(scene, span->end_ns) * scale;
    double density = span->end_ns > span->begin_ns ? (double)prof_span_covered_ns(span) /
                                                         (double)(span->end_ns - span->begin_ns)
                                                   : 0;
    if (shows_edges && span->count == 1 && to - from >= 4 * scale) {
        from = round(from);
        to = round(to) - 1;
    }
    int first = (int)CLAMP(floor(from), 0, n);
    int end = (int)CLAMP(MAX(ceil(to), floor(from) + 1), 0, n);
    for (int i = first; i < end; i++) {
        cells[i].coverage += (float)(density * (MIN(to, i + 1) - MAX(from, i)));
        if (rank > cells[i].rank) {
            cells[i].rank = rank;
            cells[i].color = color;
        }
    }
}

/* Opaque, or 0 for an empty cell. */
static guint32 pixel_of(const ProfScene *scene, const ProfCell *cell)
{
    double strength = FAINTEST + (1 - FAINTEST) * CLAMP(cell->coverage, 0, 1);
    return cell->rank > 0
               ? 0xff000000 | prof_mix(cell->color, scene->painter->theme->background, strength)
               : 0;
}

static void paint_as_shapes(const ProfScene *scene, const ProfCell *cells, double y, double height)
{
    double scale = scene->painter->scale;
    for (int first = 0, end, n = prof_cells_count(scene); first < n; first = end) {
        guint32 pixel = pixel_of(scene, &cells[first]);
        for (end = first + 1; end < n && pixel_of(scene, &cells[end]) == pixel;)
            end++;
        if (pixel)
            prof_fill_box(scene->cr, pixel, 1, first / scale, y, (end - first) / scale, height);
    }
}

/* One line of pixels, repeated downward, is ten times faster than a fill for each. */
static void paint_as_image(const ProfScene *scene, const ProfCell *cells, double y, double height)
{
    int n = prof_cells_count(scene);
    cairo_surface_t *line = cairo_image_surface_create(CAIRO_FORMAT_ARGB32, n, 1);
    guint32 *pixels = (guint32 *)cairo_image_surface_get_data(line);
    for (int i = 0; pixels && i < n; i++)
        pixels[i] = pixel_of(scene, &cells[i]);
    cairo_surface_mark_dirty(line);
    cairo_surface_set_device_scale(line, scene->painter->scale, scene->painter->scale);

    cairo_set_source_surface(scene->cr, line, 0, 0);
    cairo_pattern_set_extend(cairo_get_source(scene->cr), CAIRO_EXTEND_REPEAT);
    cairo_pattern_set_filter(cairo_get_source(scene->cr), CAIRO_FILTER_NEAREST);
    cairo_rectangle(scene->cr, 0, y, scene->view->width, height);
    cairo_fill(scene->cr);
    cairo_surface_destroy(line);
}

void prof_cells_paint(const ProfScene *scene, const ProfCell *cells, double y, double height)
{
    if (cairo_surface_get_type(cairo_get_target(scene->cr)) == CAIRO_SURFACE_TYPE_SVG)
        paint_as_shapes(scene, cells, y, height);
    else
        paint_as_image(scene, cells, y, height);
}
