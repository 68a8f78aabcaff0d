/* One capture that is being looked at, and the background thread that loads or receives it. */
#pragma once

#include "reader/open/live.h"

typedef enum {
    PROF_SESSION_LOADING,
    PROF_SESSION_LOADED,
    PROF_SESSION_LIVE,
    PROF_SESSION_DISCONNECTED,
} ProfSessionState;

/* Signals: "changed", when the capture or the state has; "failed" (const char *message);
 * "restarted", again and again, while there is a next run to be taken. */
#define PROF_TYPE_SESSION prof_session_get_type()
G_DECLARE_FINAL_TYPE(ProfSession, prof_session, PROF, SESSION, GObject)

/* These take over their argument. Programs start recording at once. */
ProfSession *prof_session_new_for_file(ProfCapture *capture);
ProfSession *prof_session_new_for_live(ProfLive *live);

/* The run of a program that has been started again. */
ProfSession *prof_session_take_next(ProfSession *self, GError **error);

/* For programs that are running, or the remains of one that has died. */
ProfSession *prof_session_new_for_programs(const char *const *names, gboolean with_children,
                                           GError **error);

/* For what a user has typed: those, or files. A file that exists wins over
 * a process id or an address that is spelt the same. */
ProfSession *prof_session_new_for_operands(const char *const *operands, gboolean with_children,
                                           GError **error);

/* One that is only compared with, and so never removes its file. */
ProfSession *prof_session_new_for_reference(ProfCapture *capture);

/* Several files are merged first. NULL if one of them cannot be opened. */
ProfSession *prof_session_new_for_paths(const char *const *paths, GError **error);

/* Its file's name, or else its program's. It is printable. */
char *prof_session_dup_name(ProfSession *self);

/* For one that is let go without asking the user: what is unsaved stays on offer. */
void prof_session_keep_file(ProfSession *self);

/* After a change to its bookmarks. */
void prof_session_note_edit(ProfSession *self);

ProfCapture *prof_session_get_capture(ProfSession *self);
ProfSessionState prof_session_get_state(ProfSession *self);

/* The share of the file that has been loaded, or of a save that has been written; else -1. */
double prof_session_get_progress(ProfSession *self);

gboolean prof_session_get_recording(ProfSession *self);
void prof_session_set_recording(ProfSession *self, gboolean recording);

/* In the running program, if there is one. */
void prof_session_set_groups(ProfSession *self, GStrv groups);
void prof_session_set_status(ProfSession *self, guint32 descriptor, gboolean is_for_group,
                             enum prof_status status);

/* As prof_live_dup_tracer(). */
ProfTracer *prof_session_dup_tracer(ProfSession *self, guint64 process_id);

/* Where the capture was opened from or last saved to, or NULL. */
const char *prof_session_get_path(ProfSession *self);

/* As prof_connection_is_bridged(). */
gboolean prof_session_is_bridged(ProfSession *self);

/* Whether that is still the file that was opened or last saved. */
gboolean prof_session_is_file_unchanged(ProfSession *self);

/* Whether closing would lose blocks or bookmarks that are in no file of the user's. */
gboolean prof_session_is_unsaved(ProfSession *self);

gboolean prof_session_is_saving(ProfSession *self);
void prof_session_save_async(ProfSession *self, const char *path, GAsyncReadyCallback callback,
                             gpointer data);
gboolean prof_session_save_finish(ProfSession *self, GAsyncResult *result, GError **error);
void prof_session_cancel_save(ProfSession *self);
