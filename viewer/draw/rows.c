#include "draw/rows.h"

#include "capture/words.h"
#include "draw/cells.h"

#include <math.h>

enum {
    /* From this width on, a block is a shape of its own, and may have a label. */
    SHAPE_WIDTH = 16,
    PADDING = 5,
    CUT_FADE_WIDTH = 24,
};

#define DIMMED 0.22
#define LIT_RANK_BOOST 1e20F

typedef struct {
    ProfScene *scene;
    guint32 track;
    double y;
    guint first_depth, end_depth;
    ProfCell **cells; /* by visible row; NULL until it has a narrow span */
    double median_frame_ns;
} Rows;

guint32 prof_frame_color(const ProfTheme *theme, double duration_ns, double median_ns)
{
    return duration_ns > 2 * median_ns     ? theme->very_slow_frame
           : duration_ns > 1.5 * median_ns ? theme->slow_frame
                                           : theme->frame;
}

char *prof_span_dup_title(ProfCapture *capture, const ProfSpan *span, const char *name)
{
    if (span->descriptor == PROF_DESCRIPTOR_FRAME)
        return g_strconcat("Frame ", prof_words_count((guint64)span->frame_number).text, NULL);
    return g_strdup(name && *name ? name
                                  : prof_capture_get_descriptor(capture, span->descriptor)->name);
}

static guint32 color_of(const Rows *rows, const ProfSpan *span, gboolean is_dimmed)
{
    const ProfTheme *theme = rows->scene->painter->theme;
    if (span->descriptor == PROF_DESCRIPTOR_FRAME)
        return prof_mix(prof_frame_color(theme, span->longest_ns, rows->median_frame_ns),
                        theme->background, 0.45);
    return prof_mix(prof_capture_get_descriptor(rows->scene->capture, span->descriptor)->color,
                    theme->background, is_dimmed ? DIMMED : theme->block_strength);
}

/* A cut end fades out. */
static void set_source(const ProfScene *scene, const ProfSpan *span, guint32 color, double from_x,
                       double to_x)
{
    gboolean fades_in = span->cut & PROF_CUT_BEGIN && from_x >= 0;
    gboolean fades_out = span->cut & PROF_CUT_END && to_x <= scene->view->width;
    if (!fades_in && !fades_out) {
        prof_set_color(scene->cr, color, 1);
        return;
    }
    double fade = MIN(CUT_FADE_WIDTH / (to_x - from_x), 0.5);
    const double stops[][2] = {
        {0, fades_in ? 0.1 : 1}, {fade, 1}, {1 - fade, 1}, {1, fades_out ? 0.1 : 1}};
    cairo_pattern_t *pattern = cairo_pattern_create_linear(from_x, 0, to_x, 0);
    for (size_t i = 0; i < G_N_ELEMENTS(stops); i++)
        cairo_pattern_add_color_stop_rgba(pattern, stops[i][0], (color >> 16 & 0xff) / 255.0,
                                          (color >> 8 & 0xff) / 255.0, (color & 0xff) / 255.0,
                                          stops[i][1]);
    cairo_set_source(scene->cr, pattern);
    cairo_pattern_destroy(pattern);
}

/* The label keeps to the part of the block that is in view. */
static void draw_label(const ProfScene *scene, const ProfSpan *span, guint32 color, double from_x,
                       double to_x, double y)
{
    double x = MAX(from_x, 0) + PADDING;
    double room = MIN(to_x, scene->view->width) - PADDING + 2 - x;
    if (room < PADDING)
        return;
    g_autofree char *title = prof_span_dup_title(scene->capture, span, span->name);
    prof_set_color(scene->cr, color, 1);
    double used =
        prof_painter_write(scene->painter, scene->cr, title, PROF_TEXT_PLAIN, x, y, room) +
        PADDING + 1;
    if (room - used < 36 || used <= PADDING + 1)
        return;

    g_autofree char *duration =
        g_strconcat(span->cut ? "cut, over " : "",
                    prof_words_duration((double)(span->end_ns - span->begin_ns)).text, NULL);
    prof_set_color(scene->cr, color, 0.62);
    if (prof_painter_measure(scene->painter, duration, PROF_TEXT_PLAIN) <= room - used)
        prof_painter_write(scene->painter, scene->cr, duration, PROF_TEXT_PLAIN, x + used, y, room);
}

