#include "gpu/jobs.h"

#include "gpu/device.h"

/* A job that is sent anyway washes fewer. */
enum {
    WORTH_WASHING_PAGES = PROF_GPU_PAGES / 8
};

static bool is_rerun(const struct prof_gpu *gpu, const struct prof_gpu_list *list)
{
    return list && list->gpu == gpu && list->is_submitted && list->n_marks > 0;
}

static bool flag_reruns(struct prof_gpu *gpu, const struct prof_gpu_job *job, bool flag)
{
    bool has_any = false;
    for (size_t i = 0; i < job->n_lists; i++)
        if (is_rerun(gpu, job->lists[i])) {
            gpu->jobs.is_rerun[job->lists[i]->pages[0]] = flag;
            has_any = true;
        }
    return has_any;
}

static bool is_overwritten(const struct prof_gpu *gpu, const struct prof_gpu_submission *submission)
{
    return prof_gpu_submission_is_pending(submission) && !submission->is_last_try &&
           gpu->jobs.is_rerun[submission->pages[0]];
}

static bool has_routine_work(struct prof_gpu *gpu)
{
    for (const struct prof_gpu_submission *submission = gpu->oldest; submission;
         submission = submission->next)
        if (submission->state == PROF_GPU_WAITING)
            return true;
    return gpu->jobs.n_washing == 0 && prof_gpu_pool_count_dirty(&gpu->pool) >= WORTH_WASHING_PAGES;
}

/* `commands` is NULL if no job can be had. */
static void add_copies(struct prof_gpu *gpu, void *commands, bool copies_all)
{
    struct prof_gpu_job_log *log = &gpu->jobs;
    for (struct prof_gpu_submission *submission = gpu->oldest; submission;
         submission = submission->next) {
        bool is_last_try = is_overwritten(gpu, submission);
        if (!is_last_try && !(copies_all && submission->state == PROF_GPU_WAITING))
            continue;
        uint32_t n_pages = prof_gpu_pages_for(submission->n_marks);
        if (!commands || log->n_slots_taken - log->n_slots_freed + n_pages > PROF_GPU_PAGES) {
            if (is_last_try)
                prof_gpu_submission_drop(submission, gpu, PROF_QUEUE_FULL);
            continue;
        }
        submission->state = PROF_GPU_COPYING;
        submission->is_last_try = is_last_try;
        submission->job = log->n_sent;
        submission->tried_ns = gpu->collected_ns;
        submission->first_slot = log->n_slots_taken % PROF_GPU_PAGES;
        for (uint32_t page = 0; page < n_pages; page++)
            gpu->driver.backend->jobs->copy(gpu->driver.state, commands, submission->pages[page],
                                            prof_gpu_marks_in_page(submission->n_marks, page),
                                            log->n_slots_taken++ % PROF_GPU_PAGES);
    }
}

static void add_resets(struct prof_gpu *gpu, void *commands, const uint16_t *pages, uint32_t n)
{
    for (uint32_t first = 0, end; first < n && gpu->driver.backend->jobs->reset; first = end) {
        for (end = first + 1; end < n && pages[end] == pages[end - 1] + 1;)
            end++;
        gpu->driver.backend->jobs->reset(gpu->driver.state, commands, pages[first], end - first);
    }
}

static void fill(struct prof_gpu *gpu, void *commands, const struct prof_gpu_job *job)
{
    struct prof_gpu_job_log *log = &gpu->jobs;
    if (job->probe)
        gpu->driver.backend->stamp(gpu->driver.state, commands,
                                   job->probe->pages[0] * PROF_GPU_PAGE_QUERIES);
    add_copies(gpu, commands, job->copies_all);
    for (size_t i = 0; i < job->n_lists; i++)
        if (is_rerun(gpu, job->lists[i]))
            add_resets(gpu, commands, job->lists[i]->pages,
                       prof_gpu_pages_for(job->lists[i]->n_marks));
    if (job->copies_all && log->n_washing == 0) {
        log->n_washing = prof_gpu_pool_take_dirty(&gpu->pool, log->washing);
        log->washer = log->n_sent;
        add_resets(gpu, commands, log->washing, log->n_washing);
    }
}

bool prof_gpu_send_job(struct prof_gpu *gpu, struct prof_gpu_job job)
{
    const struct prof_gpu_jobs *backend = gpu->driver.backend->jobs;
    struct prof_gpu_job_log *log = &gpu->jobs;
    if (!flag_reruns(gpu, &job, true) && !job.probe && !(job.copies_all && has_routine_work(gpu)))
        return true;
    uint32_t number = log->n_sent % PROF_GPU_JOBS;
    void *commands = log->n_sent - log->n_finished < PROF_GPU_JOBS && !prof_gpu_is_lost(gpu)
                         ? backend->begin(gpu->driver.state, number)
                         : NULL;
    if (commands)
        fill(gpu, commands, &job);
    else
        add_copies(gpu, NULL, false);
    flag_reruns(gpu, &job, false);
    if (!commands)
        return false;

    if (job.probe)
        job.probe->earliest_ns = prof_now_ns();
    if (!backend->send(gpu->driver.state, number)) {
        prof_gpu_set_lost(gpu);
        return false;
    }
    log->slots_until[number] = log->n_slots_taken;
    log->batches_before = gpu->n_batches;
    log->n_sent++;
    return true;
}

void prof_gpu_poll_jobs(struct prof_gpu *gpu)
{
    struct prof_gpu_job_log *log = &gpu->jobs;
    uint64_t n_before = log->n_finished;
    for (; log->n_finished < log->n_sent; log->n_finished++) {
        uint32_t number = log->n_finished % PROF_GPU_JOBS;
        enum prof_gpu_answer answer = gpu->driver.backend->jobs->poll(gpu->driver.state, number);
        if (answer == PROF_GPU_LOST)
            prof_gpu_set_lost(gpu);
        if (answer != PROF_GPU_DONE)
            break;
        log->n_slots_freed = log->slots_until[number];
    }
    if (log->n_finished == n_before)
        return;

    if (log->n_washing > 0 && log->washer < log->n_finished) {
        prof_gpu_pool_put_clean(&gpu->pool, log->washing, log->n_washing);
        log->n_washing = 0;
    }
    for (struct prof_gpu_submission *submission = gpu->oldest; submission;
         submission = submission->next) {
        if (submission->state != PROF_GPU_COPYING || submission->job >= log->n_finished ||
            prof_gpu_submission_read(submission, gpu) == PROF_GPU_DONE)
            continue;
        if (submission->is_last_try)
            prof_gpu_submission_drop(submission, gpu, PROF_QUEUE_UNFINISHED);
        else
            submission->state = PROF_GPU_WAITING;
    }
}
