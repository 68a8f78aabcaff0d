#include "gui/timeline/timeline.h"

#include "gui/timeline/gestures.h"
#include "gui/widgets/shortcuts.h"

struct _ProfTimeline {
    GtkWidget parent;
    ProfViewport *viewport;
    ProfCard *card;
    GtkAdjustment *adjustments[2]; /* by GtkOrientation; only the vertical one is used */
    gboolean is_adjusting;
    ProfGestures gestures;
    guint hovering; /* an idle call that updates the card */
};

G_DEFINE_FINAL_TYPE_WITH_CODE(ProfTimeline, prof_timeline, GTK_TYPE_WIDGET,
                              G_IMPLEMENT_INTERFACE(GTK_TYPE_SCROLLABLE, NULL))

enum {
    PROP_HADJUSTMENT = 1,
    PROP_VADJUSTMENT,
    PROP_HSCROLL_POLICY,
    PROP_VSCROLL_POLICY
};

static GtkAdjustment *vertical(ProfTimeline *self)
{
    return self->adjustments[GTK_ORIENTATION_VERTICAL];
}

static gboolean update_card(gpointer data)
{
    ProfTimeline *self = data;
    const ProfGestures *gestures = &self->gestures;
    ProfCapture *capture = prof_viewport_get_capture(self->viewport);
    PROF_CAPTURE_LOCKED(capture);
    /* Over a moving timeline, the card would only flicker. */
    ProfPick pick = {0};
    if (gestures->has_pointer && gestures->drag <= PROF_PRESSED &&
        !prof_viewport_get_following(self->viewport))
        prof_timeline_pick(capture, prof_viewport_get_view(self->viewport), gestures->pointer_x,
                           gestures->pointer_y, &pick);
    prof_card_show(self->card, capture, &pick, GTK_WIDGET(self), gestures->pointer_x,
                   gestures->pointer_y);
    self->hovering = 0;
    return G_SOURCE_REMOVE;
}

/* Once for any number of moves, and after the drawing, which decodes what it needs. */
static void on_hover(ProfTimeline *self)
{
    if (self->viewport && !self->hovering)
        self->hovering = g_idle_add(update_card, self);
}

static void update_scrollbar(ProfTimeline *self)
{
    const ProfView *view = prof_viewport_get_view(self->viewport);
    self->is_adjusting = TRUE;
    if (vertical(self))
        gtk_adjustment_configure(vertical(self), view->scroll_y, 0,
                                 MAX(view->layout->height, view->height), PROF_NOTCH_PIXELS,
                                 view->height / 2, view->height);
    self->is_adjusting = FALSE;
}

static void on_changed(ProfTimeline *self)
{
    update_scrollbar(self);
    gtk_widget_queue_draw(GTK_WIDGET(self));
    if (self->gestures.has_pointer)
        on_hover(self);
}

static void on_scrolled(ProfTimeline *self)
{
    if (!self->viewport || self->is_adjusting)
        return;
    prof_viewport_set_scroll(self->viewport, gtk_adjustment_get_value(vertical(self)));
    gtk_widget_queue_draw(GTK_WIDGET(self));
}

static void on_selected(ProfTimeline *self)
{
    const ProfPick *pick = &prof_viewport_get_view(self->viewport)->selection;
    g_autoptr(ProfFacts) facts =
        pick->is_set ? prof_facts_new(prof_viewport_get_capture(self->viewport), pick) : NULL;
    g_autofree char *text = facts ? prof_facts_dup_line(facts) : g_strdup("");
    gtk_accessible_update_property(GTK_ACCESSIBLE(self), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION, text,
                                   -1);
}

void prof_timeline_bind(ProfTimeline *self, ProfViewport *viewport, ProfCard *card)
{
    self->gestures.viewport = self->viewport = g_object_ref(viewport);
    self->card = card;
    g_object_connect(viewport, "swapped-object-signal::changed", on_changed, self,
                     "swapped-object-signal::selected", on_selected, self, NULL);
}