static void draw_shape(const Rows *rows, const ProfSpan *span, gboolean is_dimmed)
{
    const ProfScene *scene = rows->scene;
    const ProfTheme *theme = scene->painter->theme;
    double from_x = prof_scene_near_x(scene, span->begin_ns);
    double to_x = prof_scene_near_x(scene, span->end_ns) - 1.0 / scene->painter->scale;
    double y = rows->y + span->depth * PROF_ROW_HEIGHT;

    set_source(scene, span, color_of(rows, span, is_dimmed), from_x, to_x);
    prof_rounded_box(scene->cr, from_x, y, to_x - from_x, PROF_ROW_HEIGHT - 1, 3);
    cairo_fill(scene->cr);
    guint32 text_color = is_dimmed                                   ? theme->faint_text
                         : span->descriptor == PROF_DESCRIPTOR_FRAME ? theme->text
                                                                     : theme->block_text;
    draw_label(scene, span, text_color, from_x, to_x, y + (PROF_ROW_HEIGHT - 1) / 2.0);
}

static void add_span(const ProfSpan *span, gboolean has_wanted, gpointer data)
{
    Rows *rows = data;
    const ProfScene *scene = rows->scene;
    if (span->depth < rows->first_depth || span->depth >= rows->end_depth)
        return;
    gboolean is_dimmed = scene->view->highlight != PROF_NO_DESCRIPTOR && !has_wanted &&
                         span->descriptor != PROF_DESCRIPTOR_FRAME;
    double width =
        (double)(span->end_ns - span->begin_ns) * scene->view->width / scene->view->span_ns;
    if (span->count == 1 && width >= SHAPE_WIDTH) {
        draw_shape(rows, span, is_dimmed);
        return;
    }

    ProfCell **cells = &rows->cells[span->depth - rows->first_depth];
    if (!*cells)
        *cells = g_new0(ProfCell, prof_cells_count(scene));
    ProfSpan shown = *span;
    shown.descriptor = has_wanted ? scene->view->highlight : span->descriptor;
    prof_cells_add(scene, *cells, span, (span->longest_ns + 1) * (has_wanted ? LIT_RANK_BOOST : 1),
                   color_of(rows, &shown, is_dimmed), TRUE);
}

static void draw_selection(const Rows *rows, ProfLaneKind kind)
{
    const ProfScene *scene = rows->scene;
    const ProfPick *pick = &scene->view->selection;
    if (!pick->is_set || pick->track != rows->track ||
        (pick->span.descriptor == PROF_DESCRIPTOR_FRAME) != (kind == PROF_LANE_FRAMES))
        return;
    double from_x = prof_scene_near_x(scene, pick->span.begin_ns);
    double to_x = prof_scene_near_x(scene, pick->span.end_ns);
    prof_set_color(scene->cr, scene->painter->theme->text, 1);
    prof_rounded_box(scene->cr, from_x, rows->y + pick->span.depth * PROF_ROW_HEIGHT,
                     MAX(to_x - from_x - 1, 3), PROF_ROW_HEIGHT - 1, 3);
    cairo_set_line_width(scene->cr, 2);
    cairo_stroke(scene->cr);
}

void prof_draw_rows(ProfScene *scene, ProfTrack *track, ProfLaneKind kind, double y, double top)
{
    double n_depths = kind == PROF_LANE_FRAMES ? 1 : track->n_depths;
    const ProfStats *frames =
        &prof_capture_get_descriptor(scene->capture, PROF_DESCRIPTOR_FRAME)->stats;
    Rows rows = {
        .scene = scene,
        .track = track->id,
        .y = y,
        .first_depth = (guint)CLAMP(floor((top - y) / PROF_ROW_HEIGHT), 0, n_depths),
        .end_depth = (guint)CLAMP(ceil((scene->view->height - y) / PROF_ROW_HEIGHT), 0, n_depths),
        .median_frame_ns = kind == PROF_LANE_FRAMES ? (double)prof_stats_median_ns(frames) : 0,
    };
    if (rows.first_depth >= rows.end_depth)
        return;

    rows.cells = g_new0(ProfCell *, rows.end_depth - rows.first_depth);
    prof_scene_query(scene, track, kind, add_span, &rows);
    for (guint depth = rows.first_depth; depth < rows.end_depth; depth++) {
        g_autofree ProfCell *cells = rows.cells[depth - rows.first_depth];
        if (cells)
            prof_cells_paint(scene, cells, y + depth * PROF_ROW_HEIGHT, PROF_ROW_HEIGHT - 1);
    }
    g_free(rows.cells);
    draw_selection(&rows, kind);
}
