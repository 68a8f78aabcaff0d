#include "gui/widgets/busy.h"

enum {
    TICK_MS = 100,
    /* Work that is over sooner than this shows no progress bar. */
    SHOWN_AFTER_US = 150000,
    /* Figures that change faster than this cannot be read. Long work rests for longer. */
    LEAST_REST_MS = 400,
    REST_PER_WORK = 3,
    PROGRESS_STEPS = 1000,
};

typedef struct {
    const ProfWork *work;
    gpointer input;
    int progress; /* atomic */
} Job;

struct _ProfBusy {
    AdwBin parent;
    GtkWidget *box;
    GtkProgressBar *bar;
    gpointer owner;
    void (*begin)(gpointer owner);

    GTask *task; /* NULL while nothing is under way */
    gint64 began_us;
    gboolean is_unseen;
    guint ticking, resting;
    enum {
        NOTHING,
        REFRESH,
        RESTART
    } pending;
    gboolean was_cancelled; /* by the user, who wants no refresh of it either */
};

G_DEFINE_FINAL_TYPE(ProfBusy, prof_busy, ADW_TYPE_BIN)

static guint advanced_signal;

static void drop_work(ProfBusy *self)
{
    if (self->task)
        g_cancellable_cancel(g_task_get_cancellable(self->task));
    g_clear_object(&self->task);
    g_clear_handle_id(&self->ticking, g_source_remove);
    g_clear_handle_id(&self->resting, g_source_remove);
    if (self->box)
        gtk_widget_set_visible(self->box, FALSE);
}

static gboolean begin_pending(gpointer data)
{
    ProfBusy *self = data;
    self->resting = 0;
    if (self->pending == NOTHING || !gtk_widget_get_mapped(GTK_WIDGET(self)))
        return G_SOURCE_REMOVE;
    gboolean is_unseen = self->pending == REFRESH;
    self->pending = NOTHING;
    self->begin(self->owner);
    self->is_unseen = is_unseen;
    return G_SOURCE_REMOVE;
}

static void begin_soon(ProfBusy *self)
{
    if (!self->task && !self->resting)
        self->resting = g_idle_add_full(G_PRIORITY_DEFAULT, begin_pending, self, NULL);
}

void prof_busy_bind(ProfBusy *self, gpointer owner, void (*begin)(gpointer owner))
{
    self->owner = owner;
    self->begin = begin;
}

void prof_busy_stop(ProfBusy *self)
{
    drop_work(self);
    self->pending = NOTHING;
    self->was_cancelled = FALSE;
}

void prof_busy_restart(ProfBusy *self)
{
    prof_busy_stop(self);
    self->pending = RESTART;
    begin_soon(self);
}

void prof_busy_refresh(ProfBusy *self)
{
    if (self->was_cancelled)
        return;
    self->pending = MAX(self->pending, REFRESH);
    begin_soon(self);
}

gboolean prof_busy_is_working(ProfBusy *self)
{
    return self->task || (self->pending == RESTART && self->resting);
}

static void free_in_thread(GTask *task, gpointer source G_GNUC_UNUSED, gpointer data G_GNUC_UNUSED,
                           GCancellable *cancellable G_GNUC_UNUSED)
{
    g_task_set_task_data(task, NULL, NULL);
}

void prof_free_later(gpointer data, GDestroyNotify destroy)
{
    if (!data)
        return;
    g_autoptr(GTask) task = g_task_new(NULL, NULL, NULL, NULL);
    g_task_set_task_data(task, data, destroy);
    g_task_run_in_thread(task, free_in_thread);
}

static void report(double fraction, gpointer job)
{
    g_atomic_int_set(&((Job *)job)->progress, (int)(fraction * PROGRESS_STEPS));
}

static void work_in_thread(GTask *task, gpointer source G_GNUC_UNUSED, gpointer data,
                           GCancellable *cancellable)
{
    Job *job = data;
    GError *error = NULL;
    gpointer result =
        g_cancellable_set_error_if_cancelled(cancellable, &error)
            ? NULL
            : job->work->work(job->input, &(ProfProgress){cancellable, report, .data = job},
                              &error);
    if (job->work->free_input)
        job->work->free_input(job->input);
    if (error)
        g_task_return_error(task, error);
    else
        g_task_return_pointer(task, result, job->work->free_result);
}