double prof_timeline_get_aim(ProfTimeline *self)
{
    const ProfView *view = prof_viewport_get_view(self->viewport);
    ProfCapture *capture = prof_viewport_get_capture(self->viewport);
    PROF_CAPTURE_LOCKED(capture);
    const ProfSlice *slice = &view->selection.slice;
    double x = prof_view_x(view, capture, slice->begin_ns + (slice->end_ns - slice->begin_ns) / 2);
    return self->gestures.has_pointer                             ? self->gestures.pointer_x
           : view->selection.is_set && x >= 0 && x <= view->width ? x
                                                                  : view->width / 2;
}

static void draw(ProfScene *scene, gpointer widget)
{
    prof_draw_timeline(scene);
    prof_gestures_draw(&PROF_TIMELINE(widget)->gestures, scene);
}

static void prof_timeline_snapshot(GtkWidget *widget, GtkSnapshot *snapshot)
{
    ProfViewport *viewport = PROF_TIMELINE(widget)->viewport;
    prof_viewport_snapshot(viewport, widget, snapshot, prof_viewport_get_view(viewport), draw);
}

static void prof_timeline_size_allocate(GtkWidget *widget, int width, int height,
                                        int baseline G_GNUC_UNUSED)
{
    ProfTimeline *self = PROF_TIMELINE(widget);
    prof_viewport_set_size(self->viewport, width, height);
    update_scrollbar(self);
    gtk_popover_present(GTK_POPOVER(self->gestures.menu));
}

static void prof_timeline_unroot(GtkWidget *widget)
{
    g_clear_handle_id(&PROF_TIMELINE(widget)->hovering, g_source_remove);
    GTK_WIDGET_CLASS(prof_timeline_parent_class)->unroot(widget);
}

static void prof_timeline_get_property(GObject *object, guint id, GValue *value,
                                       GParamSpec *spec G_GNUC_UNUSED)
{
    if (id <= PROP_VADJUSTMENT)
        g_value_set_object(value, PROF_TIMELINE(object)->adjustments[id - PROP_HADJUSTMENT]);
    else
        g_value_set_enum(value, GTK_SCROLL_MINIMUM);
}

static void prof_timeline_set_property(GObject *object, guint id, const GValue *value,
                                       GParamSpec *spec G_GNUC_UNUSED)
{
    ProfTimeline *self = PROF_TIMELINE(object);
    if (id <= PROP_VADJUSTMENT &&
        g_set_object(&self->adjustments[id - PROP_HADJUSTMENT], g_value_get_object(value)) &&
        id == PROP_VADJUSTMENT && vertical(self))
        g_signal_connect_object(vertical(self), "value-changed", G_CALLBACK(on_scrolled), self,
                                G_CONNECT_SWAPPED);
}

static void prof_timeline_dispose(GObject *object)
{
    ProfTimeline *self = PROF_TIMELINE(object);
    prof_gestures_clear(&self->gestures);
    g_clear_handle_id(&self->hovering, g_source_remove);
    g_clear_object(&self->viewport);
    g_clear_object(&self->adjustments[GTK_ORIENTATION_HORIZONTAL]);
    g_clear_object(&self->adjustments[GTK_ORIENTATION_VERTICAL]);
    G_OBJECT_CLASS(prof_timeline_parent_class)->dispose(object);
}

static void prof_timeline_class_init(ProfTimelineClass *class)
{
    GObjectClass *object_class = G_OBJECT_CLASS(class);
    object_class->dispose = prof_timeline_dispose;
    object_class->get_property = prof_timeline_get_property;
    object_class->set_property = prof_timeline_set_property;
    g_object_class_override_property(object_class, PROP_HADJUSTMENT, "hadjustment");
    g_object_class_override_property(object_class, PROP_VADJUSTMENT, "vadjustment");
    g_object_class_override_property(object_class, PROP_HSCROLL_POLICY, "hscroll-policy");
    g_object_class_override_property(object_class, PROP_VSCROLL_POLICY, "vscroll-policy");
    GTK_WIDGET_CLASS(class)->unroot = prof_timeline_unroot;
    GTK_WIDGET_CLASS(class)->snapshot = prof_timeline_snapshot;
    GTK_WIDGET_CLASS(class)->size_allocate = prof_timeline_size_allocate;
}

static void prof_timeline_init(ProfTimeline *self)
{
    GtkWidget *widget = GTK_WIDGET(self);
    gtk_widget_set_focusable(widget, TRUE);

    prof_gestures_attach(&self->gestures, widget, G_CALLBACK(on_hover));
    prof_add_shortcuts(widget);
}
