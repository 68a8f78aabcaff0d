#include "gui/pane.h"

#include "gui/table.h"

/* Figures that change faster than this cannot be read. A large table rests for longer. */
enum {
    REFRESH_MS = 400,
    REST_PER_WORK = 10
};

struct _ProfPane {
    GtkBox parent;
    GtkDropDown *kinds, *groupings;
    GtkWidget *filter, *status;
    ProfSheetTable *table, *elements;

    ProfSession *session;
    ProfViewport *viewport;
    ProfCapture *capture;
    enum prof_kind kind;
    guint64 shown_generation;
    guint resting; /* a timer, during which there is no refresh */

    ProfGrouping *grouping; /* NULL while the rows are by site */
    GCancellable *scanning; /* NULL unless the grouping is being brought up to date */

    ProfElement *element_rows; /* room for the longest array */
    gboolean shows_selected_array;
};

G_DEFINE_FINAL_TYPE(ProfPane, prof_pane, GTK_TYPE_BOX)

static const ProfDescriptor *get_chosen_site(ProfPane *self)
{
    gconstpointer row = prof_sheet_table_get_chosen(self->table);
    return row ? prof_sheet_table_get_sheet(self->table)->site_of(row) : NULL;
}

static const ProfSeries *get_chosen_series(ProfPane *self)
{
    gconstpointer row = prof_sheet_table_get_chosen(self->table);
    const ProfDescriptor *site = get_chosen_site(self);
    if (site && self->kind == PROF_KIND_COUNTER)
        return prof_capture_find_series(self->capture, (ProfSeriesKey){0, site->id}, FALSE);
    return self->kind == PROF_KIND_VALUE && row && ((const ProfSeries *)row)->stats.last ? row
                                                                                         : NULL;
}

/* The array that is selected on the chosen value's plot, or else its latest. */
static void show_elements(ProfPane *self)
{
    const ProfSeries *series = get_chosen_series(self);
    const ProfPick *pick = &prof_viewport_get_view(self->viewport)->selection;
    struct prof_point point = series ? series->stats.last->point : (struct prof_point){0};
    if (series && pick->is_set && pick->lane == PROF_LANE_SERIES &&
        prof_series_key_equal(&series->id,
                              &(ProfSeriesKey){pick->point.key, pick->point.descriptor}))
        point = prof_pick_get_point(pick);

    GPtrArray *rows = g_ptr_array_new();
    for (guint i = 0; point.is_array && i < prof_point_count(&point); i++) {
        self->element_rows[i] = (ProfElement){i, prof_point_number(&point, i),
                                              prof_point_style(&point, PROF_UNIT_COUNT)};
        g_ptr_array_add(rows, &self->element_rows[i]);
    }
    gtk_widget_set_visible(GTK_WIDGET(self->elements), point.is_array);
    prof_sheet_table_set_rows(self->elements, rows, "The array is empty");
}

static void show_status_menu(ProfPane *self)
{
    static const struct {
        const char *label;
        enum prof_status status;
    } choices[] = {
        {"On", PROF_ON},
        {"Off", PROF_OFF},
        {"Forced On", PROF_FORCED},
        {"Off, With Its Children", PROF_OFF_WITH_CHILDREN},
        {"On, Without Its Children", PROF_ON_WITHOUT_CHILDREN},
        {"Forced On, Without Its Children", PROF_FORCED_WITHOUT_CHILDREN},
        {"As in the Source", PROF_AS_DECLARED},
    };
    const ProfDescriptor *site = get_chosen_site(self);
    gtk_widget_set_sensitive(self->status, site != NULL);
    g_autoptr(GMenu) menu = g_menu_new();
    for (int for_group = 0; site && for_group <= (*site->group != '\0'); for_group++) {
        g_autoptr(GMenu) items = g_menu_new();
        for (size_t i = 0; i < G_N_ELEMENTS(choices); i++) {
            g_autoptr(GMenuItem) item = g_menu_item_new(choices[i].label, NULL);
            g_menu_item_set_action_and_target(item, "pane.status", "(bi)", for_group,
                                              choices[i].status);
            g_menu_append_item(items, item);
        }
        if (for_group)
            g_menu_append_submenu(menu, "The Whole Group", G_MENU_MODEL(items));
        else
            g_menu_append_section(menu, NULL, G_MENU_MODEL(items));
    }
    gtk_menu_button_set_menu_model(GTK_MENU_BUTTON(self->status), G_MENU_MODEL(menu));
}

