#include "causes/samples.h"

#include "causes/events.h"
#include "causes/output.h"

static struct prof_stack stack;

void prof_samples_take_event(struct prof_watched_thread *thread, struct prof_frame *frame)
{
    if (prof_unwind(frame, false, &stack) != PROF_UNWOUND_TO_TRACER || thread->ticker.timer < 0)
        prof_output_sample(thread, PROF_MODE_USER, frame->time_ns, PROF_SAMPLE_PERIOD_NS, &stack);
}

/* They came at some time since the last tick. If only that one was in a fault, a burst has ended
 * between the two, and they belong with it. */
static void count_faults(struct prof_watched_thread *thread, const struct prof_tick *tick,
                         bool is_in_fault)
{
    int64_t time_ns = tick->frame.time_ns;
    if (tick->n_faults > 0 && !prof_watched_thread_has_events(thread))
        prof_output_faults(thread,
                           is_in_fault || !thread->faulted_ns ? time_ns : thread->faulted_ns,
                           tick->n_faults);
    thread->faulted_ns = is_in_fault ? time_ns : 0;
}

/* A tick's stack stands only for its own kind of time. The other is usually none. */
void prof_samples_take_tick(struct prof_watched_thread *thread, struct prof_tick *tick)
{
    bool is_in_fault = tick->is_in_kernel && !tick->is_after_call && tick->n_faults > 0;
    bool has_user =
        tick->user_ns > 0 && (tick->is_in_traced_call || !prof_watched_thread_has_events(thread));
    int64_t time_ns = tick->frame.time_ns;
    count_faults(thread, tick, is_in_fault);
    if (tick->is_in_kernel || has_user)
        prof_unwind(&tick->frame, tick->is_in_kernel && tick->is_after_call, &stack);
    if (has_user)
        prof_output_sample(thread, PROF_MODE_USER, time_ns, tick->user_ns,
                           tick->is_in_kernel ? NULL : &stack);
    if (tick->kernel_ns > 0)
        prof_output_sample(thread, is_in_fault ? PROF_MODE_FAULT : PROF_MODE_KERNEL, time_ns,
                           tick->kernel_ns, tick->is_in_kernel ? &stack : NULL);
}
