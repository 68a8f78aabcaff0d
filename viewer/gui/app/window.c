#include "gui/app/window.h"

#include "gui/app/start-page.h"
#include "gui/widgets/actions.h"
#include "gui/widgets/dialogs.h"
#include "gui/widgets/settings.h"
#include "gui/widgets/shortcuts.h"
#include "reader/open/open.h"
#include "reader/open/programs.h"
#include "reader/open/recovery.h"
#include "reader/write/save.h"

struct _ProfWindow {
    AdwApplicationWindow parent;
    AdwWindowTitle *title;
    GtkStack *pages;
    AdwBin *capture_bin;
    GtkWidget *back, *save, *record, *tools;
    AdwButtonContent *record_content;

    ProfSession *session;
    ProfPreset *preset;
    GCancellable *connecting;
    gboolean is_asking_where; /* to save the session */

    /* Where the user was going when asked about an unsaved capture. */
    enum {
        NOWHERE,
        TO_START,
        TO_FILE,
        TO_EXIT
    } leaving;
    ProfSession *next_session;
};

G_DEFINE_FINAL_TYPE(ProfWindow, prof_window, ADW_TYPE_APPLICATION_WINDOW)

static char *dup_title(ProfSession *session)
{
    g_autofree char *name = prof_session_dup_name(session);
    return g_strconcat(prof_session_is_unsaved(session) ? "• " : "", name, NULL);
}

static guint count_threads(ProfCapture *capture)
{
    guint n = 0;
    for (guint i = 0; i < prof_capture_get_tracks(capture)->len; i++)
        n += prof_track_is_thread(prof_capture_get_tracks(capture)->pdata[i]);
    return n;
}

static char *dup_subtitle(ProfSession *session, ProfCapture *capture)
{
    static const char *const states[] = {
        [PROF_SESSION_LOADING] = "Opening · ",
        [PROF_SESSION_LOADED] = "",
        [PROF_SESSION_LIVE] = "Stopped · ",
        [PROF_SESSION_DISCONNECTED] = "The program has gone · ",
    };
    return g_strdup_printf(
        "%s%s · %s · %s",
        prof_session_get_recording(session) ? "Recording · "
                                            : states[prof_session_get_state(session)],
        prof_words_duration(
            (double)(prof_capture_get_end_ns(capture) - prof_capture_get_begin_ns(capture)))
            .text,
        prof_words_counted(prof_capture_get_figures(capture).n_blocks, "block").text,
        prof_words_counted(count_threads(capture), "thread").text);
}

static void update_title(ProfWindow *self)
{
    g_autofree char *title = NULL, *subtitle = NULL;
    if (self->session) {
        ProfCapture *capture = prof_session_get_capture(self->session);
        PROF_CAPTURE_LOCKED(capture);
        title = dup_title(self->session);
        subtitle = dup_subtitle(self->session, capture);
    }
    if (g_strcmp0(gtk_window_get_title(GTK_WINDOW(self)), title ? title : "Prof") != 0)
        gtk_window_set_title(GTK_WINDOW(self), title ? title : "Prof");
    adw_window_title_set_subtitle(self->title, subtitle ? subtitle : "");
}

static void update(ProfWindow *self)
{
    ProfSession *session = self->session;
    gboolean is_live = session && prof_session_get_state(session) == PROF_SESSION_LIVE;
    gboolean is_recording = session && prof_session_get_recording(session);
    update_title(self);
    gtk_stack_set_visible_child_name(self->pages, session            ? "capture"
                                                  : self->connecting ? "connecting"
                                                                     : "start");
    gtk_widget_set_visible(self->back, session != NULL);
    gtk_widget_set_visible(self->save, session != NULL);
    gtk_widget_set_visible(self->tools, session != NULL);
    gtk_widget_set_visible(self->record, is_live);
    gtk_widget_set_css_classes(
        self->record,
        (const char *[]){is_recording ? "destructive-action" : "suggested-action", NULL});
    g_object_set(self->record_content, "label", is_recording ? "Stop" : "Record", "icon-name",
                 is_recording ? "media-playback-stop-symbolic" : "media-record-symbolic", NULL);
    prof_enable_action(G_ACTION_MAP(self), "record", is_live);
    prof_enable_action(G_ACTION_MAP(self), "properties", session != NULL);
    prof_enable_action(G_ACTION_MAP(self), "save",
                       session && prof_session_get_progress(session) < 0);
    prof_enable_action(G_ACTION_MAP(self), "save-as",
                       session && prof_session_get_progress(session) < 0);
    prof_enable_action(G_ACTION_MAP(self), "close-capture", session || self->connecting);
}

