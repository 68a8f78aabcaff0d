/* What choosing a row of the pane does. */
#include "gui/tables/pane-private.h"

#include "reader/model/counters.h"
#include "tables/compare/diff.h"
#include "tables/lists.h"
#include "tables/series.h"

const ProfRow *prof_pane_get_chosen(ProfPane *self)
{
    return self->topic == PROF_TOPIC_FLAME ? prof_flame_graph_get_view(self->flame)->chosen
                                           : prof_sheet_table_get_chosen(self->table);
}

static const ProfSeriesRow *get_series_row(ProfPane *self)
{
    gboolean has_series = self->topic == PROF_KIND_VALUE || self->topic == PROF_KIND_COUNTER;
    return has_series ? (const ProfSeriesRow *)prof_pane_get_chosen(self) : NULL;
}

static const ProfSeries *find_series(ProfPane *self)
{
    ProfCapture *capture = prof_viewport_get_capture(self->viewport);
    PROF_CAPTURE_LOCKED(capture);
    const ProfSeriesRow *row = get_series_row(self);
    if (row && row->path)
        return prof_capture_find_plot_at(capture, row->path);
    return row ? prof_capture_find_series(capture, row->id, FALSE) : NULL;
}

/* The array that is selected on the chosen value's plot, or else its latest. */
static void show_elements(ProfPane *self)
{
    const ProfSeriesRow *row = get_series_row(self);
    const ProfPick *pick = &prof_viewport_get_view(self->viewport)->selection;
    struct prof_point point =
        row && row->stats.last ? row->stats.last->point : (struct prof_point){0};
    if (row && pick->is_set && pick->lane == PROF_LANE_SERIES &&
        prof_series_key_equal(&row->id, &(ProfSeriesKey){pick->point.key, pick->point.descriptor}))
        point = prof_pick_get_point(pick);
    gtk_widget_set_visible(GTK_WIDGET(self->elements), point.is_array);
    g_autoptr(ProfReport) report =
        point.is_array ? prof_report_elements(prof_viewport_get_capture(self->viewport), &point)
                       : NULL;
    if (report)
        prof_sheet_table_set_report(self->elements, report, "The array is empty");
}

static void follow_frame(ProfPane *self, const ProfFrameRow *chosen)
{
    const ProfPick *frame = prof_viewport_get_frame(self->viewport);
    const ProfListing *listing = prof_sheet_table_get_listing(self->table);
    if (chosen && frame->is_set && chosen->place.begin_ns == frame->slice.begin_ns)
        return;
    guint64 key = 0;
    for (guint i = 0; frame->is_set && listing && i < listing->rows->len && !key; i++) {
        const ProfFrameRow *row = listing->rows->pdata[i];
        key = row->place.begin_ns == frame->slice.begin_ns ? row->row.key : 0;
    }
    prof_sheet_table_choose(self->table, key);
}

/* Lets go of a row whose effect the user has undone elsewhere. */
void prof_pane_follow_selection(ProfPane *self)
{
    const ProfView *view = prof_viewport_get_view(self->viewport);
    const ProfRow *row = prof_pane_get_chosen(self);
    if (self->topic == PROF_TOPIC_BOOKMARKS) {
        prof_sheet_table_choose(self->table, view->bookmark);
    } else if (self->topic == PROF_TOPIC_FRAMES) {
        follow_frame(self, (const ProfFrameRow *)row);
    } else if (row && row->site && self->topic != PROF_TOPIC_CHANGES &&
               view->highlight == PROF_NO_DESCRIPTOR && !view->series) {
        prof_sheet_table_choose(self->table, 0);
        prof_flame_graph_unchoose(self->flame);
    }
    show_elements(self);
    prof_pane_update_status_menu(self);
}

static void choose_thread(ProfPane *self, const ProfThreadRow *row)
{
    ProfCapture *capture = prof_viewport_get_capture(self->viewport);
    PROF_CAPTURE_LOCKED(capture);
    ProfTrack *track = row ? prof_capture_get_track(capture, row->track, FALSE) : NULL;
    prof_viewport_choose_tracks(self->viewport, &track, track != NULL, FALSE);
    if (track)
        prof_viewport_reveal(self->viewport, track);
}

static void highlight_change(ProfPane *self, const ProfChange *change)
{
    for (int i = 0; i < 2; i++)
        prof_viewport_highlight(self->pair[i], change ? change->ids[i] : PROF_NO_DESCRIPTOR, NULL,
                                PROF_ALL_ELEMENTS);
}

void prof_pane_on_chosen(ProfPane *self)
{
    const ProfRow *row = prof_pane_get_chosen(self);
    const ProfSeries *series = find_series(self);
    prof_sheet_table_choose(self->elements, 0);
    if (self->topic == PROF_TOPIC_FRAMES)
        prof_viewport_choose_frame(self->viewport,
                                   row ? &((const ProfFrameRow *)row)->place : NULL);
    else if (self->topic == PROF_TOPIC_THREADS)
        choose_thread(self, (const ProfThreadRow *)row);
    else if (self->topic == PROF_TOPIC_BOOKMARKS)
        prof_viewport_choose_bookmark(self->viewport, row ? (guint)row->key : 0);
    else if (self->topic == PROF_TOPIC_CHANGES)
        highlight_change(self, (const ProfChange *)row);
    else
        prof_viewport_highlight(self->viewport,
                                row && row->site && !series ? row->site->id : PROF_NO_DESCRIPTOR,
                                series, PROF_ALL_ELEMENTS);
    prof_pane_follow_selection(self);
}

void prof_pane_on_activated(ProfPane *self)
{
    const ProfRow *row = prof_pane_get_chosen(self);
    if (row && self->topic == PROF_KIND_SECTION)
        prof_viewport_set_section(self->viewport, row->name);
}

void prof_pane_on_element_chosen(ProfPane *self)
{
    const ProfRow *element = prof_sheet_table_get_chosen(self->elements);
    prof_viewport_highlight(self->viewport, PROF_NO_DESCRIPTOR, find_series(self),
                            element ? (int)element->index : PROF_ALL_ELEMENTS);
}