static void on_done(GObject *source G_GNUC_UNUSED, GAsyncResult *task, gpointer data)
{
    g_autoptr(ProfBusy) self = data;
    if (G_TASK(task) != self->task)
        return;
    g_autoptr(GError) error = NULL;
    const ProfWork *work = ((Job *)g_task_get_task_data(self->task))->work;
    gpointer result = g_task_propagate_pointer(self->task, &error);
    g_clear_object(&self->task);
    drop_work(self);
    gint64 rest_ms = (g_get_monotonic_time() - self->began_us) * REST_PER_WORK / 1000;
    self->resting = g_timeout_add((guint)MAX(rest_ms, LEAST_REST_MS), begin_pending, self);
    work->done(self->owner, result, error);
}

static gboolean tick(gpointer data)
{
    ProfBusy *self = data;
    Job *job = g_task_get_task_data(self->task);
    gtk_progress_bar_set_fraction(self->bar,
                                  (double)g_atomic_int_get(&job->progress) / PROGRESS_STEPS);
    gtk_widget_set_visible(self->box, !self->is_unseen &&
                                          g_get_monotonic_time() - self->began_us > SHOWN_AFTER_US);
    g_signal_emit(self, advanced_signal, 0);
    return G_SOURCE_CONTINUE;
}

void prof_busy_run(ProfBusy *self, const ProfWork *work, gpointer input)
{
    drop_work(self);
    g_autoptr(GCancellable) cancellable = g_cancellable_new();
    /* With no source object, since the last reference to a task may go on either thread. */
    self->task = g_task_new(NULL, cancellable, on_done, g_object_ref(self));
    g_task_set_task_data(self->task, g_memdup2(&(Job){work, input, 0}, sizeof(Job)), g_free);
    /* A cancel that comes too late must not hide that a file was written. */
    g_task_set_check_cancellable(self->task, FALSE);
    self->is_unseen = FALSE;
    self->began_us = g_get_monotonic_time();
    self->ticking = g_timeout_add(TICK_MS, tick, self);
    g_task_run_in_thread(self->task, work_in_thread);
}

char *prof_error_dup_sentence(const GError *error)
{
    if (g_error_matches(error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
        return g_strdup("Cancelled");
    char *sentence = g_strdup(error->message);
    sentence[0] = g_ascii_toupper(sentence[0]);
    return sentence;
}

static void on_cancel(ProfBusy *self)
{
    self->was_cancelled = TRUE;
    self->pending = NOTHING;
    if (self->task)
        g_cancellable_cancel(g_task_get_cancellable(self->task));
}

static void prof_busy_map(GtkWidget *widget)
{
    GTK_WIDGET_CLASS(prof_busy_parent_class)->map(widget);
    begin_soon(PROF_BUSY(widget));
}

static void prof_busy_dispose(GObject *object)
{
    PROF_BUSY(object)->box = NULL;
    drop_work(PROF_BUSY(object));
    G_OBJECT_CLASS(prof_busy_parent_class)->dispose(object);
}

/* Its own work keeps it alive, so it must let go when its owner does. */
static void prof_busy_unroot(GtkWidget *widget)
{
    drop_work(PROF_BUSY(widget));
    GTK_WIDGET_CLASS(prof_busy_parent_class)->unroot(widget);
}

static void prof_busy_class_init(ProfBusyClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->dispose = prof_busy_dispose;
    widget_class->map = prof_busy_map;
    widget_class->unroot = prof_busy_unroot;
    advanced_signal = g_signal_new("advanced", PROF_TYPE_BUSY, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                   NULL, G_TYPE_NONE, 0);
    gtk_widget_class_set_template_from_resource(widget_class, "/org/prof/Viewer/busy.ui");
    gtk_widget_class_bind_template_child(widget_class, ProfBusy, box);
    gtk_widget_class_bind_template_child(widget_class, ProfBusy, bar);
    gtk_widget_class_bind_template_callback(widget_class, on_cancel);
}

static void prof_busy_init(ProfBusy *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
}
