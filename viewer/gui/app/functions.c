#include "gui/app/functions.h"

#include "base/words.h"
#include "gui/widgets/actions.h"
#include "gui/widgets/busy.h"

struct _ProfFunctions {
    GtkPopover parent;
    GtkDropDown *module;
    GtkStringList *modules;
    GtkEditable *search;
    GtkListBox *list;
    GtkLabel *status;

    ProfSession *session;
    GStrv patterns;
    GQueue changes; /* Change, that are still to be sent */
    gboolean is_asking, is_stale, is_filling;
};

G_DEFINE_FINAL_TYPE(ProfFunctions, prof_functions, GTK_TYPE_POPOVER)

typedef struct {
    const char *verb;
    char *argument;
} Change;

/* One visit to the program: a change, if there is one, and then a look at how things stand. */
typedef struct {
    ProfTracer *tracer;
    Change *change;
    char *query; /* NULL while the popover is closed */
    ProfTracing *outcome, *rules, *modules, *found;
} Visit;

static void free_change(gpointer change)
{
    g_free(((Change *)change)->argument);
    g_free(change);
}

static void free_visit(gpointer data)
{
    Visit *visit = data;
    prof_tracer_free(visit->tracer);
    g_clear_pointer(&visit->change, free_change);
    g_free(visit->query);
    prof_tracing_free(visit->outcome);
    prof_tracing_free(visit->rules);
    prof_tracing_free(visit->modules);
    prof_tracing_free(visit->found);
    g_free(visit);
}

static void make_visit(GTask *task, gpointer self G_GNUC_UNUSED, gpointer data,
                       GCancellable *cancellable)
{
    Visit *visit = data;
    const Change *change = visit->change;
    GError *error = NULL;
    if ((!change || (visit->outcome = prof_tracer_ask(visit->tracer, change->verb, change->argument,
                                                      cancellable, &error))) &&
        (visit->rules = prof_tracer_ask(visit->tracer, "rules", "", cancellable, &error)) &&
        visit->query &&
        (visit->modules = prof_tracer_ask(visit->tracer, "modules", "", cancellable, &error)))
        visit->found = prof_tracer_ask(visit->tracer, "find", visit->query, cancellable, &error);
    if (error)
        g_task_return_error(task, error);
    else
        g_task_return_boolean(task, TRUE);
}

static void ask(ProfFunctions *self);

static void change(ProfFunctions *self, const char *verb, const char *prefix, const char *argument)
{
    g_queue_push_tail(
        &self->changes,
        g_memdup2(&(Change){verb, g_strconcat(prefix, argument, NULL)}, sizeof(Change)));
    ask(self);
}

static const char *pattern_of(gpointer widget)
{
    return g_object_get_data(G_OBJECT(gtk_widget_get_ancestor(widget, GTK_TYPE_LIST_BOX_ROW)),
                             "pattern");
}

static void on_toggled(ProfFunctions *self, GtkCheckButton *check)
{
    if (!self->is_filling)
        change(self, "add", gtk_check_button_get_active(check) ? "" : "!", pattern_of(check));
}

static void on_callees_clicked(ProfFunctions *self, GtkButton *button)
{
    change(self, "callees", "", pattern_of(button));
}

static void on_none_clicked(ProfFunctions *self)
{
    change(self, "replace", "", "");
}

static GtkWidget *add_row(ProfFunctions *self)
{
    GtkWidget *check = g_object_new(GTK_TYPE_CHECK_BUTTON, "valign", GTK_ALIGN_CENTER,
                                    "tooltip-text", "Time This Function", NULL);
    GtkWidget *callees =
        g_object_new(GTK_TYPE_BUTTON, "label", "Callees", "valign", GTK_ALIGN_CENTER, "has-frame",
                     FALSE, "tooltip-text", "Time All That It Calls Directly", NULL);
    GtkWidget *row = g_object_new(ADW_TYPE_ACTION_ROW, "use-markup", FALSE, "title-lines", 1,
                                  "subtitle-lines", 2, "activatable-widget", check, NULL);
    adw_action_row_add_prefix(ADW_ACTION_ROW(row), check);
    adw_action_row_add_suffix(ADW_ACTION_ROW(row), callees);
    g_signal_connect_swapped(check, "toggled", G_CALLBACK(on_toggled), self);
    g_signal_connect_swapped(callees, "clicked", G_CALLBACK(on_callees_clicked), self);
    gtk_list_box_append(self->list, row);
    return row;
}

