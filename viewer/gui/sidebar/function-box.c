#include "gui/sidebar/function-box.h"

#include "gui/sidebar/inquiry.h"
#include "gui/sidebar/row-list.h"
#include "gui/widgets/busy.h"
#include "tables/function_details.h"

enum {
    MOST_ROWS = 8
};

struct _ProfFunctionBox {
    GtkBox parent;
    GtkWidget *content, *time;
    GtkLabel *heading, *figures, *advice;
    ProfRowList *callers, *callees;
    ProfBusy *busy;

    ProfViewport *viewport;
    GSignalGroup *signals;
    const ProfFunction *function; /* or NULL */
    ProfScope asked;
    ProfFunctionDetails *details; /* of that function, or NULL */
};

G_DEFINE_FINAL_TYPE(ProfFunctionBox, prof_function_box, GTK_TYPE_BOX)

static char *dup_pattern(const ProfFunction *function)
{
    return g_strconcat(function->site.name, "@", function->module, NULL);
}

/* NULL if there is nothing to say. */
static char *dup_advice(const ProfFunction *function, const ProfFunctionDetails *details,
                        gboolean is_live, gboolean *can_time)
{
    *can_time = FALSE;
    if (!function->is_named)
        return g_strdup("It has no symbol, so it cannot be timed exactly.");
    if (details->host && !details->is_called)
        return g_strdup_printf("It is inlined in %s, so it has no calls to time exactly.",
                               details->host->site.name);
    *can_time = is_live;
    if (is_live)
        return details->host ? g_strdup("Calls that are inlined will not be timed.") : NULL;
    g_autofree char *pattern = dup_pattern(function), *quoted = g_shell_quote(pattern);
    return g_strconcat("To time it exactly, give prof record --trace ", quoted, NULL);
}

static void show_timing(ProfFunctionBox *self)
{
    gboolean can_time = FALSE;
    gboolean is_live =
        prof_session_get_state(prof_viewport_get_session(self->viewport)) == PROF_SESSION_LIVE;
    g_autofree char *advice =
        self->details ? dup_advice(self->function, self->details, is_live, &can_time) : NULL;
    g_autofree char *printable = prof_printable(advice ? advice : "");
    if (strcmp(printable, gtk_label_get_text(self->advice)) != 0)
        gtk_label_set_text(self->advice, printable);
    gtk_widget_set_visible(GTK_WIDGET(self->advice), advice != NULL);
    gtk_widget_set_visible(self->time, can_time);
}

static void on_time_clicked(ProfFunctionBox *self)
{
    g_autofree char *pattern = dup_pattern(self->function);
    gtk_widget_activate_action(GTK_WIDGET(self), "view.time-function", "^ay", pattern);
}

static void list_relatives(ProfRowList *list, const char *heading, const GPtrArray *relatives,
                           ProfSum whole_ns)
{
    prof_row_list_begin_some(list, heading, MOST_ROWS, relatives ? relatives->len : 0);
    for (guint i = 0; relatives && i < MIN(relatives->len, MOST_ROWS); i++) {
        const ProfFunctionRelative *relative = relatives->pdata[i];
        ProfWords duration = prof_words_duration((double)relative->total_ns);
        g_autofree char *figure =
            relative->n_samples
                ? g_strconcat(prof_words_counted(relative->n_samples, "sample").text, " · ~",
                              duration.text, NULL)
                : g_strdup(duration.text);
        const ProfDescriptor *site = &relative->function->site;
        prof_row_list_add(list,
                          &(ProfListRow){site->name, NULL, figure, site,
                                         .share = (double)relative->total_ns / (double)whole_ns});
    }
    prof_row_list_end(list);
}

static void add_figure(GString *text, const char *mark, ProfSum ns, const char *what)
{
    if (ns > 0)
        g_string_append_printf(text, "%s%s%s %s", text->len ? "\n" : "", mark,
                               prof_words_duration((double)ns).text, what);
}

static char *dup_figures(const ProfFunctionDetails *details)
{
    GString *text = g_string_new(NULL);
    add_figure(text, "~", details->running_ns, "on a CPU");
    if (details->running_ns > 0)
        g_string_append_printf(text, ", %.1f%% of all",
                               100 * (double)details->running_ns / (double)details->all_running_ns);
    add_figure(text, "~", details->self_ns, "self");
    add_figure(text, "~", details->kernel_ns, "in the kernel");
    add_figure(text, "", details->waiting_ns, "waiting");
    return g_string_free(text, FALSE);
}

