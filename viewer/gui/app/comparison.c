/* A second capture below the first. While they are linked, each view follows the other. */
#include "gui/app/capture-page-private.h"
#include "gui/widgets/actions.h"
#include "gui/widgets/dialogs.h"
#include "reader/open/open.h"

static ProfViewport *viewport_of(ProfCapturePage *self, int i)
{
    return prof_stage_get_viewport(self->stages[i]);
}

void prof_capture_page_show_titles(ProfCapturePage *self)
{
    for (int i = 0; i < 2 && self->stages[i]; i++) {
        ProfSession *session = prof_viewport_get_session(viewport_of(self, i));
        g_autofree char *name = prof_session_dup_name(session);
        g_autofree char *title = g_strconcat(
            i != self->is_other_earlier ? "B · " : "A · ", name,
            i && self->is_other_earlier ? " · the last run" : "",
            prof_session_get_state(session) == PROF_SESSION_LOADING ? " · opening…" : "", NULL);
        prof_stage_set_title(self->stages[i], self->stages[1] ? title : NULL,
                             self->active == self->stages[i]);
    }
}

/* Only the one that the user is moving leads, or each would chase the other's rounding. */
static void mirror(ProfCapturePage *self, ProfViewport *moved)
{
    if (!self->stages[1] || self->is_mirroring || !prof_action_is_on(self->actions, "link"))
        return;
    int leader = moved == viewport_of(self, 1);
    const ProfView *view = prof_viewport_get_view(moved),
                   *other = prof_viewport_get_view(viewport_of(self, !leader));
    double from_ns = view->from_ns + (leader ? -self->offset_ns : self->offset_ns);
    if (ABS(from_ns - other->from_ns) < 1e-6 * view->visible_ns &&
        view->visible_ns == other->visible_ns)
        return;
    self->is_mirroring = TRUE;
    prof_viewport_place(viewport_of(self, !leader), from_ns, view->visible_ns);
    self->is_mirroring = FALSE;
}

static void set_linked(GSimpleAction *action, GVariant *state, gpointer data)
{
    ProfCapturePage *self = data;
    g_simple_action_set_state(action, state);
    if (!self->stages[1] || !g_variant_get_boolean(state))
        return;
    self->offset_ns = prof_viewport_get_view(viewport_of(self, 1))->from_ns -
                      prof_viewport_get_view(viewport_of(self, 0))->from_ns;
    mirror(self, self->viewport);
}

static void on_other_changed(ProfCapturePage *self)
{
    prof_capture_page_show_titles(self);
    prof_capture_page_show_warnings(self);
}

static void on_other_failed(ProfCapturePage *self, const char *message)
{
    prof_tell_failure(GTK_WINDOW(gtk_widget_get_root(GTK_WIDGET(self))),
                      "The Capture Is Incomplete", message);
}

void prof_capture_page_compare(ProfCapturePage *self, ProfSession *other, gboolean is_earlier)
{
    self->is_other_earlier = is_earlier;
    GAction *link = g_action_map_lookup_action(self->actions, "link");
    if (self->stages[1])
        g_signal_handlers_disconnect_by_data(prof_viewport_get_session(viewport_of(self, 1)), self);
    self->stages[1] = other ? prof_capture_page_new_stage(self, other) : NULL;
    prof_capture_page_activate(self, self->stages[0]);
    gtk_widget_grab_focus(GTK_WIDGET(self->stages[0]));
    gtk_paned_set_end_child(self->stages_box, (GtkWidget *)self->stages[1]);
    prof_pane_set_pair(self->pane, viewport_of(self, is_earlier),
                       other ? viewport_of(self, !is_earlier) : NULL);
    prof_enable_action(self->actions, "end-comparison", other != NULL);
    prof_enable_action(self->actions, "link", other != NULL);
    on_other_changed(self);
    if (!other)
        return;

    g_object_connect(other, "swapped-object-signal::changed", on_other_changed, self,
                     "swapped-object-signal::failed", on_other_failed, self, NULL);
    g_signal_connect_object(viewport_of(self, 1), "changed", G_CALLBACK(mirror), self,
                            G_CONNECT_SWAPPED);
    /* A live capture would pull the other out of sight. */
    g_simple_action_set_state(
        G_SIMPLE_ACTION(link),
        g_variant_new_boolean(prof_session_get_state(self->session) != PROF_SESSION_LIVE));
    self->offset_ns = 0;
    mirror(self, viewport_of(self, 0));
}

static void compare_with(gpointer data, const char *const *paths)
{
    g_autoptr(GError) error = NULL;
    ProfCapture *capture = paths ? prof_capture_open(*paths, &error) : NULL;
    g_autoptr(ProfSession) other = capture ? prof_session_new_for_reference(capture) : NULL;
    if (other)
        prof_capture_page_compare(data, other, FALSE);
    if (error)
        prof_tell_failure(GTK_WINDOW(gtk_widget_get_root(data)), "Could Not Open", error->message);
}

PROF_ACTION(ask, ProfCapturePage)
{
    prof_ask_file(self, &(ProfFileQuestion){"Compare With", .pattern = PROF_OPENED_FILES},
                  compare_with);
}

PROF_ACTION(end, ProfCapturePage)
{
    prof_capture_page_compare(self, NULL, FALSE);
}

void prof_capture_page_add_comparison(ProfCapturePage *self)
{
    static const GActionEntry entries[] = {
        {.name = "compare", .activate = ask},
        {.name = "end-comparison", .activate = end},
        {.name = "link", .state = "true", .change_state = set_linked},
    };
    g_action_map_add_action_entries(self->actions, entries, G_N_ELEMENTS(entries), self);
    prof_enable_action(self->actions, "end-comparison", FALSE);
    prof_enable_action(self->actions, "link", FALSE);
    g_signal_connect_object(viewport_of(self, 0), "changed", G_CALLBACK(mirror), self,
                            G_CONNECT_SWAPPED);
}
