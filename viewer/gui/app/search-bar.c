#include "gui/app/search-bar.h"

#include "gui/widgets/actions.h"
#include "gui/widgets/busy.h"

#include <math.h>

struct _ProfSearchBar {
    AdwBin parent;
    GtkWidget *box, *entry, *least;
    GtkToggleButton *regex;
    GtkLabel *count;
    ProfBusy *busy, *stepping;

    ProfViewport *viewport;
    GSignalGroup *signals;
    ProfSearch *search; /* NULL while there is nothing to look for */
    gboolean is_counted;
    ProfMatch match; /* its number is 0 until there has been a step */
    int early_step;  /* asked for before the matches were counted */
};

G_DEFINE_FINAL_TYPE(ProfSearchBar, prof_search_bar, ADW_TYPE_BIN)

static void say(ProfSearchBar *self, const char *text, gboolean is_error)
{
    gtk_label_set_text(self->count, text);
    (is_error ? gtk_widget_add_css_class : gtk_widget_remove_css_class)(GTK_WIDGET(self->count),
                                                                        "error");
}

static void show_count(ProfSearchBar *self)
{
    if (!self->search)
        return;
    guint64 count = prof_search_count(self->search);
    g_autofree char *text =
        self->match.number ? g_strconcat(prof_words_count(self->match.number).text, " of ",
                                         prof_words_count(count).text, NULL)
        : count > 0 ? g_strconcat(prof_words_count(count).text, count == 1 ? " match" : " matches",
                                  self->is_counted ? "" : " so far", NULL)
                    : g_strdup(self->is_counted ? "No matches" : "");
    say(self, text, FALSE);
    prof_viewport_update(self->viewport);
}

static void set_search(ProfSearchBar *self, ProfSearch *search)
{
    g_clear_pointer(&self->search, prof_search_unref);
    self->search = search;
    self->is_counted = self->early_step = 0;
    self->match.number = 0;
    prof_busy_stop(self->busy);
    prof_busy_stop(self->stepping);
    prof_viewport_set_search(self->viewport, search);
}

static void fail(ProfSearchBar *self, const GError *error)
{
    g_autofree char *sentence = prof_error_dup_sentence(error);
    set_search(self, NULL);
    say(self, sentence, error->domain == PROF_ERROR);
}

typedef struct {
    ProfSearch *search;
    ProfMatch match;
    gboolean is_forward;
} Step;

static void free_step(gpointer step)
{
    prof_search_unref(((Step *)step)->search);
    g_free(step);
}

static gpointer find_match(gpointer data, const ProfProgress *progress,
                           GError **error G_GNUC_UNUSED)
{
    Step *step = data;
    return prof_search_step(step->search, &step->match, step->is_forward, progress)
               ? g_memdup2(&step->match, sizeof step->match)
               : NULL;
}

static void show_match(gpointer data, gpointer result, const GError *error G_GNUC_UNUSED)
{
    ProfSearchBar *self = data;
    g_autofree ProfMatch *match = result;
    if (!match)
        return;
    self->match = *match;
    prof_viewport_go_to(self->viewport, &match->place);
    show_count(self);
}

/* From the present match while that is in view, and else from the view's edge. */
static void take_step(ProfSearchBar *self, int direction)
{
    static const ProfWork work = {find_match, free_step, g_free, show_match};
    self->early_step = self->is_counted ? 0 : direction;
    if (!self->search || !self->is_counted)
        return;
    const ProfView *view = prof_viewport_get_view(self->viewport);
    ProfCapture *capture = prof_viewport_get_capture(self->viewport);
    PROF_CAPTURE_LOCKED(capture);
    ProfRange in_view = prof_view_range(view, capture, 0, view->width);
    const ProfSlice *selected = &view->selection.slice;
    gboolean goes_on = self->match.number && view->selection.is_set &&
                       selected->begin_ns == self->match.place.begin_ns &&
                       prof_range_touches(in_view, selected->begin_ns, selected->end_ns);
    ProfMatch start = {.place.begin_ns = direction > 0 ? in_view.from_ns : in_view.to_ns + 1};
    prof_busy_run(self->stepping, &work,
                  g_memdup2(&(Step){prof_search_ref(self->search), goes_on ? self->match : start,
                                    direction > 0},
                            sizeof(Step)));
}

static gpointer count_matches(gpointer search, const ProfProgress *progress, GError **error)
{
    prof_search_update(search, progress, error);
    return NULL;
}

static void on_counted(gpointer data, gpointer result G_GNUC_UNUSED, const GError *error)
{
    ProfSearchBar *self = data;
    if (error) {
        fail(self, error);
        return;
    }
    self->is_counted = TRUE;
    show_count(self);
    if (self->early_step)
        take_step(self, self->early_step);
}

static void begin(gpointer data)
{
    static const ProfWork work = {count_matches, (GDestroyNotify)prof_search_unref, NULL,
                                  on_counted};
    ProfSearchBar *self = data;
    if (self->search)
        prof_busy_run(self->busy, &work, prof_search_ref(self->search));
}