static void show_details(gpointer data, gpointer result, const GError *error)
{
    ProfFunctionBox *self = data;
    prof_function_details_free(self->details);
    const ProfFunctionDetails *details = self->details = result;
    g_autofree char *heading =
        details ? g_strconcat(prof_words_counted(details->n_samples, "sample").text,
                              prof_scope_is_whole(&self->asked) ? "" : " in what is chosen", NULL)
                : NULL;
    g_autofree char *figures = details ? dup_figures(details)
                               : error ? prof_error_dup_sentence(error)
                                       : NULL;
    gtk_label_set_text(self->heading, heading);
    gtk_label_set_text(self->figures, figures);
    ProfSum whole_ns = details ? details->running_ns + details->waiting_ns : 0;
    list_relatives(self->callers, "Callers", details ? details->callers : NULL, whole_ns);
    list_relatives(self->callees, "Callees", details ? details->callees : NULL, whole_ns);
    gtk_widget_set_opacity(self->content, 1);
    show_timing(self);
}

static gpointer gather(gpointer data, const ProfProgress *progress, GError **error)
{
    const ProfInquiry *inquiry = data;
    return prof_function_details_new(inquiry->capture, inquiry->subject, &inquiry->scope, progress,
                                     error);
}

static void begin(gpointer data)
{
    static const ProfWork work = {gather, prof_inquiry_free,
                                  (GDestroyNotify)prof_function_details_free, show_details};
    ProfFunctionBox *self = data;
    if (self->function)
        prof_busy_run(self->busy, &work,
                      prof_inquiry_new(self->viewport, &self->asked, self->function));
}

static void update(ProfFunctionBox *self)
{
    guint32 id = prof_viewport_get_site(self->viewport);
    const ProfFunction *function = prof_site_as_function(
        id != PROF_NO_DESCRIPTOR
            ? prof_capture_find_site(prof_viewport_get_capture(self->viewport), id)
            : NULL);
    /* What only stands in a stack for something else, as the kernel does, is in no module. */
    function = function && (*function->module || g_str_has_prefix(function->site.name, "0x"))
                   ? function
                   : NULL;
    g_auto(ProfScope) scope = prof_viewport_dup_scope(self->viewport, FALSE);
    gtk_widget_set_visible(GTK_WIDGET(self), function != NULL);
    if (function == self->function && prof_scope_equal(&scope, &self->asked))
        return;
    if (function != self->function)
        show_details(self, NULL, NULL);
    self->function = function;
    prof_scope_clear(&self->asked);
    self->asked = prof_scope_copy(&scope);
    gtk_widget_set_opacity(self->content, 0.3);
    prof_busy_restart(self->busy);
}

void prof_function_box_set_viewport(ProfFunctionBox *self, ProfViewport *viewport)
{
    g_set_object(&self->viewport, viewport);
    g_signal_group_set_target(self->signals, viewport);
    show_details(self, NULL, NULL);
    self->function = NULL;
    prof_busy_stop(self->busy);
    update(self);
}

static void on_chosen(ProfFunctionBox *self, const ProfListRow *row)
{
    prof_viewport_highlight(self->viewport, row->site->id, NULL, PROF_ALL_ELEMENTS);
}

static void prof_function_box_dispose(GObject *object)
{
    ProfFunctionBox *self = PROF_FUNCTION_BOX(object);
    g_clear_object(&self->signals);
    g_clear_object(&self->viewport);
    g_clear_pointer(&self->details, prof_function_details_free);
    prof_scope_clear(&self->asked);
    G_OBJECT_CLASS(prof_function_box_parent_class)->dispose(object);
}

static void prof_function_box_class_init(ProfFunctionBoxClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->dispose = prof_function_box_dispose;
    g_type_ensure(PROF_TYPE_BUSY);
    g_type_ensure(PROF_TYPE_ROW_LIST);
    gtk_widget_class_set_template_from_resource(widget_class, "/org/prof/Viewer/function-box.ui");
    gtk_widget_class_bind_template_child(widget_class, ProfFunctionBox, content);
    gtk_widget_class_bind_template_child(widget_class, ProfFunctionBox, time);
    gtk_widget_class_bind_template_child(widget_class, ProfFunctionBox, heading);
    gtk_widget_class_bind_template_child(widget_class, ProfFunctionBox, figures);
    gtk_widget_class_bind_template_child(widget_class, ProfFunctionBox, advice);
    gtk_widget_class_bind_template_child(widget_class, ProfFunctionBox, callers);
    gtk_widget_class_bind_template_child(widget_class, ProfFunctionBox, callees);
    gtk_widget_class_bind_template_child(widget_class, ProfFunctionBox, busy);
    gtk_widget_class_bind_template_callback(widget_class, on_time_clicked);
    gtk_widget_class_bind_template_callback(widget_class, on_chosen);
}

static void prof_function_box_init(ProfFunctionBox *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
    prof_busy_bind(self->busy, self, begin);
    self->signals = g_signal_group_new(PROF_TYPE_VIEWPORT);
    g_signal_group_connect_swapped(self->signals, "selected", G_CALLBACK(update), self);
    g_signal_group_connect_swapped(self->signals, "scoped", G_CALLBACK(update), self);
    g_signal_group_connect_swapped(self->signals, "changed", G_CALLBACK(show_timing), self);
    g_signal_group_connect_swapped(self->signals, "grown", G_CALLBACK(prof_busy_refresh),
                                   self->busy);
}
