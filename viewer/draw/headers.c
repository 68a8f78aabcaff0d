#include "draw/headers.h"

#include "draw/rows.h"
#include "view/captions.h"

enum {
    SUMMARY_HEIGHT = 4
};

static void draw_arrow(const ProfScene *scene, gboolean is_collapsed, double middle_y)
{
    cairo_save(scene->cr);
    cairo_translate(scene->cr, PROF_ARROW_WIDTH / 2.0 + 1, middle_y);
    cairo_rotate(scene->cr, is_collapsed ? -G_PI / 2 : 0);
    cairo_move_to(scene->cr, -4, -2);
    cairo_line_to(scene->cr, 0, 2);
    cairo_line_to(scene->cr, 4, -2);
    prof_set_color(scene->cr, scene->painter->theme->faint_text, 1);
    cairo_set_line_width(scene->cr, 1.5);
    cairo_stroke(scene->cr);
    cairo_restore(scene->cr);
}

void prof_draw_header(ProfScene *scene, const ProfPanel *panel, double y)
{
    const ProfTheme *theme = scene->painter->theme;
    const ProfView *view = scene->view;
    double middle_y = y + PROF_HEADER_HEIGHT / 2.0;
    g_autofree char *title = prof_panel_dup_title(panel, scene->capture),
                    *facts = prof_panel_dup_note(panel, prof_view_element_of(view, panel->series));
    gboolean is_chosen =
        panel->series
            ? panel->series == view->series
            : view->scope.tracks &&
                  g_hash_table_contains(view->scope.tracks, GUINT_TO_POINTER(panel->track->id));
    prof_fill_box(scene->cr, prof_mix(theme->accent, theme->band, is_chosen ? 0.25 : 0), 1, 0, y,
                  view->width, PROF_HEADER_HEIGHT);
    draw_arrow(scene, panel->flags & PROF_COLLAPSED, middle_y);
    prof_set_color(scene->cr, theme->text, 1);
    double x =
        PROF_ARROW_WIDTH + prof_painter_write(scene->painter, scene->cr, title, PROF_TEXT_BOLD,
                                              PROF_ARROW_WIDTH, middle_y, view->width / 2);
    prof_set_color(scene->cr, theme->faint_text, 1);
    prof_painter_write(scene->painter, scene->cr, facts, PROF_TEXT_PLAIN, x + 10, middle_y,
                       view->width - x - 20);

    /* A collapsed thread keeps a line of its top-level blocks. */
    if (panel->flags & PROF_COLLAPSED && panel->track)
        prof_draw_rows(scene,
                       &(ProfBand){panel->track, NULL, PROF_LANE_BLOCKS,
                                   y + PROF_HEADER_HEIGHT - SUMMARY_HEIGHT + 1, SUMMARY_HEIGHT, 1,
                                   panel->folded, .n_folded = panel->n_folded},
                       0);
}

void prof_draw_layout_note(const ProfScene *scene, double y)
{
    g_autofree char *text = prof_layout_dup_note(scene->view->layout);
    prof_set_color(scene->cr, scene->painter->theme->faint_text, 1);
    prof_painter_write(scene->painter, scene->cr, text, PROF_TEXT_PLAIN, PROF_ARROW_WIDTH,
                       y + PROF_HEADER_HEIGHT / 2.0, scene->view->width);
}