static void on_changed(ProfSearchBar *self)
{
    if (!self->viewport)
        return;
    const char *text = gtk_editable_get_text(GTK_EDITABLE(self->entry));
    double least_ns;
    gboolean has_duration = prof_read_duration_entry(self->least, &least_ns);
    set_search(self, NULL);
    say(self, has_duration ? "" : "A duration is a number and a unit, such as 2ms", !has_duration);
    if (!has_duration || !gtk_widget_get_visible(self->box) || (!*text && least_ns == 0))
        return;

    ProfCapture *capture = prof_viewport_get_capture(self->viewport);
    g_autoptr(GError) error = NULL;
    g_autoptr(ProfMatcher) matcher = prof_matcher_new(
        capture, text, gtk_toggle_button_get_active(self->regex), llround(least_ns), &error);
    if (!matcher) {
        fail(self, error);
        return;
    }
    set_search(self, prof_search_new(capture, matcher));
    prof_busy_restart(self->busy);
}

static void on_close(ProfSearchBar *self)
{
    gtk_widget_set_visible(self->box, FALSE);
    on_changed(self);
    gtk_widget_activate_action(GTK_WIDGET(self), "view.focus", "s", "timeline");
}

static gboolean on_key(ProfSearchBar *self, guint key, guint code G_GNUC_UNUSED,
                       GdkModifierType modifiers)
{
    GtkWidget *focus = gtk_root_get_focus(gtk_widget_get_root(GTK_WIDGET(self)));
    if (key == GDK_KEY_Escape)
        on_close(self);
    else if ((key == GDK_KEY_Return || key == GDK_KEY_KP_Enter) && GTK_IS_TEXT(focus))
        take_step(self, modifiers & GDK_SHIFT_MASK ? -1 : 1);
    else
        return GDK_EVENT_PROPAGATE;
    return GDK_EVENT_STOP;
}

PROF_ACTION(open_bar, ProfSearchBar)
{
    gboolean was_closed = !gtk_widget_get_visible(self->box);
    gtk_widget_set_visible(self->box, TRUE);
    gtk_widget_grab_focus(self->entry);
    gtk_editable_select_region(GTK_EDITABLE(self->entry), 0, -1);
    if (was_closed)
        on_changed(self);
}

PROF_ACTION(step, ProfSearchBar)
{
    take_step(self, g_variant_get_int32(parameter));
}

void prof_search_bar_add_actions(ProfSearchBar *self, GActionMap *actions)
{
    static const GActionEntry entries[] = {
        {.name = "search", .activate = open_bar},
        {.name = "match", .activate = step, .parameter_type = "i"},
    };
    g_action_map_add_action_entries(actions, entries, G_N_ELEMENTS(entries), self);
}

void prof_search_bar_set_viewport(ProfSearchBar *self, ProfViewport *viewport)
{
    if (self->viewport)
        set_search(self, NULL);
    g_set_object(&self->viewport, viewport);
    g_signal_group_set_target(self->signals, viewport);
    on_changed(self);
}

static void prof_search_bar_dispose(GObject *object)
{
    ProfSearchBar *self = PROF_SEARCH_BAR(object);
    g_clear_object(&self->signals);
    g_clear_object(&self->viewport);
    g_clear_pointer(&self->search, prof_search_unref);
    G_OBJECT_CLASS(prof_search_bar_parent_class)->dispose(object);
}

static void prof_search_bar_class_init(ProfSearchBarClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->dispose = prof_search_bar_dispose;
    g_type_ensure(PROF_TYPE_BUSY);
    gtk_widget_class_set_template_from_resource(widget_class, "/org/prof/Viewer/search-bar.ui");
    gtk_widget_class_bind_template_child(widget_class, ProfSearchBar, box);
    gtk_widget_class_bind_template_child(widget_class, ProfSearchBar, entry);
    gtk_widget_class_bind_template_child(widget_class, ProfSearchBar, least);
    gtk_widget_class_bind_template_child(widget_class, ProfSearchBar, regex);
    gtk_widget_class_bind_template_child(widget_class, ProfSearchBar, count);
    gtk_widget_class_bind_template_child(widget_class, ProfSearchBar, busy);
    gtk_widget_class_bind_template_child(widget_class, ProfSearchBar, stepping);
    gtk_widget_class_bind_template_callback(widget_class, on_changed);
    gtk_widget_class_bind_template_callback(widget_class, on_close);
    gtk_widget_class_bind_template_callback(widget_class, on_key);
    gtk_widget_class_bind_template_callback(widget_class, show_count);
}

static void prof_search_bar_init(ProfSearchBar *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
    prof_busy_bind(self->busy, self, begin);
    prof_busy_bind(self->stepping, self, NULL);
    self->signals = g_signal_group_new(PROF_TYPE_VIEWPORT);
    g_signal_group_connect_swapped(self->signals, "grown", G_CALLBACK(prof_busy_refresh),
                                   self->busy);
}
