#include "gui/timeline/overview.h"

#include "draw/overview.h"

#include <math.h>

/* Without frames, a click on a strip that is all in view zooms in by this. */
#define ZOOM_PER_CLICK 20

struct _ProfOverview {
    GtkWidget parent;
    ProfViewport *viewport;
    ProfCard *card;
    ProfView view; /* as last drawn, which is what the pointer is aimed at */
    ProfStripMemory memory;
    enum {
        PRESSED,
        MOVING,
        FRAMING
    } drag;
    double drag_from_x;
};

G_DEFINE_FINAL_TYPE(ProfOverview, prof_overview, GTK_TYPE_WIDGET)

void prof_overview_bind(ProfOverview *self, ProfViewport *viewport, ProfCard *card)
{
    self->viewport = g_object_ref(viewport);
    self->card = card;
    g_signal_connect_object(viewport, "changed", G_CALLBACK(gtk_widget_queue_draw), self,
                            G_CONNECT_SWAPPED);
}

static void pick_at(ProfOverview *self, double x, ProfPick *pick)
{
    ProfCapture *capture = prof_viewport_get_capture(self->viewport);
    PROF_CAPTURE_LOCKED(capture);
    prof_overview_pick(capture, &self->view, x, pick);
}

static gboolean shows_all(ProfOverview *self)
{
    return prof_viewport_get_view(self->viewport)->visible_ns > 0.9 * self->view.visible_ns;
}

static void center_on(ProfOverview *self, double x)
{
    const ProfView *timeline = prof_viewport_get_view(self->viewport);
    double from_ns = x / self->view.width * self->view.visible_ns - timeline->visible_ns / 2;
    prof_viewport_pan(self->viewport,
                      (from_ns - timeline->from_ns) / timeline->visible_ns * timeline->width);
}

static void on_motion(ProfOverview *self, double x, double y)
{
    ProfPick pick = {0};
    if (self->drag == PRESSED)
        pick_at(self, x, &pick);
    prof_card_show(self->card, prof_viewport_get_capture(self->viewport), &pick, GTK_WIDGET(self),
                   x, y);
}

static void on_leave(ProfOverview *self)
{
    if (self->viewport && gtk_widget_get_mapped(GTK_WIDGET(self)))
        prof_card_show(self->card, NULL, NULL, NULL, 0, 0);
}

static gboolean on_scroll(ProfOverview *self, double dx G_GNUC_UNUSED, double dy)
{
    prof_viewport_zoom(self->viewport, pow(PROF_ZOOM_PER_NOTCH, -dy),
                       prof_viewport_get_view(self->viewport)->width / 2);
    return GDK_EVENT_STOP;
}

static void on_drag_begin(ProfOverview *self, double x)
{
    self->drag_from_x = x;
}

/* With everything in view there is nothing to move, so a drag frames a stretch instead. */
static void on_drag_update(ProfOverview *self, double dx)
{
    if (self->drag == PRESSED && fabs(dx) >= PROF_DRAG_THRESHOLD)
        self->drag = shows_all(self) ? FRAMING : MOVING;
    if (self->drag == MOVING) {
        center_on(self, self->drag_from_x + dx);
    } else if (self->drag == FRAMING) {
        ProfCapture *capture = prof_viewport_get_capture(self->viewport);
        PROF_CAPTURE_LOCKED(capture);
        double from_x = self->drag_from_x + MIN(dx, 0);
        prof_viewport_fit(self->viewport,
                          prof_view_range(&self->view, capture, from_x, from_x + fabs(dx) + 1),
                          FALSE);
    }
}

static void on_drag_end(ProfOverview *self)
{
    gboolean is_click = self->drag == PRESSED;
    self->drag = PRESSED;
    if (!is_click)
        return;
    ProfPick pick;
    pick_at(self, self->drag_from_x, &pick);
    if (pick.is_set) {
        ProfPlace place = prof_pick_get_place(&pick);
        prof_viewport_choose_frame(self->viewport, &place);
        return;
    }
    if (shows_all(self))
        prof_viewport_zoom(self->viewport, ZOOM_PER_CLICK, 0);
    center_on(self, self->drag_from_x);
}

static void draw(ProfScene *scene, gpointer widget)
{
    ProfOverview *self = widget;
    prof_overview_view(&self->view, scene->capture, prof_viewport_get_view(self->viewport));
    prof_draw_overview(scene, &self->memory);
    prof_draw_overview_window(scene, prof_viewport_get_view(self->viewport));
}

static void prof_overview_snapshot(GtkWidget *widget, GtkSnapshot *snapshot)
{
    ProfOverview *self = PROF_OVERVIEW(widget);
    prof_viewport_snapshot(self->viewport, widget, snapshot, &self->view, draw);
}

static void prof_overview_dispose(GObject *object)
{
    g_clear_object(&PROF_OVERVIEW(object)->viewport);
    g_clear_pointer(&PROF_OVERVIEW(object)->memory.cells, g_free);
    G_OBJECT_CLASS(prof_overview_parent_class)->dispose(object);
}

static void prof_overview_class_init(ProfOverviewClass *class)
{
    G_OBJECT_CLASS(class)->dispose = prof_overview_dispose;
    GTK_WIDGET_CLASS(class)->snapshot = prof_overview_snapshot;
}

static void prof_overview_init(ProfOverview *self)
{
    GtkWidget *widget = GTK_WIDGET(self);
    prof_view_init(&self->view, NULL);
    gtk_widget_set_size_request(widget, -1, PROF_OVERVIEW_HEIGHT);
    gpointer controllers[] = {
        g_object_connect(gtk_event_controller_motion_new(), "swapped-signal::motion", on_motion,
                         self, "swapped-signal::leave", on_leave, self, NULL),
        g_object_connect(gtk_event_controller_scroll_new(GTK_EVENT_CONTROLLER_SCROLL_VERTICAL |
                                                         GTK_EVENT_CONTROLLER_SCROLL_DISCRETE),
                         "swapped-signal::scroll", on_scroll, self, NULL),
        g_object_connect(gtk_gesture_drag_new(), "swapped-signal::drag-begin", on_drag_begin, self,
                         "swapped-signal::drag-update", on_drag_update, self,
                         "swapped-signal::drag-end", on_drag_end, self, NULL),
    };
    for (size_t i = 0; i < G_N_ELEMENTS(controllers); i++)
        gtk_widget_add_controller(widget, controllers[i]);
}
