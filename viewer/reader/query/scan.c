#include "reader/query/scan.h"

#include "base/self_profile.h"
#include "base/workers.h"

#include <pthread.h>

enum {
    /* More would only wait for their turns. */
    MOST_WORKERS = 8,
    /* Fewer than this are read sooner than a thread is started. */
    PACKETS_PER_WORKER = 4,
};

typedef struct {
    const ProfPlan *plan;
    gboolean keeps_order;
    ProfRunFunc *func;
    gpointer data;
    const ProfProgress *progress;

    pthread_mutex_t turn; /* guards the rest, and `func` */
    pthread_cond_t step_done;
    guint8 *is_done;       /* by step */
    guint n_taken, n_done; /* every step below the second is done */
    gboolean is_stopped;
} Work;

static void hand_over(Work *work, guint step, ProfRun run)
{
    pthread_mutex_lock(&work->turn);
    while (work->keeps_order && work->n_done < step)
        pthread_cond_wait(&work->step_done, &work->turn);
    run.settled_ns = g_array_index(work->plan->steps, ProfStep, work->n_done).first_end_ns;
    work->func(&run, work->data);
    pthread_mutex_unlock(&work->turn);
}

static void read_packets(guint worker G_GNUC_UNUSED, gpointer data)
{
    PROF_FUNCTION();
    Work *work = data;
    const GArray *steps = work->plan->steps;
    g_auto(ProfRunCursor) cursor = {0};
    pthread_mutex_lock(&work->turn);
    while (work->n_taken < steps->len && !work->is_stopped) {
        guint step = work->n_taken++;
        pthread_mutex_unlock(&work->turn);
        prof_run_cursor_seek(&cursor, work->plan, g_array_index(steps, ProfStep, step));
        for (const ProfRun *run; (run = prof_run_cursor_next(&cursor));)
            hand_over(work, step, *run);

        pthread_mutex_lock(&work->turn);
        work->is_done[step] = TRUE;
        while (work->n_done < work->n_taken && work->is_done[work->n_done])
            work->n_done++;
        work->is_stopped |= cursor.has_failed ||
                            !prof_progress_go_on(work->progress, work->n_done, steps->len, NULL);
        pthread_cond_broadcast(&work->step_done);
    }
    pthread_mutex_unlock(&work->turn);
}

gboolean prof_capture_scan(ProfCapture *capture, const ProfScan *scan, ProfRunFunc *func,
                           gpointer data, const ProfProgress *progress, GError **error)
{
    g_auto(ProfPlan) plan = prof_plan_new(capture, scan);
    g_autofree guint8 *is_done = g_malloc0(plan.steps->len);
    Work work = {&plan,
                 scan->order == PROF_IN_FILE_ORDER,
                 func,
                 data,
                 progress,
                 PTHREAD_MUTEX_INITIALIZER,
                 PTHREAD_COND_INITIALIZER,
                 .is_done = is_done};
    prof_workers_run(
        MIN(MIN(prof_workers_count(), MOST_WORKERS), plan.steps->len / PACKETS_PER_WORKER),
        read_packets, &work);
    return prof_plan_check(&plan, progress, error);
}
