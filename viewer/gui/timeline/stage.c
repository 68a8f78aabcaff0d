#include "gui/timeline/stage.h"

#include "gui/timeline/frame-menu.h"
#include "gui/timeline/overview.h"

struct _ProfStage {
    GtkBox parent;
    GtkLabel *title;
    ProfOverview *overview;
    ProfFrameMenu *frame_menu;
    ProfTimeline *timeline;
    ProfViewport *viewport;
};

G_DEFINE_FINAL_TYPE(ProfStage, prof_stage, GTK_TYPE_BOX)

ProfStage *prof_stage_new(ProfSession *session, ProfCard *card)
{
    ProfStage *self = g_object_new(PROF_TYPE_STAGE, NULL);
    self->viewport = prof_viewport_new(session);
    prof_overview_bind(self->overview, self->viewport, card);
    prof_frame_menu_bind(self->frame_menu, self->viewport);
    prof_timeline_bind(self->timeline, self->viewport, card);
    return self;
}

ProfViewport *prof_stage_get_viewport(ProfStage *self)
{
    return self->viewport;
}

ProfTimeline *prof_stage_get_timeline(ProfStage *self)
{
    return self->timeline;
}

void prof_stage_set_title(ProfStage *self, const char *title, gboolean is_active)
{
    gtk_widget_set_visible(GTK_WIDGET(self->title), title != NULL);
    gtk_label_set_text(self->title, title);
    (is_active ? gtk_widget_add_css_class : gtk_widget_remove_css_class)(GTK_WIDGET(self->title),
                                                                         "active");
}

static void on_strip_pressed(ProfStage *self, int n_presses G_GNUC_UNUSED, double x G_GNUC_UNUSED,
                             double y G_GNUC_UNUSED, GtkGestureSingle *gesture)
{
    gtk_widget_grab_focus(GTK_WIDGET(self));
    if (gtk_gesture_single_get_current_button(gesture) == GDK_BUTTON_SECONDARY)
        prof_frame_menu_open(self->frame_menu);
}

static gboolean prof_stage_grab_focus(GtkWidget *widget)
{
    return gtk_widget_grab_focus(GTK_WIDGET(PROF_STAGE(widget)->timeline));
}

static void prof_stage_dispose(GObject *object)
{
    g_clear_object(&PROF_STAGE(object)->viewport);
    G_OBJECT_CLASS(prof_stage_parent_class)->dispose(object);
}

static void prof_stage_class_init(ProfStageClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->dispose = prof_stage_dispose;
    widget_class->grab_focus = prof_stage_grab_focus;
    g_type_ensure(PROF_TYPE_FRAME_MENU);
    g_type_ensure(PROF_TYPE_OVERVIEW);
    g_type_ensure(PROF_TYPE_TIMELINE);
    gtk_widget_class_set_template_from_resource(widget_class, "/org/prof/Viewer/stage.ui");
    gtk_widget_class_bind_template_child(widget_class, ProfStage, title);
    gtk_widget_class_bind_template_child(widget_class, ProfStage, overview);
    gtk_widget_class_bind_template_child(widget_class, ProfStage, frame_menu);
    gtk_widget_class_bind_template_child(widget_class, ProfStage, timeline);
    gtk_widget_class_bind_template_callback(widget_class, on_strip_pressed);
}

static void prof_stage_init(ProfStage *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
}