/* Rows are kept, so that the focus is too. */
static void show_functions(ProfFunctions *self, const GPtrArray *functions)
{
    guint n = functions ? functions->len : 0;
    for (guint i = 0; i < n || gtk_list_box_get_row_at_index(self->list, (int)i); i++) {
        GtkWidget *row = GTK_WIDGET(gtk_list_box_get_row_at_index(self->list, (int)i));
        row = row ? row : add_row(self);
        gtk_widget_set_visible(row, i < n);
        if (i >= n)
            continue;
        const ProfTracedFunction *function = functions->pdata[i];
        g_autofree char *detail =
            g_strconcat(function->module, function->refusal ? " · cannot be traced: " : NULL,
                        function->refusal, NULL);
        g_autofree char *markup = g_markup_escape_text(detail, -1);
        g_object_set(row, "title", function->name, "subtitle", markup, NULL);
        g_object_set_data_full(G_OBJECT(row), "pattern", g_strdup(function->pattern), g_free);
        gtk_check_button_set_active(
            GTK_CHECK_BUTTON(adw_action_row_get_activatable_widget(ADW_ACTION_ROW(row))),
            function->is_on);
    }
}

static void show_modules(ProfFunctions *self, const GPtrArray *names)
{
    g_autoptr(GHashTable) listed = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 1; gtk_string_list_get_string(self->modules, i); i++)
        g_hash_table_add(listed, (gpointer)gtk_string_list_get_string(self->modules, i));
    for (guint i = 0; i < names->len; i++)
        if (g_hash_table_add(listed, names->pdata[i]))
            gtk_string_list_append(self->modules, names->pdata[i]);
}

static char *dup_status(const Visit *visit)
{
    g_auto(GStrv) complaints =
        prof_tracing_dup_complaints(visit->outcome ? visit->outcome : visit->rules);
    GString *text = g_string_new(NULL);
    if (visit->change && visit->outcome && strcmp(visit->change->verb, "callees") == 0)
        g_string_printf(text, "Timing %s that it calls. ",
                        prof_words_counted(visit->outcome->n_on, "function").text);
    else if (visit->change && visit->outcome && visit->outcome->n_on > 0 && !visit->query &&
             strcmp(visit->change->verb, "add") == 0)
        g_string_printf(text, "Timing %s. ",
                        prof_words_counted(visit->outcome->n_on, "function").text);
    const char *complaint = *complaints ? *complaints
                            : visit->found && visit->found->notes->len
                                ? visit->found->notes->pdata[0]
                                : NULL;
    if (complaint)
        g_string_append_printf(text, "%c%s.", g_ascii_toupper(*complaint), complaint + 1);
    else if (visit->found && visit->found->n_found > visit->found->functions->len)
        g_string_append_printf(text, "These are the first of %s.",
                               prof_words_counted(visit->found->n_found, "function").text);
    else if (visit->found && visit->found->n_found == 0)
        g_string_append(text, "No function has that in its name.");
    return g_string_free(text, FALSE);
}

static void on_visited(GObject *object, GAsyncResult *result, gpointer unused G_GNUC_UNUSED)
{
    ProfFunctions *self = PROF_FUNCTIONS(object);
    const Visit *visit = g_task_get_task_data(G_TASK(result));
    g_autoptr(GError) error = NULL;
    self->is_asking = FALSE;
    if (!self->session)
        return;
    g_task_propagate_boolean(G_TASK(result), &error);
    g_autofree char *status = error ? prof_error_dup_sentence(error) : dup_status(visit);
    gtk_label_set_text(self->status, status);
    if (!visit->query && visit->change && *status)
        prof_toast(self, status);
    if (visit->rules) {
        g_strfreev(self->patterns);
        self->patterns =
            visit->rules->rules->len ? g_strdupv((GStrv)visit->rules->rules->pdata) : NULL;
    }
    /* The user may have ticked more meanwhile. */
    self->is_filling = TRUE;
    if (visit->modules)
        show_modules(self, visit->modules->modules);
    if (g_queue_is_empty(&self->changes))
        show_functions(self, visit->found ? visit->found->functions : NULL);
    self->is_filling = FALSE;
    if (self->is_stale || !g_queue_is_empty(&self->changes))
        ask(self);
}

