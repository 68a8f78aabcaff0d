/* The control calls, and the library's own life: load, fork and exit. */
#include "collect/collector.h"
#include "collect/journal.h"
#include "collect/kept.h"
#include "os/process.h"
#include "record/descriptors.h"
#include "serve/server.h"
#include "settings.h"

#include <prof/prof.h>

#include <errno.h>

/* Taken before any other lock of the library's. */
static struct prof_mutex control_lock;

enum call {
    START,
    STOP,
    SAVE,
    CLEAR,
    LISTEN
};

static int dispatch(enum call call, const char *argument)
{
    switch (call) {
    case START:
        return prof_kept_start();
    case STOP:
        return prof_kept_stop();
    case SAVE:
        return prof_kept_save(argument);
    case CLEAR:
        return prof_kept_clear();
    case LISTEN:
        return prof_server_start(argument, prof_environment("PROF_TOKEN"));
    }
    return -EINVAL;
}

static int control(enum call call, const char *argument)
{
    if (prof_local_busy() == PROF_BUSY_INSIDE)
        return -EDEADLK;
    struct prof_inside inside = prof_inside_enter();
    prof_mutex_lock(&control_lock);
    /* An earlier write error is reported, but the call still does what it can. */
    int earlier = prof_collector_take_error();
    int error = dispatch(call, argument);
    int later = prof_collector_take_error();
    prof_mutex_unlock(&control_lock);
    prof_inside_leave(inside);
    return error ? error : earlier ? earlier : later;
}

int prof_start(void)
{
    return control(START, NULL);
}

int prof_stop(void)
{
    return control(STOP, NULL);
}

int prof_save(const char *path)
{
    return control(SAVE, path);
}

int prof_clear(void)
{
    return control(CLEAR, NULL);
}

int prof_listen(const char *where)
{
    return control(LISTEN, where);
}

/* Under the journal's lock: what the forking thread was doing, to be put back. */
static enum prof_busy busy_before_fork;

/* The child reads these two tables, to keep one and to close the other's files. */
static void before_fork(void)
{
    enum prof_busy busy = prof_local_busy();
    prof_local_set_busy(PROF_BUSY_INSIDE);
    prof_journal_lock();
    prof_descriptors_lock();
    busy_before_fork = busy;
}

static void after_fork_in_parent(void)
{
    enum prof_busy busy = busy_before_fork;
    prof_descriptors_unlock();
    prof_journal_unlock();
    prof_local_set_busy(busy);
}

static void after_fork_in_child(void)
{
    struct prof_thread_guard guard = prof_thread_guard_enter();
    prof_descriptors_unlock();
    prof_journal_unlock();
    prof_server_forget();
    prof_kept_forget();
    prof_collector_forget();
    memset(&control_lock, 0, sizeof control_lock);
    prof_local_set_busy(busy_before_fork);
    prof_thread_guard_leave(guard);
}

/* The priority puts these outside the program's own constructors when the link is static too. */
static __attribute__((constructor(101))) void on_load(void)
{
    struct prof_inside inside = prof_inside_enter();
    prof_local_init(prof_collector_serve);
    prof_process_on_fork(before_fork, after_fork_in_parent, after_fork_in_child);
    prof_settings_apply();
    prof_inside_leave(inside);
}

static __attribute__((destructor(101))) void on_process_exit(void)
{
    /* exit() from a signal handler that interrupted us: a cut capture is better than a hang. */
    if (prof_local_busy() == PROF_BUSY_INSIDE)
        return;
    struct prof_inside inside = prof_inside_enter();
    prof_mutex_lock(&control_lock);
    prof_server_stop();
    prof_collector_close();
    prof_mutex_unlock(&control_lock);
    prof_inside_leave(inside);
}
