#include "draw/marks.h"

#include "reader/model/bookmarks.h"

enum {
    FLAG_HEIGHT = 18,
    FLAG_WIDTH = 12,
    NOTE_WIDTH = 160,
    PADDING = 5,
};

static void draw_range(const ProfScene *scene, double top, gboolean has_label)
{
    const ProfTheme *theme = scene->painter->theme;
    const ProfView *view = scene->view;
    ProfRange range = view->scope.range;
    double from_x = prof_scene_near_x(scene, range.from_ns),
           to_x = MAX(prof_scene_near_x(scene, range.to_ns), from_x + 1);
    prof_fill_box(scene->cr, theme->accent, 0.13, from_x, top, to_x - from_x, view->height - top);
    prof_fill_box(scene->cr, theme->accent, 0.9, from_x, top, 1, view->height - top);
    prof_fill_box(scene->cr, theme->accent, 0.9, to_x - 1, top, 1, view->height - top);
    if (!has_label || to_x < 0 || from_x > view->width)
        return;

    ProfWords duration = prof_words_duration((double)(range.to_ns - range.from_ns));
    double width =
        prof_painter_measure(scene->painter, duration.text, PROF_TEXT_BOLD) + 2 * PADDING;
    double x = CLAMP((MAX(from_x, 0) + MIN(to_x, view->width) - width) / 2, 0, view->width - width);
    prof_fill_box(scene->cr, theme->accent, 1, from_x, 0, to_x - from_x, 3);
    prof_rounded_box(scene->cr, x, 1, width, FLAG_HEIGHT + 2, 3);
    cairo_fill(scene->cr);
    prof_set_color(scene->cr, theme->background, 1);
    prof_painter_write(scene->painter, scene->cr, duration.text, PROF_TEXT_BOLD, x + PADDING,
                       3 + FLAG_HEIGHT / 2.0, width);
}

/* A note gives way to the next flag. */
static double flag_room(const ProfCapture *capture, const ProfView *view, guint i)
{
    const ProfBookmark *const *all =
        (const ProfBookmark *const *)prof_capture_get_bookmarks(capture)->pdata;
    double gap = i + 1 < prof_capture_get_bookmarks(capture)->len
                     ? prof_view_x(view, capture, all[i + 1]->time_ns) -
                           prof_view_x(view, capture, all[i]->time_ns)
                     : NOTE_WIDTH;
    return CLAMP(gap - 2, FLAG_WIDTH, NOTE_WIDTH);
}

static void draw_flag(const ProfScene *scene, const ProfBookmark *bookmark, double x, double room)
{
    double width = *bookmark->note
                       ? MIN(prof_painter_measure(scene->painter, bookmark->note, PROF_TEXT_PLAIN) +
                                 2 * PADDING,
                             room)
                       : FLAG_WIDTH;
    prof_set_color(scene->cr, bookmark->color, 1);
    prof_rounded_box(scene->cr, x, 3, width, FLAG_HEIGHT, 3);
    cairo_fill_preserve(scene->cr);
    prof_set_color(scene->cr, scene->painter->theme->text, bookmark->id == scene->view->bookmark);
    cairo_set_line_width(scene->cr, 1.5);
    cairo_stroke(scene->cr);
    prof_set_color(scene->cr, prof_text_color_on(scene->painter->theme, bookmark->color), 1);
    prof_painter_write(scene->painter, scene->cr, bookmark->note, PROF_TEXT_PLAIN, x + PADDING,
                       3 + FLAG_HEIGHT / 2.0, width - 2 * PADDING);
}

void prof_draw_marks(const ProfScene *scene, double top, gboolean has_labels)
{
    if (prof_scope_has_range(&scene->view->scope))
        draw_range(scene, top, has_labels);
    for (guint i = 0; i < prof_capture_get_bookmarks(scene->capture)->len; i++) {
        const ProfBookmark *bookmark = prof_capture_get_bookmarks(scene->capture)->pdata[i];
        double x = prof_scene_near_x(scene, bookmark->time_ns);
        if (x < 0 || x > scene->view->width)
            continue;
        prof_fill_box(scene->cr, bookmark->color, 1, x, top + 4, 1, scene->view->height - top - 4);
        if (has_labels)
            draw_flag(scene, bookmark, x, flag_room(scene->capture, scene->view, i));
    }
}

guint prof_find_bookmark_flag(const ProfCapture *capture, const ProfView *view, double x)
{
    for (guint i = prof_capture_get_bookmarks(capture)->len; i > 0; i--) {
        const ProfBookmark *bookmark = prof_capture_get_bookmarks(capture)->pdata[i - 1];
        /* Near enough without shaping the text. */
        double width = MIN(FLAG_WIDTH + 6.0 * (double)g_utf8_strlen(bookmark->note, -1),
                           flag_room(capture, view, i - 1));
        double from_x = prof_view_x(view, capture, bookmark->time_ns);
        if (x >= from_x - 3 && x <= from_x + width)
            return bookmark->id;
    }
    return 0;
}