static void set_status(GtkWidget *widget, const char *name G_GNUC_UNUSED, GVariant *choice)
{
    ProfPane *self = PROF_PANE(widget);
    const ProfDescriptor *site = get_chosen_site(self);
    gboolean is_for_group;
    int status;
    g_variant_get(choice, "(bi)", &is_for_group, &status);
    if (site)
        prof_session_set_status(self->session, site->id, is_for_group, (enum prof_status)status);
}

static void scan_in_thread(GTask *task, gpointer pane G_GNUC_UNUSED, gpointer grouping,
                           GCancellable *cancellable)
{
    g_task_return_boolean(
        task, prof_grouping_update(grouping, &(ProfProgress){.cancellable = cancellable}));
}

static void on_scanned(GObject *pane, GAsyncResult *result, gpointer data G_GNUC_UNUSED)
{
    ProfPane *self = PROF_PANE(pane);
    if (!g_task_propagate_boolean(G_TASK(result), NULL))
        return;
    g_clear_object(&self->scanning);
    PROF_CAPTURE_LOCKED(self->capture);
    prof_sheet_table_set_rows(self->table, prof_grouping_dup_tallies(self->grouping),
                              "Nothing has finished");
}

static void scan(ProfPane *self)
{
    self->scanning = g_cancellable_new();
    g_autoptr(GTask) task = g_task_new(self, self->scanning, on_scanned, NULL);
    g_task_set_task_data(task, prof_grouping_ref(self->grouping),
                         (GDestroyNotify)prof_grouping_unref);
    g_task_run_in_thread(task, scan_in_thread);
}

static gboolean refresh(gpointer data)
{
    static const char *const hints[] = {
        [PROF_KIND_BLOCK] = "No block has been recorded",
        [PROF_KIND_EVENT] = "Events are recorded with PROF_EVENT",
        [PROF_KIND_VALUE] = "Values are recorded with PROF_VALUE",
        [PROF_KIND_COUNTER] = "Counters are kept with PROF_COUNTER_ADD and PROF_COUNTER_SET",
        [PROF_KIND_SPAN] = "Spans are recorded with PROF_SPAN_BEGIN",
        [PROF_KIND_SECTION] = "Sections are marked with PROF_SECTION",
    };
    ProfPane *self = data;
    PROF_CAPTURE_LOCKED(self->capture);
    self->resting = 0;
    if (self->capture->generation == self->shown_generation && !self->scanning)
        return G_SOURCE_REMOVE;

    gint64 began_us = g_get_monotonic_time();
    if (!self->scanning) {
        self->shown_generation = self->capture->generation;
        if (self->grouping)
            scan(self);
    }
    if (self->grouping)
        prof_sheet_table_set_rows(self->table, prof_grouping_dup_tallies(self->grouping),
                                  "Reading…");
    else
        prof_sheet_table_set_rows(self->table, prof_sheet_dup_rows(self->capture, self->kind, TRUE),
                                  hints[self->kind]);
    show_elements(self);
    gint64 rest_ms = (g_get_monotonic_time() - began_us) * REST_PER_WORK / 1000;
    self->resting = g_timeout_add((guint)MAX(rest_ms, REFRESH_MS), refresh, self);
    return G_SOURCE_REMOVE;
}

static void on_chosen(ProfPane *self)
{
    PROF_CAPTURE_LOCKED(self->capture);
    const ProfDescriptor *site = get_chosen_site(self);
    const ProfSeries *series = get_chosen_series(self);
    prof_sheet_table_choose(self->elements, NULL);
    show_elements(self);
    show_status_menu(self);
    prof_viewport_highlight(self->viewport, site && !series ? site->id : PROF_NO_DESCRIPTOR, series,
                            PROF_ALL_ELEMENTS);
}

static void on_element_chosen(ProfPane *self)
{
    PROF_CAPTURE_LOCKED(self->capture);
    const ProfElement *element = prof_sheet_table_get_chosen(self->elements);
    prof_viewport_highlight(self->viewport, PROF_NO_DESCRIPTOR, get_chosen_series(self),
                            element ? (int)element->index : PROF_ALL_ELEMENTS);
}

static void stop_work(ProfPane *self)
{
    g_clear_handle_id(&self->resting, g_source_remove);
    g_cancellable_cancel(self->scanning);
    g_clear_object(&self->scanning);
}

