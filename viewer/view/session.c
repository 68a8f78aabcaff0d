#include "view/session.h"

#include "reader/model/bookmarks.h"
#include "reader/model/symbols.h"
#include "reader/open/open.h"
#include "reader/open/programs.h"
#include "reader/open/recovery.h"
#include "reader/open/spool.h"
#include "reader/write/splice.h"

enum {
    POLL_MS = 25,
    RECEIVE_WAIT_US = 50000,
    PROGRESS_STEPS = 1000,
};

struct _ProfSession {
    GObject parent;
    ProfCapture *capture;
    ProfLive *live; /* NULL for a file */
    GStrv inputs;   /* that the capture is merged from, or NULL */
    gboolean is_recording, keeps_file, awaits_next;
    char *path, *version; /* the second is that file's, as it was opened or last saved */
    guint64 saved_content, seen_generation;
    guint poll;

    GThread *worker; /* NULL once it has been joined */
    GCancellable *cancellable;
    int is_worker_done; /* atomic */
    int progress;       /* atomic: in PROGRESS_STEPS, for a load or a save */

    GCancellable *saving; /* NULL unless a save is under way */
    char *saving_path;
    guint64 saving_content;
};

G_DEFINE_FINAL_TYPE(ProfSession, prof_session, G_TYPE_OBJECT)

static guint changed_signal, failed_signal, restarted_signal;

static void report(double fraction, gpointer data)
{
    g_atomic_int_set(&PROF_SESSION(data)->progress, (int)(fraction * PROGRESS_STEPS));
}

static void load(ProfSession *self, GError **error)
{
    ProfCapture *capture = self->capture;
    ProfProgress all = {self->cancellable, report, .data = self};
    ProfProgress merging = {self->cancellable, report, self, .after = 0.2},
                 rest = {self->cancellable, report, self, .before = 0.8};
    if (self->inputs &&
        !prof_capture_fill_with_merge(
            capture, &(ProfMerge){(const char *const *)self->inputs, FALSE}, &merging, error))
        return;
    prof_capture_load(capture, self->inputs ? &rest : &all, error);
}

/* Returns a GError, or NULL. */
static gpointer work(gpointer data)
{
    ProfSession *self = data;
    GError *error = NULL;
    prof_capture_open_modules(self->capture);
    if (self->live) {
        while (!g_cancellable_is_cancelled(self->cancellable) &&
               prof_live_receive(self->live, RECEIVE_WAIT_US, &error) > 0)
            prof_capture_open_modules(self->capture);
    } else {
        load(self, &error);
    }
    if (!g_cancellable_is_cancelled(self->cancellable))
        prof_capture_open_modules(self->capture);
    g_atomic_int_set(&self->is_worker_done, TRUE);
    return error;
}

static gboolean poll_worker(gpointer data)
{
    g_autoptr(ProfSession) self = g_object_ref(data);
    gboolean has_finished = self->worker && g_atomic_int_get(&self->is_worker_done);
    g_autoptr(GError) error = has_finished ? g_thread_join(g_steal_pointer(&self->worker)) : NULL;

    prof_capture_lock(self->capture);
    guint64 generation = prof_capture_get_generation(self->capture);
    prof_capture_unlock(self->capture);
    gboolean goes_on = self->worker || self->saving || self->awaits_next;
    if (!goes_on)
        self->poll = 0;
    if (has_finished || prof_session_get_progress(self) >= 0 || generation != self->seen_generation)
        g_signal_emit(self, changed_signal, 0);
    self->seen_generation = generation;
    if (error)
        g_signal_emit(self, failed_signal, 0, error->message);
    if (!self->worker && self->awaits_next && prof_live_has_next(self->live))
        g_signal_emit(self, restarted_signal, 0);
    return goes_on;
}

static void start_polling(ProfSession *self)
{
    /* Below the redraws that it causes, so that a slow display is not flooded. */
    if (!self->poll)
        self->poll = g_timeout_add_full(G_PRIORITY_DEFAULT_IDLE, POLL_MS, poll_worker, self, NULL);
}

static char *dup_version(const char *path)
{
    g_autoptr(GFile) file = path ? g_file_new_for_path(path) : NULL;
    g_autoptr(GFileInfo) info =
        file ? g_file_query_info(file, G_FILE_ATTRIBUTE_ETAG_VALUE, 0, NULL, NULL) : NULL;
    return info ? g_strdup(g_file_info_get_etag(info)) : NULL;
}

static ProfSession *start(ProfCapture *capture, ProfLive *live, const char *const *inputs)
{
    ProfSession *self = g_object_new(PROF_TYPE_SESSION, NULL);
    self->capture = capture;
    self->live = live;
    self->inputs = g_strdupv((char **)inputs);
    self->path = prof_capture_is_spool(capture) ? NULL : g_strdup(prof_capture_get_path(capture));
    /* A foreign file is never saved over. */
    self->version = prof_capture_is_imported(capture) ? NULL : dup_version(self->path);
    self->worker = g_thread_new("capture", work, self);
    start_polling(self);
    return self;
}