static void on_session_failed(ProfWindow *self, const char *message)
{
    prof_tell_failure(GTK_WINDOW(self), "The Capture Is Incomplete", message);
}

static void set_session(ProfWindow *self, ProfSession *session);

/* The last run stays, to be compared with. */
static void on_restarted(ProfWindow *self)
{
    if (self->leaving != NOWHERE || self->is_asking_where ||
        prof_session_is_saving(self->session) ||
        prof_capture_page_is_writing(prof_window_get_page(self)))
        return;
    g_autoptr(GError) error = NULL;
    g_autoptr(ProfSession) last = g_object_ref(self->session),
                           next = prof_session_take_next(last, &error);
    if (!next) {
        prof_tell_failure(GTK_WINDOW(self), "Could Not Connect", error->message);
        return;
    }
    prof_session_keep_file(last);
    set_session(self, next);
    if (!prof_capture_is_empty(prof_session_get_capture(last)))
        prof_capture_page_compare(prof_window_get_page(self), last, TRUE);
}

static void set_session(ProfWindow *self, ProfSession *session)
{
    g_cancellable_cancel(self->connecting);
    g_clear_object(&self->connecting);
    if (self->session)
        g_signal_handlers_disconnect_by_data(self->session, self);
    g_set_object(&self->session, session);
    gtk_window_set_focus(GTK_WINDOW(self), NULL);
    adw_bin_set_child(self->capture_bin, NULL);
    adw_bin_set_child(self->capture_bin,
                      session ? GTK_WIDGET(prof_capture_page_new(session)) : NULL);
    update(self);
    if (!session)
        return;
    g_object_connect(session, "swapped-object-signal::changed", update, self,
                     "swapped-object-signal::failed", on_session_failed, self,
                     "swapped-object-signal::restarted", on_restarted, self, NULL);
    if (self->preset)
        prof_capture_page_apply_preset(prof_window_get_page(self), self->preset);
    gtk_widget_grab_focus(adw_bin_get_child(self->capture_bin));
    if (prof_session_get_path(session))
        prof_remember_file(prof_session_get_path(session));
}

ProfWindow *prof_window_new(GtkApplication *application, ProfSession *session, ProfPreset *preset)
{
    ProfWindow *self = g_object_new(PROF_TYPE_WINDOW, "application", application, NULL);
    self->preset = preset;
    set_session(self, session);
    return self;
}

ProfCapturePage *prof_window_get_page(ProfWindow *self)
{
    return (ProfCapturePage *)adw_bin_get_child(self->capture_bin);
}

ProfSession *prof_window_get_session(ProfWindow *self)
{
    return self->session;
}

/* Leaving a session, and saving on the way. */

static void stay(ProfWindow *self)
{
    self->leaving = NOWHERE;
    /* One that was never shown must not take a recovered capture with it. */
    if (self->next_session)
        prof_session_keep_file(self->next_session);
    g_clear_object(&self->next_session);
}

static void leave_now(ProfWindow *self)
{
    gboolean exits = self->leaving == TO_EXIT;
    g_autoptr(ProfSession) next = g_steal_pointer(&self->next_session);
    stay(self);
    set_session(self, next);
    if (exits)
        gtk_window_destroy(GTK_WINDOW(self));
}

