#include "draw/markers.h"

#include "kinds/list.h"
#include "reader/query/facts.h"

#include <math.h>

enum {
    RADIUS = 4,
    /* Markers that are closer than this are drawn as one. */
    CELL_WIDTH = 3,
    LABEL_GAP = 3,
    NOTCH_SIZE = 3,
};

typedef struct {
    gboolean is_used, is_wanted;
    double x;
    guint64 count;
    guint32 descriptor;
    guint level; /* the highest wins */
    char *name;  /* of the latest, if that is known */
    gint64 time_ns;
} Marker;

typedef struct {
    const ProfScene *scene;
    ProfLane lane;
    gboolean holds; /* a text is in force until the next */
    int n;
    Marker *markers; /* the first is for all that lies before the view */
} Markers;

static void add_marker(const ProfSlice *slice, gboolean has_wanted, gpointer data)
{
    Markers *markers = data;
    if (slice->is_sample || slice->depth > 0)
        return;
    double x = prof_scene_x(markers->scene, slice->begin_ns);
    Marker *marker = &markers->markers[(int)CLAMP(floor(x / CELL_WIDTH) + 1, 0, markers->n - 1)];
    /* A match has been counted among the rest. */
    gboolean is_match = has_wanted && markers->scene->view->search;
    marker->count += is_match ? 0 : slice->count;
    guint level = markers->lane == PROF_LANE_MARKS ? (guint)slice->longest_ns : 0;
    if (marker->is_used && (marker->is_wanted != has_wanted ? marker->is_wanted
                            : marker->level != level        ? marker->level > level
                                                            : slice->end_ns < marker->time_ns))
        return;
    g_free(marker->name);
    *marker = (Marker){
        .is_used = TRUE,
        .is_wanted = has_wanted,
        .x = MAX(x, -2 * RADIUS),
        .count = marker->count,
        .descriptor = has_wanted && !is_match ? markers->scene->view->highlight : slice->descriptor,
        .level = level,
        .name = slice->count > 1 ? NULL : g_strdup(slice->name ? slice->name : ""),
        .time_ns = slice->end_ns,
    };
}

static char *dup_label(const Markers *markers, const Marker *marker)
{
    if (markers->holds)
        return g_strdup(marker->name ? marker->name : "…");
    if (marker->count > 1)
        return g_strdup(
            prof_words_counted(marker->count, markers->lane == PROF_LANE_MARKS ? "mark" : "event")
                .text);
    return prof_slice_dup_title(markers->scene->capture,
                                &(ProfSlice){.descriptor = marker->descriptor}, marker->name);
}

static void draw_marker(const Markers *markers, const Marker *marker, double y, double next_x)
{
    const ProfScene *scene = markers->scene;
    const ProfTheme *theme = scene->painter->theme;
    gboolean is_dimmed =
        !marker->is_wanted &&
        (markers->holds ? scene->view->search != NULL : prof_scene_dims(scene, marker->descriptor));
    guint32 color = prof_site_get_mark_color(
        prof_capture_find_site(scene->capture, marker->descriptor), marker->level);
    if (markers->lane == PROF_LANE_MARKS) {
        cairo_new_path(scene->cr);
        cairo_arc(scene->cr, marker->x, y, RADIUS, 0, 2 * G_PI);
    } else {
        cairo_move_to(scene->cr, marker->x, y - RADIUS - 1);
        cairo_rel_line_to(scene->cr, RADIUS, RADIUS + 1);
        cairo_rel_line_to(scene->cr, -RADIUS, RADIUS + 1);
        cairo_rel_line_to(scene->cr, -RADIUS, -RADIUS - 1);
    }
    prof_set_color(scene->cr, prof_mix(color, theme->text, 0.8), is_dimmed ? 0.25 : 1);
    cairo_fill(scene->cr);

    double x = MAX(marker->x + RADIUS, 0) + LABEL_GAP;
    double room = next_x - RADIUS - LABEL_GAP - x;
    if (room < 4 * RADIUS || (marker->x < -RADIUS && !markers->holds))
        return;
    g_autofree char *label = dup_label(markers, marker);
    prof_set_color(scene->cr, theme->text, is_dimmed ? 0.35 : 0.85);
    prof_painter_write(scene->painter, scene->cr, label, PROF_TEXT_PLAIN, x, y, room);
}

void prof_draw_markers(ProfScene *scene, const ProfBand *band)
{
    Markers markers = {scene, band->lane, band->series != NULL,
                       (int)(scene->view->width / CELL_WIDTH) + 2, NULL};
    markers.markers = g_new0(Marker, markers.n);
    prof_scene_query(scene, band, add_marker, &markers);
    prof_scene_query_matches(scene, band, add_marker, &markers);

    double next_x = scene->view->width + RADIUS;
    for (int i = markers.n - 1; i >= 0; i--) {
        Marker *marker = &markers.markers[i];
        if (!marker->is_used)
            continue;
        draw_marker(&markers, marker, band->y + band->row_height / 2, next_x);
        next_x = marker->x;
        g_free(marker->name);
    }
    g_free(markers.markers);
}

typedef struct {
    const ProfScene *scene;
    const ProfBand *band;
    double last_x[PROF_RUN_MAX_DEPTH + 1];
} Notches;

static void add_notch(const ProfSlice *slice, gboolean has_wanted G_GNUC_UNUSED, gpointer data)
{
    Notches *notches = data;
    double x = prof_scene_near_x(notches->scene, slice->begin_ns);
    double y = notches->band->y + slice->depth * notches->band->row_height - 1;
    /* Closer together, they would only be noise. */
    gboolean is_clear = x - notches->last_x[slice->depth] > 4 * NOTCH_SIZE;
    if (slice->depth == 0 || !is_clear || y < 0 || y > notches->scene->view->height)
        return;
    notches->last_x[slice->depth] = x;
    cairo_move_to(notches->scene->cr, x, y - NOTCH_SIZE - 1);
    cairo_rel_line_to(notches->scene->cr, NOTCH_SIZE, NOTCH_SIZE + 1);
    cairo_rel_line_to(notches->scene->cr, -2 * NOTCH_SIZE, 0);
}

void prof_draw_notches(ProfScene *scene, const ProfBand *band)
{
    if (band->track->n_rows[PROF_LANE_POINTS] < 2)
        return;
    Notches notches = {scene, band, {0}};
    prof_scene_query(scene, &(ProfBand){.track = band->track, .lane = PROF_LANE_POINTS}, add_notch,
                     &notches);
    prof_set_color(scene->cr, scene->painter->theme->block_text, 0.7);
    cairo_fill(scene->cr);
}
