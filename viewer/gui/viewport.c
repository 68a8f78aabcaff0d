#include "gui/viewport.h"

#include <adwaita.h>

enum {
    DECODE_BUDGET_US = 8000
};

/* Any closer, and a live capture would rush by unseen. */
#define FOLLOWING_NARROWEST_NS 5e6

struct _ProfViewport {
    GObject parent;
    ProfSession *session;
    ProfCapture *capture;
    ProfView view;
    enum {
        STILL,
        FOLLOWING,
        FITTING_ALL
    } motion; /* as the capture grows */
    ProfPainter *painter;
};

G_DEFINE_FINAL_TYPE(ProfViewport, prof_viewport, G_TYPE_OBJECT)

static guint changed_signal, selected_signal, reveal_signal;

static void update(ProfViewport *self)
{
    g_rec_mutex_lock(&self->capture->lock);
    if (self->motion == FOLLOWING)
        prof_view_follow(&self->view, self->capture);
    if (self->motion == FOLLOWING && prof_session_get_state(self->session) != PROF_SESSION_LIVE)
        self->motion = self->view.from_ns > 0 ? STILL : FITTING_ALL;
    if (self->motion == FITTING_ALL)
        prof_view_fit_all(&self->view, self->capture);
    g_rec_mutex_unlock(&self->capture->lock);
    g_signal_emit(self, changed_signal, 0);
}

static void set_motion(ProfViewport *self, int motion)
{
    self->motion = motion;
    update(self);
}

ProfViewport *prof_viewport_new(ProfSession *session)
{
    ProfViewport *self = g_object_new(PROF_TYPE_VIEWPORT, NULL);
    self->session = g_object_ref(session);
    self->capture = prof_session_get_capture(session);
    g_signal_connect_object(session, "changed", G_CALLBACK(update), self, G_CONNECT_SWAPPED);
    g_signal_connect_object(adw_style_manager_get_default(), "notify::dark", G_CALLBACK(update),
                            self, G_CONNECT_SWAPPED);
    set_motion(self,
               prof_session_get_state(session) == PROF_SESSION_LIVE ? FOLLOWING : FITTING_ALL);
    return self;
}

ProfCapture *prof_viewport_get_capture(ProfViewport *self)
{
    return self->capture;
}

const ProfView *prof_viewport_get_view(ProfViewport *self)
{
    return &self->view;
}

void prof_viewport_set_frame(ProfViewport *self, double width, double height, double scroll_y)
{
    self->view.width = MAX(width, 1);
    self->view.height = height;
    self->view.scroll_y = scroll_y;
}

void prof_viewport_zoom(ProfViewport *self, double factor, double around_x)
{
    PROF_CAPTURE_LOCKED(self->capture);
    prof_view_zoom(&self->view, self->capture, factor, around_x);
    set_motion(self, STILL);
}

void prof_viewport_pan(ProfViewport *self, double dx)
{
    PROF_CAPTURE_LOCKED(self->capture);
    prof_view_pan(&self->view, self->capture, dx);
    set_motion(self, STILL);
}

void prof_viewport_fit(ProfViewport *self, ProfRange range)
{
    PROF_CAPTURE_LOCKED(self->capture);
    prof_view_fit(&self->view, self->capture, range);
    set_motion(self, STILL);
}

void prof_viewport_fit_all(ProfViewport *self)
{
    set_motion(self, FITTING_ALL);
}

void prof_viewport_fit_selection(ProfViewport *self)
{
    const ProfPick *pick = &self->view.selection;
    /* An instant has no width to fit, so it is centred, ten times closer. */
    gint64 reach_ns = pick->lane >= PROF_LANE_POINTS ? (gint64)(self->view.span_ns / 20) : 0;
    if (pick->is_set)
        prof_viewport_fit(
            self, (ProfRange){pick->span.begin_ns - reach_ns, pick->span.end_ns + reach_ns});
}

void prof_viewport_select(ProfViewport *self, const ProfPick *pick)
{
    self->view.selection.is_set = FALSE;
    if (pick && pick->is_set) {
        self->view.selection = *pick;
        self->motion = self->motion == FOLLOWING ? STILL : self->motion;
    }
    g_signal_emit(self, selected_signal, 0);
    update(self);
}

