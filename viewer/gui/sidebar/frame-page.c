#include "gui/sidebar/frame-page.h"

#include "gui/sidebar/row-list.h"
#include "gui/widgets/busy.h"
#include "reader/query/facts.h"
#include "tables/list.h"
#include "tables/why/explain.h"
#include "view/captions.h"

enum {
    MOST_CAUSES = 6, /* of each part */
    /* A cause of less than this part of the largest is noise. */
    LEAST_IN_LARGEST = 200,
};

struct _ProfFramePage {
    GtkBox parent;
    AdwStatusPage *empty;
    GtkWidget *explain_worst, *content, *parts;
    GtkLabel *title, *summary, *note;
    ProfBusy *busy;
    ProfRowList *lists[PROF_PARTS];

    ProfViewport *viewport;
    GSignalGroup *signals;
    ProfScope asked;
};

G_DEFINE_FINAL_TYPE(ProfFramePage, prof_frame_page, GTK_TYPE_BOX)

static void add_cause(ProfRowList *list, const ProfExcess *cause, ProfSum largest_ns)
{
    g_autoptr(GString) detail = g_string_new(NULL);
    g_string_append_printf(
        detail, "%s, typically %s", prof_words_duration((double)cause->self_ns).text,
        cause->typical_ns ? prof_words_duration((double)cause->typical_ns).text : "none");
    if (cause->part <= PROF_PART_GPU && cause->calls > 1 && cause->calls != cause->typical_calls)
        g_string_append_printf(detail, " · %s",
                               prof_words_counted((guint64)cause->calls, "call").text);
    if (cause->preempted_ns > cause->self_ns / 2)
        g_string_append(detail, " · pre-empted");
    if (*cause->caller)
        g_string_append_printf(detail, " · in %s", cause->caller);
    g_autofree char *figure =
        g_strconcat("+", prof_words_duration((double)cause->excess_ns).text, NULL);
    prof_row_list_add(list,
                      &(ProfListRow){cause->row.name, detail->str, figure, cause->row.site,
                                     cause->place, (double)cause->excess_ns / (double)largest_ns});
}

static void show_causes(gpointer data, gpointer result, const GError *error)
{
    ProfFramePage *self = data;
    g_autoptr(ProfReport) report = result;
    const ProfExcess *const *causes =
        report ? (const ProfExcess *const *)report->rows->pdata : NULL;
    guint n = report ? report->rows->len : 0;
    ProfSum largest_ns = 1;
    for (guint j = 0; j < n; j++)
        largest_ns = causes[j]->part >= PROF_PART_BYSTANDING
                         ? largest_ns
                         : MAX(largest_ns, causes[j]->excess_ns);
    /* Each part has a list, and they come in the order of their first causes. */
    gboolean is_listed[PROF_PARTS] = {0};
    for (guint list = 0, first = 0; list < PROF_PARTS; list++) {
        while (first < n && is_listed[causes[first]->part])
            first++;
        prof_row_list_begin(self->lists[list],
                            first < n ? prof_part_titles[causes[first]->part] : "");
        if (first < n)
            is_listed[causes[first]->part] = TRUE;
        for (guint i = first, n_shown = 0; i < n; i++)
            if (causes[i]->part == causes[first]->part && n_shown++ < MOST_CAUSES &&
                causes[i]->excess_ns >= largest_ns / LEAST_IN_LARGEST)
                add_cause(self->lists[list], causes[i], largest_ns);
        prof_row_list_end(self->lists[list]);
    }
    g_autofree char *note =
        error ? prof_error_dup_sentence(error)
        : report && report->note
            ? g_strconcat("Self time beyond that of a typical frame. ", report->note, NULL)
            : NULL;
    gtk_label_set_text(self->note, note    ? note
                                   : n > 0 ? "Self time beyond that of a typical frame"
                                           : prof_table_explanation.hint);
    gtk_widget_set_opacity(self->parts, 1);
}

typedef struct {
    ProfCapture *capture;
    ProfScope scope;
} Request;

static void free_request(gpointer data)
{
    prof_scope_clear(&((Request *)data)->scope);
    prof_capture_unref(((Request *)data)->capture);
    g_free(data);
}

static gpointer explain(gpointer data, const ProfProgress *progress, GError **error)
{
    const Request *request = data;
    return prof_report_ask(request->capture,
                           &(ProfQuestion){&prof_table_explanation, .scope = request->scope},
                           progress, error);
}

static void begin(gpointer data)
{
    static const ProfWork work = {explain, free_request, (GDestroyNotify)prof_report_unref,
                                  show_causes};
    ProfFramePage *self = data;
    Request request = {prof_viewport_get_capture(self->viewport), self->asked};
    if (prof_viewport_get_frame(self->viewport)->is_set)
        prof_busy_run(self->busy, &work,
                      g_memdup2(&(Request){prof_capture_ref(request.capture),
                                           prof_scope_copy(&request.scope)},
                                sizeof request));
}

