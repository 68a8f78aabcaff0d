/* What a GPU block costs the CPU beyond the driver's own calls: the library runs whole, on drivers
 * whose calls return at once. */
#include "bench.h"

#include "gpu/backend.h"

#include <stdio.h>

enum {
    BLOCKS_PER_LIST = 20,
    LISTS_PER_FRAME = 10,
};

static uint64_t frame_ticks;

static void stamp(void *state, void *commands, uint32_t query)
{
    (void)state, (void)commands, (void)query;
}

static enum prof_gpu_answer read_results(void *state, uint32_t place, uint32_t n, uint64_t *ticks)
{
    (void)state, (void)place;
    while (n > 0)
        ticks[--n] = frame_ticks;
    return PROF_GPU_DONE;
}

static bool read_clock(void *state, uint64_t *ticks)
{
    (void)state;
    *ticks = (uint64_t)prof_now_ns();
    return true;
}

static void free_nothing(void *state)
{
    (void)state;
}

static void *begin_job(void *state, uint32_t job)
{
    (void)state, (void)job;
    return &frame_ticks;
}

static void copy(void *state, void *commands, uint32_t page, uint32_t n, uint32_t slot)
{
    (void)state, (void)commands, (void)page, (void)n, (void)slot;
}

static void reset(void *state, void *commands, uint32_t page, uint32_t n_pages)
{
    (void)state, (void)commands, (void)page, (void)n_pages;
}

static bool send_job(void *state, uint32_t job)
{
    (void)state, (void)job;
    return true;
}

static enum prof_gpu_answer poll_job(void *state, uint32_t job)
{
    (void)state, (void)job;
    return PROF_GPU_DONE;
}

static struct prof_gpu *gpu;
static struct prof_gpu_list *lists[LISTS_PER_FRAME];

static void play_frames(void)
{
    for (int i = 0; i < STEPS; i += BLOCKS_PER_LIST * LISTS_PER_FRAME) {
        for (int list = 0; list < LISTS_PER_FRAME; list++) {
            prof_gpu_list_begin(lists[list], &frame_ticks, PROF_GPU_ONCE);
            for (int block = 0; block < BLOCKS_PER_LIST; block++) {
                PROF_GPU_BLOCK(lists[list], "block");
            }
        }
        prof_gpu_submit(gpu, lists, LISTS_PER_FRAME);
        frame_ticks = (uint64_t)prof_now_ns();
        prof_gpu_collect(gpu);
    }
}

static double measure(void)
{
    double times_ns[21];
    for (int i = 0; i < 21; i++) {
        times_ns[i] = time_step_ns(play_frames);
        prof_clear();
    }
    return median(times_ns, 21);
}

int main(void)
{
    static const struct prof_gpu_jobs jobs = {begin_job, copy, reset, send_job, poll_job};
    static const char *const titles[] = {"a GPU block in a context, with collecting",
                                         "a GPU block in a list, with submitting and collecting"};
    for (int has_lists = 0; has_lists < 2; has_lists++) {
        const struct prof_gpu_backend backend = {stamp, read_results, read_clock, free_nothing,
                                                 .jobs = has_lists ? &jobs : NULL};
        if (prof_gpu_open(&gpu, NULL, (struct prof_gpu_driver){&backend, NULL, 1, 64}) != 0 ||
            prof_start() != 0) {
            (void)fputs("cannot start recording\n", stderr);
            return 1;
        }
        for (int i = 0; i < LISTS_PER_FRAME; i++)
            lists[i] = has_lists ? prof_gpu_list_new(gpu) : prof_gpu_immediate_list(gpu);
        report(titles[has_lists], measure(), "ns", 100);
        prof_stop();
        report("  with recording off", measure(), "ns", 0);
        for (int i = 0; i < LISTS_PER_FRAME; i++)
            prof_gpu_list_free(lists[i]);
        prof_gpu_close(gpu);
    }
    return verdict();
}