static void on_sheet_chosen(ProfPane *self)
{
    if (!self->viewport)
        return;
    self->kind = (enum prof_kind)gtk_drop_down_get_selected(self->kinds);
    ProfGroupBy by = (ProfGroupBy)gtk_drop_down_get_selected(self->groupings);
    by = prof_grouping_is_possible(self->kind, by) ? by : PROF_BY_SITE;
    gtk_widget_set_visible(GTK_WIDGET(self->groupings),
                           prof_grouping_is_possible(self->kind, PROF_BY_NAME));

    stop_work(self);
    prof_sheet_table_set_sheet(self->table, self->capture, prof_sheet_for(self->kind, by, FALSE));
    g_clear_pointer(&self->grouping, prof_grouping_unref);
    if (by != PROF_BY_SITE)
        self->grouping = prof_grouping_new(self->capture, self->kind, by, FALSE);
    self->shown_generation = G_MAXUINT64;
    refresh(self);
    on_chosen(self);
}

static void on_viewport_changed(ProfPane *self)
{
    const ProfView *view = prof_viewport_get_view(self->viewport);
    PROF_CAPTURE_LOCKED(self->capture);
    if (view->highlight == PROF_NO_DESCRIPTOR && !view->series && get_chosen_site(self)) {
        prof_sheet_table_choose(self->table, NULL);
        on_chosen(self);
    }
    gboolean has_array = view->selection.is_set && view->selection.lane == PROF_LANE_SERIES;
    if (has_array || self->shows_selected_array)
        show_elements(self);
    self->shows_selected_array = has_array;
    gtk_widget_set_visible(self->status,
                           prof_session_get_state(self->session) == PROF_SESSION_LIVE);
    if (!self->resting)
        refresh(self);
}

void prof_pane_bind(ProfPane *self, ProfSession *session, ProfViewport *viewport)
{
    self->session = g_object_ref(session);
    self->viewport = g_object_ref(viewport);
    self->capture = prof_session_get_capture(session);
    prof_sheet_table_set_sheet(self->elements, self->capture, prof_sheet_for_elements());
    on_sheet_chosen(self);
    g_signal_connect_object(viewport, "changed", G_CALLBACK(on_viewport_changed), self,
                            G_CONNECT_SWAPPED);
}

void prof_pane_focus_filter(ProfPane *self)
{
    gtk_widget_grab_focus(self->filter);
}

static void on_filter_changed(ProfPane *self)
{
    prof_sheet_table_set_filter(self->table, gtk_editable_get_text(GTK_EDITABLE(self->filter)));
}

static void on_filter_stopped(ProfPane *self)
{
    gtk_editable_set_text(GTK_EDITABLE(self->filter), "");
    gtk_widget_activate_action(GTK_WIDGET(self), "view.focus", NULL);
}

static void prof_pane_dispose(GObject *object)
{
    ProfPane *self = PROF_PANE(object);
    stop_work(self);
    g_clear_object(&self->viewport);
    g_clear_object(&self->session);
    G_OBJECT_CLASS(prof_pane_parent_class)->dispose(object);
}

static void prof_pane_finalize(GObject *object)
{
    ProfPane *self = PROF_PANE(object);
    g_clear_pointer(&self->grouping, prof_grouping_unref);
    g_free(self->element_rows);
    G_OBJECT_CLASS(prof_pane_parent_class)->finalize(object);
}

static void prof_pane_class_init(ProfPaneClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->dispose = prof_pane_dispose;
    G_OBJECT_CLASS(class)->finalize = prof_pane_finalize;
    gtk_widget_class_install_action(widget_class, "pane.status", "(bi)", set_status);
    g_type_ensure(PROF_TYPE_SHEET_TABLE);
    gtk_widget_class_set_template_from_resource(widget_class, "/org/prof/Viewer/pane.ui");
    gtk_widget_class_bind_template_child(widget_class, ProfPane, kinds);
    gtk_widget_class_bind_template_child(widget_class, ProfPane, groupings);
    gtk_widget_class_bind_template_child(widget_class, ProfPane, filter);
    gtk_widget_class_bind_template_child(widget_class, ProfPane, status);
    gtk_widget_class_bind_template_child(widget_class, ProfPane, table);
    gtk_widget_class_bind_template_child(widget_class, ProfPane, elements);
    gtk_widget_class_bind_template_callback(widget_class, on_sheet_chosen);
    gtk_widget_class_bind_template_callback(widget_class, on_chosen);
    gtk_widget_class_bind_template_callback(widget_class, on_element_chosen);
    gtk_widget_class_bind_template_callback(widget_class, on_filter_changed);
    gtk_widget_class_bind_template_callback(widget_class, on_filter_stopped);
}

static void prof_pane_init(ProfPane *self)
{
    self->element_rows = g_new(ProfElement, PROF_ARRAY_MAX_BYTES);
    gtk_widget_init_template(GTK_WIDGET(self));
}
