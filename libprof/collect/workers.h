/* Workers: jobs that each have a thread of the library's, which does one step after another. Since
 * all that a job knows is outside its thread, the threads can be paused: ended, and started again.
 */
#pragma once

#include "os/thread.h"

#include <stdatomic.h>

struct prof_worker {
    const char *name;
    /* Works, waits for at most a second, and says whether there is more to do. */
    bool (*step)(void);
    void (*wake)(void);   /* cuts that wait short; or NULL */
    void (*finish)(void); /* the last thing that its thread does; or NULL */

    /* For workers.c. */
    struct prof_worker *next;
    struct prof_thread thread;
    bool has_thread;
    _Atomic bool is_stopping;
    uint64_t os_id; /* of its latest thread */
};

/* Any thread. Returns 0, -ENOTSUP where the process may have no threads, or another negative errno.
 */
int prof_worker_start(struct prof_worker *worker);

/* For a long step. */
bool prof_worker_is_stopping(const struct prof_worker *worker);

bool prof_workers_are_paused(void);
bool prof_workers_have_thread(uint64_t os_id);

/* The rest is for one caller at a time. */

/* Waits for its step to end. It need not have been started. */
void prof_worker_stop(struct prof_worker *worker);

/* Between these two no worker has a thread, not even one that is started meanwhile. */
void prof_workers_pause(void);
void prof_workers_resume(bool may_complain);

/* In a forked child, which has none. */
void prof_workers_forget(void);