ProfSession *prof_session_new_for_file(ProfCapture *capture)
{
    /* A recovered capture is as unsaved as it was when its viewer died. */
    g_auto(GStrv) spools = prof_list_abandoned_spools();
    if (g_strv_contains((const char *const *)spools, prof_capture_get_path(capture)))
        prof_capture_adopt_file(capture);
    return start(capture, NULL, NULL);
}

ProfSession *prof_session_new_for_reference(ProfCapture *capture)
{
    return start(capture, NULL, NULL);
}

ProfSession *prof_session_new_for_paths(const char *const *paths, GError **error)
{
    for (const char *const *path = paths; *path; path++) {
        g_autoptr(ProfCapture) capture = prof_capture_open(*path, error);
        if (!capture || !paths[1])
            return capture ? prof_session_new_for_file(g_steal_pointer(&capture)) : NULL;
    }
    ProfCapture *spool = prof_capture_new_spool(error);
    return spool ? start(spool, NULL, paths) : NULL;
}

char *prof_session_dup_name(ProfSession *self)
{
    PROF_CAPTURE_LOCKED(self->capture);
    const char *program = prof_capture_get_fact(self->capture, PROF_FACT_PROGRAM);
    g_autofree char *name =
        self->path     ? g_path_get_basename(self->path)
        : self->inputs ? g_strdup(prof_words_counted(g_strv_length(self->inputs), "capture").text)
                       : g_strdup(program ? program : "Live Capture");
    return prof_printable(name);
}

void prof_session_keep_file(ProfSession *self)
{
    self->keeps_file = TRUE;
}

void prof_session_note_edit(ProfSession *self)
{
    g_signal_emit(self, changed_signal, 0);
}

void prof_session_set_groups(ProfSession *self, GStrv groups)
{
    if (prof_session_get_state(self) == PROF_SESSION_LIVE)
        prof_live_set_groups(self->live, groups);
}

ProfSession *prof_session_new_for_live(ProfLive *live)
{
    ProfSession *self = start(prof_capture_ref(prof_live_get_capture(live)), live, NULL);
    self->awaits_next = TRUE;
    prof_session_set_recording(self, TRUE);
    return self;
}

ProfSession *prof_session_take_next(ProfSession *self, GError **error)
{
    self->awaits_next = FALSE;
    ProfLive *next = prof_live_take_next(self->live, error);
    return next ? prof_session_new_for_live(next) : NULL;
}

ProfSession *prof_session_new_for_programs(const char *const *names, gboolean with_children,
                                           GError **error)
{
    g_autofree char *remains = names[1] ? NULL : prof_dup_remains_path(*names);
    if (remains) {
        ProfCapture *capture = prof_capture_open_remains(remains, error);
        return capture ? prof_session_new_for_file(capture) : NULL;
    }
    ProfLive *live =
        prof_live_open(&(ProfTargets){names, .with_children = with_children}, NULL, error);
    return live ? prof_session_new_for_live(live) : NULL;
}

static gboolean is_program(const char *operand)
{
    return prof_is_target(operand) && !g_file_test(operand, G_FILE_TEST_EXISTS);
}

ProfSession *prof_session_new_for_operands(const char *const *operands, gboolean with_children,
                                           GError **error)
{
    gboolean are_programs = is_program(*operands);
    for (const char *const *operand = operands; *operand; operand++) {
        if (is_program(*operand) != are_programs) {
            prof_fail(error, PROF_ERROR_QUESTION,
                      "files cannot be shown with running programs, and “%s” is no file",
                      are_programs ? *operands : *operand);
            return NULL;
        }
    }
    return are_programs || (!operands[1] && g_str_has_suffix(*operands, PROF_MAPPING_SUFFIX))
               ? prof_session_new_for_programs(operands, with_children, error)
               : prof_session_new_for_paths(operands, error);
}

ProfCapture *prof_session_get_capture(ProfSession *self)
{
    return self->capture;
}

ProfSessionState prof_session_get_state(ProfSession *self)
{
    if (self->live)
        return self->worker ? PROF_SESSION_LIVE : PROF_SESSION_DISCONNECTED;
    return self->worker ? PROF_SESSION_LOADING : PROF_SESSION_LOADED;
}

double prof_session_get_progress(ProfSession *self)
{
    gboolean is_busy = self->saving || prof_session_get_state(self) == PROF_SESSION_LOADING;
    return is_busy ? (double)g_atomic_int_get(&self->progress) / PROGRESS_STEPS : -1;
}

gboolean prof_session_get_recording(ProfSession *self)
{
    return self->is_recording && self->worker;
}

void prof_session_set_recording(ProfSession *self, gboolean recording)
{
    if (prof_session_get_state(self) != PROF_SESSION_LIVE || self->is_recording == recording)
        return;
    self->is_recording = recording;
    prof_live_set_recording(self->live, recording);
    g_signal_emit(self, changed_signal, 0);
}

