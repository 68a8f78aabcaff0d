#include "draw/cells.h"

#include <math.h>

#define FAINTEST 0.6

int prof_cells_count(const ProfScene *scene)
{
    return (int)ceil(scene->view->width * scene->painter->scale);
}

ProfGrid prof_grid_of(const ProfScene *scene)
{
    const ProfView *view = scene->view;
    int scale = scene->painter->scale;
    return (ProfGrid){prof_cells_count(scene), scale, prof_capture_get_begin_ns(scene->capture),
                      view->from_ns, view->width * scale / view->visible_ns};
}

void prof_cells_add_wide(const ProfGrid *grid, ProfCell *cells, const ProfSlice *slice,
                         ProfCell entry, gboolean shows_edges)
{
    double from = prof_grid_place(grid, slice->begin_ns), to = prof_grid_place(grid, slice->end_ns);
    double density = to > from ? entry.coverage / (to - from) : 0;
    if (to < 0 || from >= grid->n_cells)
        return;
    gboolean has_edges = shows_edges && slice->count == 1 && to - from >= 4 * grid->scale;
    from = MAX(from, 0);
    to = MIN(to, grid->n_cells + 1);
    if (has_edges) {
        from = (int)(from + 0.5);
        to = (int)(to + 0.5) - 1;
    }
    for (int i = (int)from; i < grid->n_cells && (i < to || (i == (int)from && !has_edges)); i++)
        prof_cell_enter(&cells[i], entry, (float)(density * (MIN(to, i + 1) - MAX(from, i))));
}

/* Opaque, or 0 for an empty cell. */
static inline guint32 pixel_of(const ProfScene *scene, const ProfCell *cell)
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
