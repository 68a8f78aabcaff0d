#include "draw/ruler.h"

#include "base/words.h"

#include <math.h>

enum {
    HATCH_GAP = 10,
};

typedef struct {
    gint64 first_ns, last_ns, step_ns; /* since the capture's origin */
} Ticks;

/* The smallest of 1, 2 and 5 times a power of ten that leaves room for the labels. */
static Ticks find_ticks(const ProfScene *scene)
{
    const ProfView *view = scene->view;
    gint64 lead_ns = prof_capture_get_figures(scene->capture).origin.lead_ns;
    gint64 first_ns = MAX(lead_ns + (gint64)view->from_ns, 0),
           last_ns = MAX(lead_ns + (gint64)(view->from_ns + view->visible_ns), 0);
    gint64 step_ns = 1;
    for (int i = 0; step_ns < PROF_TIME_LIMIT_NS; i++) {
        double gap = (double)step_ns * view->width / view->visible_ns;
        if (gap >= PROF_LEAST_TICK_GAP &&
            gap >= 24 + 7.0 * (double)strlen(prof_words_moment(last_ns, last_ns, step_ns).text))
            break;
        step_ns = i % 3 == 1 ? step_ns / 2 * 5 : step_ns * 2;
    }
    return (Ticks){first_ns / step_ns * step_ns, last_ns, step_ns};
}

static double x_of(const ProfScene *scene, gint64 since_origin_ns)
{
    return prof_painter_snap(
        scene->painter,
        prof_scene_x(scene, prof_capture_get_origin_ns(scene->capture) + since_origin_ns));
}

void prof_draw_ruler(const ProfScene *scene)
{
    const ProfTheme *theme = scene->painter->theme;
    Ticks ticks = find_ticks(scene);
    prof_fill_box(scene->cr, theme->line, 1, 0, PROF_RULER_HEIGHT - 1, scene->view->width, 1);
    for (gint64 ns = ticks.first_ns; ns <= ticks.last_ns; ns += ticks.step_ns) {
        double x = x_of(scene, ns);
        double gap = x_of(scene, ns + ticks.step_ns) - x;
        prof_fill_box(scene->cr, theme->faint_text, 0.6, x, 7, 1, PROF_RULER_HEIGHT - 8);
        for (int i = 1; i < 5 && ticks.step_ns >= 5; i++)
            prof_fill_box(scene->cr, theme->faint_text, 0.4,
                          prof_painter_snap(scene->painter, x + gap * i / 5), PROF_RULER_HEIGHT - 5,
                          1, 4);

        /* A label that an edge cuts would read as another number. */
        ProfWords label = prof_words_moment(ns, ticks.last_ns, ticks.step_ns);
        double width = prof_painter_measure(scene->painter, label.text, PROF_TEXT_PLAIN);
        prof_set_color(scene->cr, theme->faint_text, 1);
        if (x + 5 >= 0 && x + 5 + width <= scene->view->width)
            prof_painter_write(scene->painter, scene->cr, label.text, PROF_TEXT_PLAIN, x + 5, 12,
                               width);
    }
}

void prof_draw_grid(const ProfScene *scene, double top)
{
    Ticks ticks = find_ticks(scene);
    for (gint64 ns = ticks.first_ns; ns <= ticks.last_ns; ns += ticks.step_ns)
        prof_fill_box(scene->cr, scene->painter->theme->line, 0.5, x_of(scene, ns), top, 1,
                      scene->view->height - top);
}

static void draw_hatch(const ProfScene *scene, double x, double width, double top)
{
    cairo_t *cr = scene->cr;
    const ProfTheme *theme = scene->painter->theme;
    double height = scene->view->height - top;
    prof_fill_box(cr, theme->band, 0.75, x, top, width, height);
    if (width < HATCH_GAP)
        return;

    cairo_save(cr);
    cairo_rectangle(cr, x, top, width, height);
    cairo_clip(cr);
    for (int i = 0; i * HATCH_GAP < width + height; i++) {
        cairo_move_to(cr, x + i * HATCH_GAP, top);
        cairo_rel_line_to(cr, -height, height);
    }
    prof_set_color(cr, theme->faint_text, 0.22);
    cairo_set_line_width(cr, 1);
    cairo_stroke(cr);
    cairo_restore(cr);

    double text_width = prof_painter_measure(scene->painter, "not recording", PROF_TEXT_PLAIN);
    prof_set_color(cr, theme->faint_text, 1);
    if (text_width + 12 < width)
        prof_painter_write(scene->painter, cr, "not recording", PROF_TEXT_PLAIN,
                           x + (width - text_width) / 2, top + 12, width);
}

void prof_draw_pauses(const ProfScene *scene, double top)
{
    const ProfCapture *capture = scene->capture;
    double drawn_to_x = 0;
    for (guint i = 0; i < prof_capture_get_pauses(capture)->len; i++) {
        ProfRange pause = g_array_index(prof_capture_get_pauses(capture), ProfRange, i);
        double from_x = MAX(prof_scene_near_x(scene, pause.from_ns), drawn_to_x);
        double to_x = prof_scene_near_x(scene, MIN(pause.to_ns, prof_capture_get_end_ns(capture)));
        if (to_x > from_x) {
            draw_hatch(scene, from_x, to_x - from_x, top);
            drawn_to_x = to_x;
        }
    }
}