static void show_summary(ProfFramePage *self)
{
    ProfCapture *capture = prof_viewport_get_capture(self->viewport);
    const ProfPick *frame = prof_viewport_get_frame(self->viewport);
    PROF_CAPTURE_LOCKED(capture);
    const ProfStats *frames = prof_capture_get_frames(capture).stats;
    gtk_widget_set_visible(GTK_WIDGET(self->empty), !frame->is_set);
    gtk_widget_set_visible(self->content, frame->is_set);
    gtk_widget_set_visible(self->explain_worst, frames->count > 1);
    adw_status_page_set_description(
        self->empty,
        frames->count > 1
            ? "Click a bar in the strip at the top to see what took longer in that frame than in a "
              "typical one"
            : "Mark the end of each frame or request with <tt>PROF_FRAME()</tt>, and a slow one "
              "can be explained here. Meanwhile, click a block or a row of the table.");
    if (!frame->is_set)
        return;

    gint64 duration_ns = frame->slice.end_ns - frame->slice.begin_ns;
    g_autofree char *name = prof_slice_dup_title(capture, &frame->slice, frame->data);
    g_autofree char *raw_title =
        g_strconcat(name, " · ", prof_words_duration((double)duration_ns).text, NULL);
    g_autofree char *title = prof_printable(raw_title);
    g_autofree char *verdict =
        prof_frame_dup_verdict(capture, (ProfRange){frame->slice.begin_ns, frame->slice.end_ns},
                               prof_viewport_get_view(self->viewport)->budget_ns);
    gtk_label_set_text(self->title, title);
    gtk_label_set_text(self->summary, verdict);
}

static void ask_again(ProfFramePage *self)
{
    prof_scope_clear(&self->asked);
    self->asked = prof_viewport_dup_scope(self->viewport, TRUE);
    gtk_widget_set_opacity(self->parts, 0.4);
    prof_busy_restart(self->busy);
}

static void on_scoped(ProfFramePage *self)
{
    g_auto(ProfScope) scope = prof_viewport_dup_scope(self->viewport, TRUE);
    if (!prof_scope_equal(&scope, &self->asked))
        ask_again(self);
    show_summary(self);
}

/* A frame's other threads may arrive after it. Later than that, a list that moves only gets in the
 * way of the pointer. */
static void on_grown(ProfFramePage *self)
{
    ProfCapture *capture = prof_viewport_get_capture(self->viewport);
    PROF_CAPTURE_LOCKED(capture);
    if (prof_session_get_state(prof_viewport_get_session(self->viewport)) != PROF_SESSION_LIVE ||
        prof_capture_get_end_ns(capture) - self->asked.range.to_ns < 1000000000)
        prof_busy_refresh(self->busy);
    show_summary(self);
}

void prof_frame_page_set_viewport(ProfFramePage *self, ProfViewport *viewport)
{
    g_set_object(&self->viewport, viewport);
    g_signal_group_set_target(self->signals, viewport);
    /* The rows point into the capture that they were made for. */
    show_causes(self, NULL, NULL);
    ask_again(self);
    show_summary(self);
}

static void on_chosen(ProfFramePage *self, const ProfListRow *row)
{
    prof_viewport_go_to(self->viewport, &row->place);
}

static void prof_frame_page_dispose(GObject *object)
{
    ProfFramePage *self = PROF_FRAME_PAGE(object);
    g_clear_object(&self->signals);
    g_clear_object(&self->viewport);
    prof_scope_clear(&self->asked);
    G_OBJECT_CLASS(prof_frame_page_parent_class)->dispose(object);
}

static void prof_frame_page_class_init(ProfFramePageClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->dispose = prof_frame_page_dispose;
    g_type_ensure(PROF_TYPE_BUSY);
    gtk_widget_class_set_template_from_resource(widget_class, "/org/prof/Viewer/frame-page.ui");
    gtk_widget_class_bind_template_child(widget_class, ProfFramePage, empty);
    gtk_widget_class_bind_template_child(widget_class, ProfFramePage, explain_worst);
    gtk_widget_class_bind_template_child(widget_class, ProfFramePage, content);
    gtk_widget_class_bind_template_child(widget_class, ProfFramePage, parts);
    gtk_widget_class_bind_template_child(widget_class, ProfFramePage, title);
    gtk_widget_class_bind_template_child(widget_class, ProfFramePage, summary);
    gtk_widget_class_bind_template_child(widget_class, ProfFramePage, note);
    gtk_widget_class_bind_template_child(widget_class, ProfFramePage, busy);
}

static void prof_frame_page_init(ProfFramePage *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
    prof_busy_bind(self->busy, self, begin);
    for (int list = 0; list < PROF_PARTS; list++) {
        self->lists[list] =
            g_object_connect(prof_row_list_new(), "swapped-signal::chosen", on_chosen, self, NULL);
        gtk_box_append(GTK_BOX(self->parts), GTK_WIDGET(self->lists[list]));
    }
    self->signals = g_signal_group_new(PROF_TYPE_VIEWPORT);
    g_signal_group_connect_swapped(self->signals, "scoped", G_CALLBACK(on_scoped), self);
    g_signal_group_connect_swapped(self->signals, "grown", G_CALLBACK(on_grown), self);
}
