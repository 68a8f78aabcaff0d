#include "collect/workers.h"

#include "os/process.h"
#include "os/sanitizers.h"
#include "record/local.h"

#include <errno.h>

static struct {
    struct prof_mutex lock; /* never held while a thread is awaited, since one may start another */
    struct prof_worker *started;
    uint64_t stopped_os_id; /* of the latest to have left that list, which may still be running */
    bool are_paused, are_forbidden;
} workers;

bool prof_worker_is_stopping(const struct prof_worker *worker)
{
    /* Relaxed: it carries no data. */
    return atomic_load_explicit(&worker->is_stopping, memory_order_relaxed);
}

static void run(void *data)
{
    struct prof_worker *worker = data;
    prof_sanitizer_look_away();
    prof_local_set_busy(PROF_BUSY_INSIDE);
    int64_t looked_ns = 0;
    while (!prof_worker_is_stopping(worker) && !prof_threads_are_alone(&looked_ns) &&
           worker->step()) {
    }
    if (worker->finish)
        worker->finish();
    /* The process exits on its last thread, which may be this one. Otherwise it stays inside, so
     * that its own end is not traced. */
    if (prof_threads_are_alone(&(int64_t){0}))
        prof_local_set_busy(PROF_IDLE);
    prof_sanitizer_look_back();
}

static int begin_thread(struct prof_worker *worker)
{
    atomic_store_explicit(&worker->is_stopping, false, memory_order_relaxed);
    int error = prof_thread_start(&worker->thread, worker->name, run, worker);
    worker->has_thread = !error;
    worker->os_id = error ? 0 : prof_thread_find_os_id(&worker->thread);
    return error;
}

static void end_thread(struct prof_worker *worker)
{
    if (!worker->has_thread)
        return;
    atomic_store_explicit(&worker->is_stopping, true, memory_order_relaxed);
    if (worker->wake)
        worker->wake();
    prof_thread_join(&worker->thread);
    atomic_store_explicit(&worker->is_stopping, false, memory_order_relaxed);
    worker->has_thread = false;
}

int prof_worker_start(struct prof_worker *worker)
{
    prof_mutex_lock(&workers.lock);
    int error = workers.are_forbidden ? -ENOTSUP : workers.are_paused ? 0 : begin_thread(worker);
    if (!error) {
        worker->next = workers.started;
        workers.started = worker;
    }
    prof_mutex_unlock(&workers.lock);
    return error;
}

bool prof_workers_are_paused(void)
{
    prof_mutex_lock(&workers.lock);
    bool are_paused = workers.are_paused;
    prof_mutex_unlock(&workers.lock);
    return are_paused;
}

bool prof_workers_have_thread(uint64_t os_id)
{
    prof_mutex_lock(&workers.lock);
    const struct prof_worker *worker = workers.started;
    while (worker && worker->os_id != os_id)
        worker = worker->next;
    bool has_it = worker || workers.stopped_os_id == os_id;
    prof_mutex_unlock(&workers.lock);
    return has_it;
}

void prof_worker_stop(struct prof_worker *worker)
{
    prof_mutex_lock(&workers.lock);
    struct prof_worker **link = &workers.started;
    while (*link && *link != worker)
        link = &(*link)->next;
    if (*link)
        *link = worker->next;
    workers.stopped_os_id = worker->has_thread ? worker->os_id : workers.stopped_os_id;
    prof_mutex_unlock(&workers.lock);
    end_thread(worker);
}

void prof_workers_pause(void)
{
    prof_mutex_lock(&workers.lock);
    workers.are_paused = true;
    struct prof_worker *first = workers.started;
    prof_mutex_unlock(&workers.lock);
    for (struct prof_worker *worker = first; worker; worker = worker->next)
        end_thread(worker);
}

void prof_workers_resume(bool may_complain)
{
    prof_mutex_lock(&workers.lock);
    workers.are_paused = false;
    for (struct prof_worker *worker = workers.started; worker; worker = worker->next) {
        int error = worker->has_thread ? 0 : begin_thread(worker);
        if (error && may_complain)
            prof_complain("cannot start %s: %s", worker->name, prof_error_text(error));
    }
    prof_mutex_unlock(&workers.lock);
}

void prof_workers_forget(void)
{
    for (struct prof_worker *worker = workers.started; worker; worker = worker->next)
        worker->has_thread = false;
    memset(&workers, 0, sizeof workers);
    workers.are_forbidden = prof_sanitizer_forbids_threads_in_child();
    prof_threads_forget();
}