/* One visit at a time, so that changes keep their order. */
static void ask(ProfFunctions *self)
{
    self->is_stale = TRUE;
    if (self->is_asking || self->is_filling || !self->session)
        return;
    Visit visit = {prof_session_dup_tracer(self->session, 0),
                   .change = g_queue_pop_head(&self->changes)};
    guint module = gtk_drop_down_get_selected(self->module);
    if (gtk_widget_get_visible(GTK_WIDGET(self)))
        visit.query =
            g_strconcat(module > 0 ? gtk_string_list_get_string(self->modules, module) : "*", "\t",
                        gtk_editable_get_text(self->search), NULL);
    g_autoptr(GTask) task = g_task_new(self, NULL, on_visited, NULL);
    g_task_set_task_data(task, g_memdup2(&visit, sizeof visit), free_visit);
    self->is_stale = FALSE;
    self->is_asking = TRUE;
    if (visit.tracer)
        g_task_run_in_thread(task, make_visit);
    else
        g_task_return_new_error(task, PROF_ERROR, PROF_ERROR_CONNECTION,
                                "the program is not running, or runs another profiler");
}

void prof_functions_set_session(ProfFunctions *self, ProfSession *session)
{
    /* So that a preset can be saved with what the program was started with. */
    if (!self->session && g_set_object(&self->session, session) &&
        prof_session_get_state(session) == PROF_SESSION_LIVE)
        ask(self);
}

void prof_functions_set_patterns(ProfFunctions *self, GStrv patterns)
{
    g_autofree char *all = patterns ? g_strjoinv(";", patterns) : NULL;
    if (all && prof_session_get_state(self->session) == PROF_SESSION_LIVE)
        change(self, "replace", "", all);
}

void prof_functions_add_pattern(ProfFunctions *self, const char *pattern)
{
    change(self, "add", "", pattern);
}

GStrv prof_functions_get_patterns(ProfFunctions *self)
{
    return self->patterns;
}

static void on_stop_search(ProfFunctions *self)
{
    gtk_popover_popdown(GTK_POPOVER(self));
}

static void on_shown(ProfFunctions *self)
{
    gtk_label_set_text(self->status, "Reading the program’s symbols…");
    gtk_widget_grab_focus(GTK_WIDGET(self->search));
    ask(self);
}

static void prof_functions_dispose(GObject *object)
{
    ProfFunctions *self = PROF_FUNCTIONS(object);
    g_clear_object(&self->session);
    g_clear_pointer(&self->patterns, g_strfreev);
    g_queue_clear_full(&self->changes, free_change);
    G_OBJECT_CLASS(prof_functions_parent_class)->dispose(object);
}

static void prof_functions_class_init(ProfFunctionsClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->dispose = prof_functions_dispose;
    gtk_widget_class_set_template_from_resource(widget_class, "/org/prof/Viewer/functions.ui");
    gtk_widget_class_bind_template_child(widget_class, ProfFunctions, module);
    gtk_widget_class_bind_template_child(widget_class, ProfFunctions, modules);
    gtk_widget_class_bind_template_child(widget_class, ProfFunctions, search);
    gtk_widget_class_bind_template_child(widget_class, ProfFunctions, list);
    gtk_widget_class_bind_template_child(widget_class, ProfFunctions, status);
    gtk_widget_class_bind_template_callback(widget_class, ask);
    gtk_widget_class_bind_template_callback(widget_class, on_shown);
    gtk_widget_class_bind_template_callback(widget_class, on_stop_search);
    gtk_widget_class_bind_template_callback(widget_class, on_none_clicked);
}

static void prof_functions_init(ProfFunctions *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
}