void prof_viewport_highlight(ProfViewport *self, guint32 descriptor, const ProfSeries *series,
                             int element)
{
    ProfView *view = &self->view;
    if (view->highlight == descriptor && view->series == series && view->element == element)
        return;
    gboolean reveals = series && series != view->series;
    view->highlight = descriptor;
    view->series = series;
    view->element = element;
    update(self);
    if (reveals)
        g_signal_emit(self, reveal_signal, 0);
}

gboolean prof_viewport_get_following(ProfViewport *self)
{
    return self->motion == FOLLOWING;
}

void prof_viewport_set_following(ProfViewport *self, gboolean following)
{
    if (following == prof_viewport_get_following(self))
        return;
    if (following)
        self->view.span_ns = MAX(self->view.span_ns, FOLLOWING_NARROWEST_NS);
    set_motion(self, following ? FOLLOWING : STILL);
}

static gboolean draw_again(GtkWidget *widget, GdkFrameClock *clock G_GNUC_UNUSED,
                           gpointer data G_GNUC_UNUSED)
{
    gtk_widget_queue_draw(widget);
    return G_SOURCE_REMOVE;
}

/* Takes over the surface. */
static GdkTexture *texture_from(cairo_surface_t *surface)
{
    cairo_surface_flush(surface);
    int height = cairo_image_surface_get_height(surface);
    gsize stride = (gsize)cairo_image_surface_get_stride(surface);
    g_autoptr(GBytes) bytes =
        g_bytes_new_with_free_func(cairo_image_surface_get_data(surface), stride * (gsize)height,
                                   (GDestroyNotify)cairo_surface_destroy, surface);
    return gdk_memory_texture_new(cairo_image_surface_get_width(surface), height,
                                  GDK_MEMORY_DEFAULT, bytes, stride);
}

void prof_viewport_snapshot(ProfViewport *self, GtkWidget *widget, GtkSnapshot *snapshot,
                            const ProfView *view, void (*draw)(ProfScene *scene, gpointer widget))
{
    int width = gtk_widget_get_width(widget), height = gtk_widget_get_height(widget);
    int scale = gtk_widget_get_scale_factor(widget);
    if (width < 4 || height < 1)
        return;
    if (!self->painter)
        self->painter = prof_painter_new(
            pango_context_get_font_description(gtk_widget_get_pango_context(widget)));
    prof_painter_set_style(self->painter,
                           adw_style_manager_get_dark(adw_style_manager_get_default()), scale);

    /* Into pixels of our own: a cairo node would be recorded, and replayed at every hover. */
    cairo_surface_t *surface =
        cairo_image_surface_create(CAIRO_FORMAT_ARGB32, width * scale, height * scale);
    cairo_surface_set_device_scale(surface, scale, scale);
    PROF_CAPTURE_LOCKED(self->capture);
    ProfScene scene = {cairo_create(surface), self->painter, self->capture, view,
                       DECODE_BUDGET_US,      FALSE};
    draw(&scene, widget);
    cairo_destroy(scene.cr);
    if (scene.is_rough)
        gtk_widget_add_tick_callback(widget, draw_again, NULL, NULL);

    g_autoptr(GdkTexture) texture = texture_from(surface);
    gtk_snapshot_append_texture(snapshot, texture,
                                &GRAPHENE_RECT_INIT(0, 0, (float)width, (float)height));
}

static void prof_viewport_finalize(GObject *object)
{
    ProfViewport *self = PROF_VIEWPORT(object);
    prof_painter_free(self->painter);
    g_object_unref(self->session);
    G_OBJECT_CLASS(prof_viewport_parent_class)->finalize(object);
}

static guint add_signal(const char *name)
{
    return g_signal_new(name, PROF_TYPE_VIEWPORT, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                        G_TYPE_NONE, 0);
}

static void prof_viewport_class_init(ProfViewportClass *class)
{
    G_OBJECT_CLASS(class)->finalize = prof_viewport_finalize;
    changed_signal = add_signal("changed");
    selected_signal = add_signal("selected");
    reveal_signal = add_signal("reveal");
}

static void prof_viewport_init(ProfViewport *self)
{
    prof_view_init(&self->view);
}
