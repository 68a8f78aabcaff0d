#include "base/workers.h"

typedef struct {
    void (*work)(guint number, gpointer data);
    guint number;
    gpointer data;
    GThread *thread;
} Worker;

guint prof_workers_count(void)
{
    return MIN(g_get_num_processors(), PROF_MOST_WORKERS);
}

static gpointer run(gpointer data)
{
    const Worker *worker = data;
    worker->work(worker->number, worker->data);
    return NULL;
}

/* A thread starts in some tens of microseconds, so none is kept between jobs. */
void prof_workers_run(guint n, void (*work)(guint number, gpointer data), gpointer data)
{
    Worker workers[PROF_MOST_WORKERS];
    for (guint i = 1; i < n; i++) {
        workers[i] = (Worker){work, i, data, NULL};
        workers[i].thread = g_thread_new("worker", run, &workers[i]);
    }
    work(0, data);
    for (guint i = 1; i < n; i++)
        g_thread_join(workers[i].thread);
}
