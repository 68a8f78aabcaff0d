#include "web/served.h"

ProfServedRun *prof_served_run_ref(ProfServedRun *run)
{
    return g_atomic_rc_box_acquire(run);
}

static void clear_run(gpointer data)
{
    ProfServedRun *run = data;
    g_clear_pointer(&run->searches, g_hash_table_unref);
    g_clear_pointer(&run->reports, g_hash_table_unref);
    prof_capture_unref(run->capture);
}

void prof_served_run_unref(ProfServedRun *run)
{
    if (run)
        g_atomic_rc_box_release_full(run, clear_run);
}

static void drop_session(ProfServed *served)
{
    if (served->session)
        g_signal_handlers_disconnect_by_data(served->session, served);
    g_clear_object(&served->session);
    g_clear_pointer(&served->failure, g_free);
}

void prof_served_clear(ProfServed *served)
{
    drop_session(served);
    prof_served_run_unref(g_steal_pointer(&served->run));
    prof_served_run_unref(g_steal_pointer(&served->last_run));
    g_clear_pointer(&served->groups, g_strfreev);
}

static void on_failed(ProfServed *served, const char *message)
{
    g_free(served->failure);
    served->failure = g_strdup(message);
}

static void on_restarted(ProfServed *served)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(ProfSession) next = prof_session_take_next(served->session, &error);
    if (next)
        prof_served_set_session(served, next);
    else
        on_failed(served, error->message);
}

void prof_served_set_session(ProfServed *served, ProfSession *session)
{
    drop_session(served);
    served->session =
        g_object_connect(g_object_ref(session), "swapped-signal::failed", on_failed, served,
                         "swapped-signal::restarted", on_restarted, served, NULL);
    prof_session_set_groups(session, served->groups);
    prof_served_run_unref(served->last_run);
    served->last_run = served->run;
    served->run = g_atomic_rc_box_new(ProfServedRun);
    *served->run = (ProfServedRun){prof_capture_ref(prof_session_get_capture(session)),
                                   served->last_run ? served->last_run->number + 1 : 1,
                                   .lock = PTHREAD_MUTEX_INITIALIZER};
}

void prof_served_set_groups(ProfServed *served, GStrv groups)
{
    g_strfreev(served->groups);
    served->groups = g_strdupv(groups);
    if (served->session)
        prof_session_set_groups(served->session, groups);
}

const char *prof_served_name_state(const ProfServed *served)
{
    if (!served->session)
        return "choosing";
    ProfSessionState state = prof_session_get_state(served->session);
    return state == PROF_SESSION_DISCONNECTED            ? "gone"
           : state != PROF_SESSION_LIVE                  ? "file"
           : prof_session_get_recording(served->session) ? "recording"
                                                         : "stopped";
}