void prof_session_set_status(ProfSession *self, guint32 descriptor, gboolean is_for_group,
                             enum prof_status status)
{
    if (prof_session_get_state(self) == PROF_SESSION_LIVE)
        prof_live_set_status(self->live, descriptor, is_for_group, status);
}

ProfTracer *prof_session_dup_tracer(ProfSession *self, guint64 process_id)
{
    return prof_session_get_state(self) == PROF_SESSION_LIVE
               ? prof_live_dup_tracer(self->live, process_id)
               : NULL;
}

gboolean prof_session_is_bridged(ProfSession *self)
{
    return self->live && prof_live_is_bridged(self->live);
}

gboolean prof_session_is_file_unchanged(ProfSession *self)
{
    g_autofree char *version = dup_version(self->path);
    return version && g_strcmp0(version, self->version) == 0;
}

const char *prof_session_get_path(ProfSession *self)
{
    return self->path;
}

/* Grows with what is in no file of the user's, and not with packets that only pass the time. */
static guint64 measure_content(ProfSession *self)
{
    const ProfCapture *capture = self->capture;
    PROF_CAPTURE_LOCKED(self->capture);
    ProfFigures figures = prof_capture_get_figures(capture);
    return prof_bookmarks_count_edits(capture) + (prof_capture_is_spool(capture) && !self->inputs
                                                      ? 2 * figures.n_records + figures.n_unfinished
                                                      : 0);
}

gboolean prof_session_is_unsaved(ProfSession *self)
{
    return measure_content(self) != self->saved_content;
}

gboolean prof_session_is_saving(ProfSession *self)
{
    return self->saving != NULL;
}

static void save_in_thread(GTask *task, gpointer source, gpointer data G_GNUC_UNUSED,
                           GCancellable *cancellable)
{
    ProfSession *self = source;
    GError *error = NULL;
    if (prof_capture_save(self->capture, self->saving_path,
                          &(ProfProgress){cancellable, report, .data = self}, &error))
        g_task_return_boolean(task, TRUE);
    else
        g_task_return_error(task, error);
}

void prof_session_save_async(ProfSession *self, const char *path, GAsyncReadyCallback callback,
                             gpointer data)
{
    g_return_if_fail(!self->saving);
    self->saving = g_cancellable_new();
    self->saving_path = g_strdup(path);
    self->saving_content = measure_content(self);
    g_atomic_int_set(&self->progress, 0);
    start_polling(self);

    g_autoptr(GTask) task = g_task_new(self, self->saving, callback, data);
    /* A cancel that comes too late must not hide that the file was written. */
    g_task_set_check_cancellable(task, FALSE);
    g_task_run_in_thread(task, save_in_thread);
}

gboolean prof_session_save_finish(ProfSession *self, GAsyncResult *result, GError **error)
{
    gboolean is_saved = g_task_propagate_boolean(G_TASK(result), error);
    if (is_saved) {
        g_free(self->path);
        self->path = g_steal_pointer(&self->saving_path);
        g_free(self->version);
        self->version = dup_version(self->path);
        self->saved_content = self->saving_content;
    }
    g_clear_pointer(&self->saving_path, g_free);
    g_clear_object(&self->saving);
    g_signal_emit(self, changed_signal, 0);
    return is_saved;
}

void prof_session_cancel_save(ProfSession *self)
{
    g_cancellable_cancel(self->saving);
}

static void prof_session_finalize(GObject *object)
{
    ProfSession *self = PROF_SESSION(object);
    g_clear_handle_id(&self->poll, g_source_remove);
    g_cancellable_cancel(self->cancellable);
    GError *error = self->worker ? g_thread_join(self->worker) : NULL;
    g_clear_error(&error);
    /* A recovered capture that has not been read to its end stays, since the user was not asked. */
    if (self->live ? self->keeps_file && prof_session_is_unsaved(self)
                   : !self->inputs &&
                         (self->keeps_file ||
                          prof_capture_get_figures(self->capture).ending == PROF_ENDING_UNKNOWN))
        prof_capture_keep_file(self->capture);
    prof_live_free(self->live);
    prof_capture_unref(self->capture);
    g_object_unref(self->cancellable);
    g_free(self->version);
    g_free(self->path);
    g_strfreev(self->inputs);
    G_OBJECT_CLASS(prof_session_parent_class)->finalize(object);
}

static void prof_session_class_init(ProfSessionClass *class)
{
    G_OBJECT_CLASS(class)->finalize = prof_session_finalize;
    changed_signal = g_signal_new("changed", PROF_TYPE_SESSION, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                  NULL, G_TYPE_NONE, 0);
    restarted_signal = g_signal_new("restarted", PROF_TYPE_SESSION, G_SIGNAL_RUN_LAST, 0, NULL,
                                    NULL, NULL, G_TYPE_NONE, 0);
    failed_signal = g_signal_new("failed", PROF_TYPE_SESSION, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                 NULL, G_TYPE_NONE, 1, G_TYPE_STRING);
}

static void prof_session_init(ProfSession *self)
{
    self->cancellable = g_cancellable_new();
}
