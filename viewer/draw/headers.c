#include "draw/headers.h"

#include "draw/rows.h"
#include "reader/query/facts.h"

enum {
    SUMMARY_HEIGHT = 4
};

static char *dup_folded_facts(const ProfPanel *panel)
{
    guint64 n_blocks = panel->track->n_blocks;
    for (guint i = 0; i < panel->n_folded; i++)
        n_blocks += panel->folded[i]->n_blocks;
    return g_strdup_printf(
        "%s that have ended, drawn together · %s",
        prof_words_counted(panel->n_folded + 1, prof_track_name_kind(panel->track)).text,
        prof_words_counted(n_blocks, "block").text);
}

static char *dup_track_facts(const ProfTrack *track)
{
    if (track->kind == PROF_TRACK_SHARED)
        return g_strdup("");
    GString *text = g_string_new(prof_track_name_kind(track));
    if (track->os_id)
        g_string_append_printf(text, " %" G_GUINT64_FORMAT, track->os_id);
    g_string_append_printf(text, " · %s", prof_words_counted(track->n_blocks, "block").text);
    if (track->n_events > 0)
        g_string_append_printf(text, " · %s", prof_words_counted(track->n_events, "event").text);
    if (track->has_ended && track->kind != PROF_TRACK_QUEUE)
        g_string_append(text, " · ended");
    if (prof_track_explain_switches(track))
        g_string_append_printf(text, " · no context switches: %s",
                               prof_track_explain_switches(track));
    return g_string_free(text, FALSE);
}

static char *dup_series_facts(const ProfView *view, const ProfSeries *series)
{
    const struct prof_point *last = &series->stats.last->point;
    if (series->parts)
        return g_strconcat("sum of ", prof_words_counted(series->parts->len, "counter").text, NULL);
    if (last->kind == PROF_KIND_COUNTER)
        return g_strconcat("counter · ", prof_words_counted(series->stats.count, "update").text,
                           NULL);
    int element = prof_view_element_of(view, series);
    g_autofree char *shown = element == PROF_ALL_ELEMENTS
                                 ? g_strdup(last->is_array ? " · range of all elements" : "")
                                 : g_strdup_printf(" · element %d", element);
    return g_strconcat(prof_point_type_name(last).text, " · ",
                       prof_words_counted(series->stats.count, "value").text, shown, NULL);
}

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
    g_autofree char *title = panel->series ? prof_series_dup_title(panel->series)
                                           : prof_track_dup_title(panel->track, scene->capture);
    g_autofree char *own_facts = panel->series     ? dup_series_facts(view, panel->series)
                                 : panel->n_folded ? dup_folded_facts(panel)
                                                   : dup_track_facts(panel->track);
    g_autofree char *facts =
        g_strconcat(panel->flags & PROF_PINNED ? "pinned · " : "", own_facts, NULL);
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
    const ProfLayout *layout = scene->view->layout;
    g_autoptr(GString) text = g_string_new("Not shown: ");
    if (layout->n_idle > 0)
        g_string_append_printf(text, "%s with nothing in view%s",
                               prof_words_counted(layout->n_idle, "thread").text,
                               layout->n_hidden ? ", and " : "");
    if (layout->n_hidden > 0)
        g_string_append_printf(text, "%s hidden", prof_words_count(layout->n_hidden).text);
    prof_set_color(scene->cr, scene->painter->theme->faint_text, 1);
    prof_painter_write(scene->painter, scene->cr, text->str, PROF_TEXT_PLAIN, PROF_ARROW_WIDTH,
                       y + PROF_HEADER_HEIGHT / 2.0, scene->view->width);
}
