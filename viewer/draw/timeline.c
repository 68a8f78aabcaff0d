#include "draw/timeline.h"

#include "capture/words.h"
#include "draw/rows.h"
#include "draw/ruler.h"

enum {
    HEADER_HEIGHT = 24,
    GAP = 4,
    /* How far beside a thin block the pointer may be. */
    PICK_REACH = 3,
};

static double frames_y(void)
{
    return PROF_RULER_HEIGHT + GAP;
}

/* Where the part that scrolls begins. */
static double threads_y(const ProfCapture *capture)
{
    return capture->frame_track ? frames_y() + PROF_ROW_HEIGHT + GAP - 1 : PROF_RULER_HEIGHT;
}

static double track_height(const ProfTrack *track)
{
    return HEADER_HEIGHT + 2 * GAP + track->n_depths * PROF_ROW_HEIGHT;
}

double prof_timeline_height(ProfCapture *capture)
{
    double height = threads_y(capture);
    for (guint i = 0; i < capture->tracks->len; i++)
        height += track_height(capture->tracks->pdata[i]);
    return height;
}

static void draw_header(const ProfScene *scene, const ProfTrack *track, double y)
{
    const ProfTheme *theme = scene->painter->theme;
    double width = scene->view->width;
    double middle_y = y + HEADER_HEIGHT / 2.0;
    prof_fill_box(scene->cr, theme->band, 1, 0, y, width, HEADER_HEIGHT);
    prof_set_color(scene->cr, theme->text, 1);
    double x = 10 + prof_painter_write(scene->painter, scene->cr, track->name, PROF_TEXT_BOLD, 10,
                                       middle_y, width / 2);

    g_autofree char *facts = g_strdup_printf("thread %" G_GUINT64_FORMAT " · %s%s", track->os_id,
                                             prof_words_counted(track->n_blocks, "block").text,
                                             track->has_ended ? " · ended" : "");
    prof_set_color(scene->cr, theme->faint_text, 1);
    prof_painter_write(scene->painter, scene->cr, facts, PROF_TEXT_PLAIN, x + 10, middle_y,
                       width - x - 20);
}

static void draw_threads(ProfScene *scene, double top)
{
    GPtrArray *tracks = prof_capture_get_tracks(scene->capture);
    double y = top - prof_painter_snap(scene->painter, scene->view->scroll_y);
    for (guint i = 0; i < tracks->len && y < scene->view->height; i++) {
        ProfTrack *track = tracks->pdata[i];
        double bottom = y + track_height(track);
        if (bottom > top) {
            prof_draw_rows(scene, track, PROF_LANE_BLOCKS, y + HEADER_HEIGHT + GAP, top);
            /* The name stays in view for as long as its thread does. */
            draw_header(scene, track, MIN(MAX(y, top), bottom - HEADER_HEIGHT));
        }
        y = bottom;
    }
}

void prof_draw_timeline(ProfScene *scene)
{
    cairo_t *cr = scene->cr;
    const ProfView *view = scene->view;
    ProfCapture *capture = scene->capture;
    double top = threads_y(capture);

    cairo_save(cr);
    cairo_rectangle(cr, 0, 0, view->width, view->height);
    cairo_clip(cr);
    prof_fill_box(cr, scene->painter->theme->background, 1, 0, 0, view->width, view->height);
    prof_draw_ruler(scene);
    prof_draw_grid(scene, PROF_RULER_HEIGHT);
    prof_draw_pauses(scene, PROF_RULER_HEIGHT);
    if (capture->frame_track)
        prof_draw_rows(scene, capture->frame_track, PROF_LANE_FRAMES, frames_y(), 0);

    cairo_rectangle(cr, 0, top, view->width, view->height - top);
    cairo_clip(cr);
    draw_threads(scene, top);
    cairo_restore(cr);
}

static void pick_near(ProfCapture *capture, const ProfView *view, ProfTrack *track,
                      ProfLaneKind kind, guint depth, double x, ProfPick *pick)
{
    /* Zoomed in past a nanosecond a pixel, rounding outward would reach into a neighbour. */
    ProfRange range = prof_view_range(view, capture, x, x + 1);
    prof_capture_pick(capture, track, kind, depth, range, pick);
    if (pick->is_set && (prof_view_x(view, capture, pick->span.end_ns) < x - 1 ||
                         prof_view_x(view, capture, pick->span.begin_ns) > x + 2)) {
        gint64 ns = pick->span.end_ns <= range.from_ns ? range.to_ns : range.from_ns;
        prof_capture_pick(capture, track, kind, depth, (ProfRange){ns, ns}, pick);
    }
    if (!pick->is_set)
        prof_capture_pick(capture, track, kind, depth,
                          prof_view_range(view, capture, x - PICK_REACH, x + PICK_REACH), pick);
}

void prof_timeline_pick(ProfCapture *capture, const ProfView *view, double x, double y,
                        ProfPick *pick)
{
    pick->is_set = FALSE;
    double top = threads_y(capture);
    if (capture->frame_track && y >= frames_y() && y < top)
        pick_near(capture, view, capture->frame_track, PROF_LANE_FRAMES, 0, x, pick);

    GPtrArray *tracks = prof_capture_get_tracks(capture);
    double track_y = top - view->scroll_y;
    for (guint i = 0; i < tracks->len && y >= MAX(track_y, top) + HEADER_HEIGHT; i++) {
        ProfTrack *track = tracks->pdata[i];
        double depth = (y - track_y - HEADER_HEIGHT - GAP) / PROF_ROW_HEIGHT;
        if (depth >= 0 && depth < track->n_depths)
            pick_near(capture, view, track, PROF_LANE_BLOCKS, (guint)depth, x, pick);
        track_y += track_height(track);
    }
}
