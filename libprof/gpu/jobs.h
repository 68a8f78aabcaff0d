/* Jobs: our own commands on the program's queue. See backend.h.
 *
 * A copy never waits on the GPU either, so it may find a result missing. It is then made again. */
#pragma once

#include "gpu/submission.h"

/* All zeros has had none. Jobs and slots are used in turn, and these count them from the start.
 */
struct prof_gpu_job_log {
    uint64_t n_sent, n_finished;
    uint64_t n_slots_taken, n_slots_freed;
    uint64_t slots_until[PROF_GPU_JOBS];
    uint64_t batches_before; /* that had been submitted when the last was sent */

    uint64_t washer; /* the job that has `washing`, if there are any */
    uint32_t n_washing;
    uint16_t washing[PROF_GPU_PAGES];
    bool is_rerun[PROF_GPU_PAGES]; /* by a list's first page, while a job is made */
};

struct prof_gpu_job {
    bool copies_all; /* and not only what the reruns would overwrite */
    /* Lists that are about to run. Those that have run before get their queries reset. */
    struct prof_gpu_list *const *lists;
    size_t n_lists;
    struct prof_gpu_submission *probe; /* or NULL */
};

/* Sends one, if there is anything to do. False if that could not be done. */
bool prof_gpu_send_job(struct prof_gpu *gpu, struct prof_gpu_job job);

/* Reads what the finished ones have copied. */
void prof_gpu_poll_jobs(struct prof_gpu *gpu);