static void on_saved(GObject *session, GAsyncResult *result, gpointer data)
{
    g_autoptr(ProfWindow) self = data;
    g_autoptr(GError) error = NULL;
    if (!prof_session_save_finish(PROF_SESSION(session), result, &error)) {
        stay(self);
        if (!g_error_matches(error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
            prof_tell_failure(GTK_WINDOW(self), "Could Not Save", error->message);
        return;
    }
    prof_remember_file(prof_session_get_path(PROF_SESSION(session)));
    prof_toast(self->pages, "Capture saved");
    if (self->leaving != NOWHERE)
        leave_now(self);
}

static void save_to(gpointer window, const char *const *paths)
{
    ProfWindow *self = window;
    self->is_asking_where = FALSE;
    if (paths && self->session && prof_session_get_progress(self->session) < 0)
        prof_session_save_async(self->session, *paths, on_saved, g_object_ref(self));
    else
        stay(self);
}

static void ask_where_to_save(ProfWindow *self)
{
    ProfCapture *capture = prof_session_get_capture(self->session);
    g_autoptr(GDateTime) now = g_date_time_new_now_local();
    g_autofree char *when = g_date_time_format(now, "%F-%H%M%S");
    prof_capture_lock(capture);
    g_autofree char *program =
        prof_printable(prof_capture_get_fact(capture, PROF_FACT_PROGRAM)
                           ? prof_capture_get_fact(capture, PROF_FACT_PROGRAM)
                           : "capture");
    prof_capture_unlock(capture);
    g_autofree char *name = g_strdup_printf("%s-%s.prof", g_strdelimit(program, "/", '-'), when);
    self->is_asking_where = TRUE;
    prof_ask_file(self, &(ProfFileQuestion){"Save Capture", name, .pattern = "*.prof"}, save_to);
}

/* Bookmarks go into the file that they were made on, but never over a newer recording. */
static void save(ProfWindow *self)
{
    const char *path = prof_session_get_path(self->session);
    if (prof_session_is_file_unchanged(self->session) && prof_session_is_unsaved(self->session) &&
        !prof_capture_is_spool(prof_session_get_capture(self->session)) &&
        prof_check_writable(path, NULL))
        save_to(self, (const char *[]){path, NULL});
    else
        ask_where_to_save(self);
}

static void on_unsaved_answer(GtkWindow *window, const char *response)
{
    ProfWindow *self = PROF_WINDOW(window);
    if (strcmp(response, "save") == 0)
        save(self);
    else if (strcmp(response, "discard") == 0)
        leave_now(self);
    else
        stay(self);
}

/* Takes over `next_session`. During a save, it leaves once that has succeeded. */
static void leave(ProfWindow *self, int where, ProfSession *next_session)
{
    gboolean is_asking = self->leaving != NOWHERE;
    stay(self);
    self->leaving = where;
    self->next_session = next_session;
    if (is_asking || (self->session && prof_session_is_saving(self->session)))
        return;
    if (self->session && !prof_capture_page_check_saves(prof_window_get_page(self)))
        stay(self);
    else if (self->session && prof_session_is_unsaved(self->session))
        prof_ask_about_unsaved(GTK_WINDOW(self), on_unsaved_answer);
    else
        leave_now(self);
}

static gboolean prof_window_close_request(GtkWindow *window)
{
    leave(PROF_WINDOW(window), TO_EXIT, NULL);
    return GDK_EVENT_STOP;
}

/* Opening and connecting. */

/* Takes over the session, which is NULL after an error. */
static void open_session(ProfWindow *self, ProfSession *session, const GError *error)
{
    if (session)
        leave(self, TO_FILE, session);
    else
        prof_tell_failure(GTK_WINDOW(self), "Could Not Open", error->message);
}

static void open_paths(gpointer window, const char *const *paths)
{
    g_autoptr(GError) error = NULL;
    ProfSession *session = paths ? prof_session_new_for_paths(paths, &error) : NULL;
    if (paths)
        open_session(window, session, error);
}

static gboolean on_drop(ProfWindow *self, const GValue *value)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (const GSList *file = g_value_get_boxed(value); file; file = file->next)
        if (g_file_peek_path(file->data))
            g_strv_builder_add(builder, g_file_peek_path(file->data));
    g_auto(GStrv) paths = g_strv_builder_end(builder);
    open_paths(self, *paths ? (const char *const *)paths : NULL);
    return *paths != NULL;
}

static void connect_in_thread(GTask *task, gpointer window G_GNUC_UNUSED, gpointer request,
                              GCancellable *cancellable)
{
    g_autofree const char **names = NULL;
    ProfTargets targets = {0};
    g_variant_get(request, "(^a&s&sb)", &names, &targets.token, &targets.with_children);
    targets.names = names;
    targets.token = *targets.token ? targets.token : NULL;
    GError *error = NULL;
    ProfLive *live = prof_live_open(&targets, cancellable, &error);
    if (live)
        g_task_return_pointer(task, live, (GDestroyNotify)prof_live_free);
    else
        g_task_return_error(task, error);
}

static void on_connected(GObject *window, GAsyncResult *result, gpointer data G_GNUC_UNUSED)
{
    g_autoptr(GError) error = NULL;
    ProfLive *live = g_task_propagate_pointer(G_TASK(result), &error);
    if (g_error_matches(error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
        return;
    g_autoptr(ProfSession) session = live ? prof_session_new_for_live(live) : NULL;
    set_session(PROF_WINDOW(window), session);
    if (error)
        prof_tell_failure(GTK_WINDOW(window), "Could Not Connect", error->message);
}

static void connect_to(ProfWindow *self, GVariant *request)
{
    if (self->session || self->connecting)
        return;
    g_autofree const char **names = NULL;
    g_variant_get_child(request, 0, "^a&s", &names);
    g_autofree char *remains = names[1] ? NULL : prof_dup_remains_path(*names);
    if (remains) {
        g_autoptr(GError) error = NULL;
        ProfCapture *capture = prof_capture_open_remains(remains, &error);
        open_session(self, capture ? prof_session_new_for_file(capture) : NULL, error);
        return;
    }
    self->connecting = g_cancellable_new();
    g_autoptr(GTask) task = g_task_new(self, self->connecting, on_connected, NULL);
    g_task_set_task_data(task, g_variant_ref(request), (GDestroyNotify)g_variant_unref);
    g_task_run_in_thread(task, connect_in_thread);
    update(self);
}

static void activate(GSimpleAction *action, GVariant *parameter, gpointer data)
{
    ProfWindow *self = data;
    const char *name = g_action_get_name(G_ACTION(action));
    if (strcmp(name, "open") == 0)
        prof_ask_file(self,
                      &(ProfFileQuestion){"Open Captures", .pattern = PROF_OPENED_FILES,
                                          .takes_several = TRUE},
                      open_paths);
    else if (strcmp(name, "open-path") == 0)
        open_paths(self, (const char *[]){g_variant_get_bytestring(parameter), NULL});
    else if (strcmp(name, "connect") == 0)
        connect_to(self, parameter);
    else if (strcmp(name, "record") == 0)
        prof_session_set_recording(self->session, !prof_session_get_recording(self->session));
    else if (strcmp(name, "save") == 0)
        save(self);
    else if (strcmp(name, "save-as") == 0)
        ask_where_to_save(self);
    else if (strcmp(name, "shortcuts") == 0)
        prof_show_shortcuts(GTK_WINDOW(self));
    else if (strcmp(name, "close-capture") == 0)
        leave(self, TO_START, NULL);
    else if (strcmp(name, "properties") == 0)
        prof_show_properties(GTK_WINDOW(self), prof_session_get_capture(self->session));
    else
        prof_show_about(GTK_WINDOW(self));
}

static void prof_window_dispose(GObject *object)
{
    ProfWindow *self = PROF_WINDOW(object);
    stay(self);
    g_cancellable_cancel(self->connecting);
    g_clear_object(&self->connecting);
    g_clear_object(&self->session);
    g_clear_pointer(&self->preset, prof_preset_free);
    prof_settings_flush();
    G_OBJECT_CLASS(prof_window_parent_class)->dispose(object);
}

static void prof_window_class_init(ProfWindowClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->dispose = prof_window_dispose;
    GTK_WINDOW_CLASS(class)->close_request = prof_window_close_request;
    g_type_ensure(PROF_TYPE_START_PAGE);
    gtk_widget_class_set_template_from_resource(widget_class, "/org/prof/Viewer/window.ui");
    gtk_widget_class_bind_template_child(widget_class, ProfWindow, title);
    gtk_widget_class_bind_template_child(widget_class, ProfWindow, tools);
    gtk_widget_class_bind_template_child(widget_class, ProfWindow, pages);
    gtk_widget_class_bind_template_child(widget_class, ProfWindow, capture_bin);
    gtk_widget_class_bind_template_child(widget_class, ProfWindow, back);
    gtk_widget_class_bind_template_child(widget_class, ProfWindow, save);
    gtk_widget_class_bind_template_child(widget_class, ProfWindow, record);
    gtk_widget_class_bind_template_child(widget_class, ProfWindow, record_content);
}

static void prof_window_init(ProfWindow *self)
{
    static const GActionEntry actions[] = {
        {.name = "open", .activate = activate},
        {.name = "open-path", .activate = activate, .parameter_type = "ay"},
        {.name = "connect", .activate = activate, .parameter_type = "(assb)"},
        {.name = "record", .activate = activate},
        {.name = "save", .activate = activate},
        {.name = "save-as", .activate = activate},
        {.name = "shortcuts", .activate = activate},
        {.name = "close-capture", .activate = activate},
        {.name = "properties", .activate = activate},
        {.name = "about", .activate = activate},
    };
    g_action_map_add_action_entries(G_ACTION_MAP(self), actions, G_N_ELEMENTS(actions), self);
    gtk_widget_init_template(GTK_WIDGET(self));
    prof_name_controls(GTK_WIDGET(self));
    prof_add_shortcuts(GTK_WIDGET(self));
    prof_remember_property(self, "default-width", "width");
    prof_remember_property(self, "default-height", "height");
    prof_remember_property(self, "maximized", "maximized");

    GtkDropTarget *drop = gtk_drop_target_new(GDK_TYPE_FILE_LIST, GDK_ACTION_COPY);
    g_signal_connect_swapped(drop, "drop", G_CALLBACK(on_drop), self);
    gtk_widget_add_controller(GTK_WIDGET(self), GTK_EVENT_CONTROLLER(drop));
}
