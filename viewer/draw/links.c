#include "draw/links.h"

#include "reader/query/gpu.h"

enum {
    MOST_DRAWN = 16
};

/* The middle of a row or, where that is not shown, of its header. FALSE if the track is hidden. */
static gboolean find_y(const ProfScene *scene, guint32 track_id, guint depth, double *y)
{
    const ProfLayout *layout = scene->view->layout;
    const ProfTrack *track = prof_capture_find_track(scene->capture, track_id);
    const ProfPanel *panel = track ? prof_layout_find_owner(layout, track) : NULL;
    if (!panel)
        return FALSE;
    gboolean scrolls = panel - (ProfPanel *)layout->panels->data >= layout->n_fixed;
    double top = panel->y - (scrolls ? scene->view->scroll_y : 0);
    ProfBand bands[PROF_LANES];
    *y = top + PROF_HEADER_HEIGHT / 2.0;
    for (guint i = 0,
               n = panel->flags & PROF_COLLAPSED ? 0 : prof_panel_get_bands(panel, top, bands);
         i < n; i++)
        if (bands[i].lane == PROF_LANE_BLOCKS)
            *y = bands[i].y + (MIN(depth, bands[i].n_rows - 1) + 0.5) * bands[i].row_height;
    *y = CLAMP(*y, scrolls ? layout->top : 0, scene->view->height + 8);
    return TRUE;
}

static void draw_link(const ProfScene *scene, const ProfLink *link)
{
    g_autofree ProfPick *issuer = g_new(ProfPick, 1);
    double from_y, to_y;
    prof_capture_pick_issuer(scene->capture, link, issuer);
    if (!find_y(scene, link->thread, issuer->is_set ? issuer->slice.depth : 0, &from_y) ||
        !find_y(scene, link->block.track, link->block.depth, &to_y))
        return;
    double from_x = prof_scene_near_x(scene, link->issued_ns),
           to_x = prof_scene_near_x(scene, link->block.begin_ns);
    cairo_t *cr = scene->cr;
    cairo_move_to(cr, from_x, from_y);
    cairo_curve_to(cr, from_x, (from_y + to_y) / 2, to_x, (from_y + to_y) / 2, to_x, to_y);
    cairo_stroke(cr);
    cairo_arc(cr, from_x, from_y, 3, 0, 2 * G_PI);
    cairo_fill(cr);
    cairo_arc(cr, to_x, to_y, 3, 0, 2 * G_PI);
    cairo_fill(cr);
}

void prof_draw_links(const ProfScene *scene)
{
    g_autoptr(GArray) links = prof_capture_dup_links(scene->capture, &scene->view->selection);
    prof_set_color(scene->cr, scene->painter->theme->text, 0.85);
    cairo_set_line_width(scene->cr, 1.5);
    for (guint i = 0; i < MIN(links->len, MOST_DRAWN); i++)
        draw_link(scene, &g_array_index(links, ProfLink, i));
}
