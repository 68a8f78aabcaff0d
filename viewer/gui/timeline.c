#include "gui/timeline.h"

#include "draw/timeline.h"

#include <math.h>

enum {
    NOTCH_PIXELS = 60
};

struct _ProfTimeline {
    GtkWidget parent;
    ProfViewport *viewport;
    ProfCard *card;
    GtkAdjustment *adjustments[2]; /* by GtkOrientation; only the vertical one is used */

    gboolean has_pointer;
    double pointer_x, pointer_y;
    enum {
        NO_DRAG,
        PRESSED,
        PANNING,
        FRAMING
    } drag;
    gboolean is_panning_time;
    double drag_from_x, dragged_x, dragged_y;
    double pinch_scale;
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

static void pick_at(ProfTimeline *self, double x, double y, ProfPick *pick)
{
    ProfCapture *capture = prof_viewport_get_capture(self->viewport);
    PROF_CAPTURE_LOCKED(capture);
    prof_timeline_pick(capture, prof_viewport_get_view(self->viewport), x, y, pick);
}

static void update_card(ProfTimeline *self)
{
    if (!self->has_pointer)
        return;
    /* Over a moving timeline, the card would only flicker. */
    ProfPick pick = {0};
    if (self->drag <= PRESSED && !prof_viewport_get_following(self->viewport))
        pick_at(self, self->pointer_x, self->pointer_y, &pick);
    prof_card_show(self->card, prof_viewport_get_capture(self->viewport), &pick, GTK_WIDGET(self),
                   self->pointer_x, self->pointer_y);
}

static void update_frame(ProfTimeline *self)
{
    GtkWidget *widget = GTK_WIDGET(self);
    if (!self->viewport || !vertical(self))
        return;
    ProfCapture *capture = prof_viewport_get_capture(self->viewport);
    PROF_CAPTURE_LOCKED(capture);
    double height = gtk_widget_get_height(widget);
    gtk_adjustment_configure(vertical(self), gtk_adjustment_get_value(vertical(self)), 0,
                             MAX(prof_layout_height(capture), height), NOTCH_PIXELS, height / 2,
                             height);
    prof_viewport_set_frame(self->viewport, gtk_widget_get_width(widget), height,
                            gtk_adjustment_get_value(vertical(self)));
    gtk_widget_queue_draw(widget);
}

static void on_changed(ProfTimeline *self)
{
    update_frame(self);
    update_card(self);
}

static void on_reveal(ProfTimeline *self)
{
    ProfCapture *capture = prof_viewport_get_capture(self->viewport);
    PROF_CAPTURE_LOCKED(capture);
    for (ProfLayout layout = {0}; prof_layout_next(&layout, capture);)
        if (layout.panel.series == prof_viewport_get_view(self->viewport)->series)
            gtk_adjustment_clamp_page(vertical(self), layout.panel.y - prof_layout_top(capture),
                                      layout.panel.y + layout.panel.height);
}

void prof_timeline_bind(ProfTimeline *self, ProfViewport *viewport, ProfCard *card)
{
    self->viewport = g_object_ref(viewport);
    self->card = card;
    g_signal_connect_object(viewport, "changed", G_CALLBACK(on_changed), self, G_CONNECT_SWAPPED);
    g_signal_connect_object(viewport, "reveal", G_CALLBACK(on_reveal), self, G_CONNECT_SWAPPED);
}

void prof_timeline_zoom(ProfTimeline *self, double factor)
{
    const ProfView *view = prof_viewport_get_view(self->viewport);
    ProfCapture *capture = prof_viewport_get_capture(self->viewport);
    PROF_CAPTURE_LOCKED(capture);
    const ProfSpan *span = &view->selection.span;
    double x = prof_view_x(view, capture, span->begin_ns + (span->end_ns - span->begin_ns) / 2);
    if (self->has_pointer)
        x = self->pointer_x;
    else if (!view->selection.is_set || x < 0 || x > view->width)
        x = view->width / 2;
    prof_viewport_zoom(self->viewport, factor, x);
}

void prof_timeline_scroll(ProfTimeline *self, double dy)
{
    gtk_adjustment_set_value(vertical(self), gtk_adjustment_get_value(vertical(self)) + dy);
}

static void on_motion(ProfTimeline *self, double x, double y)
{
    if (self->has_pointer && x == self->pointer_x && y == self->pointer_y)
        return;
    self->has_pointer = TRUE;
    self->pointer_x = x;
    self->pointer_y = y;
    update_card(self);
}

static void on_leave(ProfTimeline *self)
{
    if (self->has_pointer)
        prof_card_show(self->card, NULL, NULL, NULL, 0, 0);
    self->has_pointer = FALSE;
}

/* A wheel zooms. Two fingers on a touchpad move the picture, as they do everywhere else. */
static gboolean on_scroll(ProfTimeline *self, double dx, double dy, GtkEventController *controller)
{
    GdkModifierType keys = gtk_event_controller_get_current_event_state(controller);
    GdkDevice *device = gtk_event_controller_get_current_event_device(controller);
    gboolean is_pixels = gtk_event_controller_scroll_get_unit(
                             GTK_EVENT_CONTROLLER_SCROLL(controller)) == GDK_SCROLL_UNIT_SURFACE;
    gboolean is_touchpad =
        is_pixels || (device && gdk_device_get_source(device) == GDK_SOURCE_TOUCHPAD);
    double pixels = is_pixels ? 2 : NOTCH_PIXELS;

    if (keys & GDK_SHIFT_MASK || fabs(dx) > fabs(dy))
        prof_viewport_pan(self->viewport, (fabs(dx) > fabs(dy) ? dx : dy) * pixels);
    else if (keys & GDK_ALT_MASK || (is_touchpad && !(keys & GDK_CONTROL_MASK)))
        prof_timeline_scroll(self, dy * pixels);
    else if (dy != 0)
        prof_timeline_zoom(self, pow(PROF_ZOOM_PER_NOTCH, -dy * pixels / NOTCH_PIXELS));
    return GDK_EVENT_STOP;
}

static void on_pinch_begin(ProfTimeline *self)
{
    self->pinch_scale = 1;
}

static void on_pinch(ProfTimeline *self, double scale, GtkGesture *gesture)
{
    double x, y;
    if (scale > 0 && gtk_gesture_get_bounding_box_center(gesture, &x, &y)) {
        prof_viewport_zoom(self->viewport, scale / self->pinch_scale, x);
        self->pinch_scale = scale;
    }
}

static void on_drag_begin(ProfTimeline *self, double x)
{
    gtk_widget_grab_focus(GTK_WIDGET(self));
    self->drag = PRESSED;
    self->is_panning_time = FALSE;
    self->drag_from_x = x;
    self->dragged_x = self->dragged_y = 0;
}

static void on_drag_update(ProfTimeline *self, double dx, double dy, GtkGestureSingle *gesture)
{
    if (self->drag == PRESSED && hypot(dx, dy) >= PROF_DRAG_THRESHOLD) {
        gboolean frames =
            gtk_gesture_single_get_current_button(gesture) == GDK_BUTTON_SECONDARY ||
            gtk_event_controller_get_current_event_state(GTK_EVENT_CONTROLLER(gesture)) &
                GDK_SHIFT_MASK;
        self->drag = frames ? FRAMING : PANNING;
        gtk_widget_set_cursor_from_name(GTK_WIDGET(self), frames ? "zoom-in" : "grabbing");
        if (frames)
            prof_viewport_set_following(self->viewport, FALSE);
    }
    if (self->drag == PANNING) {
        /* Scrolling the threads up or down does not leave the live edge. */
        self->is_panning_time |= fabs(dx) >= PROF_DRAG_THRESHOLD && fabs(dx) > fabs(dy) / 3;
        if (self->is_panning_time)
            prof_viewport_pan(self->viewport, self->dragged_x - dx);
        prof_timeline_scroll(self, self->dragged_y - dy);
    }
    if (self->drag > PRESSED) {
        self->dragged_x = dx;
        self->dragged_y = dy;
        on_changed(self);
    }
}

static void on_drag_end(ProfTimeline *self, double dx)
{
    gboolean was_framing = self->drag == FRAMING;
    self->drag = NO_DRAG;
    gtk_widget_set_cursor(GTK_WIDGET(self), NULL);
    if (was_framing && fabs(dx) >= PROF_DRAG_THRESHOLD) {
        ProfCapture *capture = prof_viewport_get_capture(self->viewport);
        PROF_CAPTURE_LOCKED(capture);
        double from_x = self->drag_from_x + MIN(dx, 0);
        prof_viewport_fit(self->viewport, prof_view_range(prof_viewport_get_view(self->viewport),
                                                          capture, from_x, from_x + fabs(dx)));
    }
    on_changed(self);
}

static void on_click(ProfTimeline *self, int n_presses, double x, double y)
{
    if (self->drag > PRESSED || hypot(self->dragged_x, self->dragged_y) > 0)
        return;
    ProfPick pick;
    pick_at(self, x, y, &pick);
    prof_viewport_select(self->viewport, &pick);
    if (n_presses == 2)
        prof_viewport_fit_selection(self->viewport);
}

static void draw(ProfScene *scene, gpointer widget)
{
    ProfTimeline *self = widget;
    prof_draw_timeline(scene);
    if (self->drag == FRAMING)
        prof_fill_box(scene->cr, scene->painter->theme->accent, 0.25, self->drag_from_x, 0,
                      self->dragged_x, scene->view->height);
}

static void prof_timeline_snapshot(GtkWidget *widget, GtkSnapshot *snapshot)
{
    ProfViewport *viewport = PROF_TIMELINE(widget)->viewport;
    prof_viewport_snapshot(viewport, widget, snapshot, prof_viewport_get_view(viewport), draw);
}

static void prof_timeline_size_allocate(GtkWidget *widget, int width G_GNUC_UNUSED,
                                        int height G_GNUC_UNUSED, int baseline G_GNUC_UNUSED)
{
    update_frame(PROF_TIMELINE(widget));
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
        g_signal_connect_object(vertical(self), "value-changed", G_CALLBACK(update_frame), self,
                                G_CONNECT_SWAPPED);
}

static void prof_timeline_dispose(GObject *object)
{
    ProfTimeline *self = PROF_TIMELINE(object);
    self->has_pointer = FALSE;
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
    GTK_WIDGET_CLASS(class)->snapshot = prof_timeline_snapshot;
    GTK_WIDGET_CLASS(class)->size_allocate = prof_timeline_size_allocate;
}

static void prof_timeline_init(ProfTimeline *self)
{
    GtkWidget *widget = GTK_WIDGET(self);
    gtk_widget_set_focusable(widget, TRUE);

    GtkGesture *drag = gtk_gesture_drag_new();
    gtk_gesture_single_set_button(GTK_GESTURE_SINGLE(drag), 0);
    gpointer controllers[] = {
        g_object_connect(gtk_event_controller_motion_new(), "swapped-signal::enter", on_motion,
                         self, "swapped-signal::motion", on_motion, self, "swapped-signal::leave",
                         on_leave, self, NULL),
        g_object_connect(gtk_event_controller_scroll_new(GTK_EVENT_CONTROLLER_SCROLL_BOTH_AXES),
                         "swapped-signal::scroll", on_scroll, self, NULL),
        g_object_connect(gtk_gesture_zoom_new(), "swapped-signal::begin", on_pinch_begin, self,
                         "swapped-signal::scale-changed", on_pinch, self, NULL),
        g_object_connect(drag, "swapped-signal::drag-begin", on_drag_begin, self,
                         "swapped-signal::drag-update", on_drag_update, self,
                         "swapped-signal::drag-end", on_drag_end, self, NULL),
        g_object_connect(gtk_gesture_click_new(), "swapped-signal::released", on_click, self, NULL),
    };
    for (size_t i = 0; i < G_N_ELEMENTS(controllers); i++)
        gtk_widget_add_controller(widget, controllers[i]);
}
