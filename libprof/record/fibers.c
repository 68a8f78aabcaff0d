#include "record/fibers.h"

#include "os/memory.h"
#include "record/blocks.h"
#include "record/gate.h"

struct prof_fiber {
    struct prof_stream parked; /* its own, or that of the thread which runs it */
    uint32_t turn;             /* the token of the thread's block for it */
    uint32_t forks;
};

static uint32_t forks;

struct prof_stream *prof_thread_stream(void)
{
    return prof_local.fiber ? &prof_local.fiber->parked : &prof_local.stream;
}

void prof_fibers_forget(void)
{
    forks++;
    prof_stream_forget(&prof_local.stream);
    prof_stream_forget(prof_thread_stream());
    if (prof_local.fiber)
        prof_local.fiber->forks = forks;
}

static void catch_up_with_forks(struct prof_fiber *fiber)
{
    if (fiber->forks != forks)
        prof_stream_forget(&fiber->parked);
    fiber->forks = forks;
}

struct prof_fiber *prof_fiber_new(const char *name, size_t length)
{
    struct prof_fitted fitted = prof_text_fit(name, length, PROF_SHORT_TEXT_KEPT_BYTES);
    if (fitted.length == 0)
        fitted = prof_text_fit("fiber", PROF_TERMINATED, PROF_SHORT_TEXT_KEPT_BYTES);
    struct prof_inside inside = prof_inside_enter();
    struct prof_fiber *fiber = prof_memory_new_small(sizeof *fiber);
    char *copy = fiber ? prof_memory_new_small(fitted.length + sizeof PROF_TEXT_CUT_MARK) : NULL;
    if (copy) {
        prof_text_put(copy, fitted);
        *fiber = (struct prof_fiber){{.kind = PROF_TRACK_FIBER, .name = copy}, 0, forks};
    } else {
        prof_memory_free(fiber);
    }
    prof_inside_leave(inside);
    return copy ? fiber : NULL;
}

void prof_fiber_free(struct prof_fiber *fiber)
{
    if (!fiber || prof_local_busy())
        return;
    if (fiber == prof_local.fiber)
        prof_fiber_leave();
    struct prof_inside inside = prof_inside_enter();
    catch_up_with_forks(fiber);
    prof_stream_end(&fiber->parked);
    prof_memory_free(fiber);
    prof_inside_leave(inside);
}

static void swap_streams(struct prof_fiber *fiber)
{
    struct prof_stream other = fiber->parked;
    fiber->parked = prof_local.stream;
    prof_local.stream = other;
}

static void leave(void)
{
    struct prof_fiber *fiber = prof_local.fiber;
    if (!fiber)
        return;
    prof_local.fiber = NULL;
    swap_streams(fiber);
    prof_blocks_close(fiber->turn);
}

void prof_fiber_enter(struct prof_fiber *fiber)
{
    if (!prof_gate_enter())
        return;
    leave();
    if (fiber) {
        catch_up_with_forks(fiber);
        fiber->turn = prof_descriptors_recording()
                          ? prof_blocks_open(PROF_DESCRIPTOR_FIBER, fiber->parked.name)
                          : 0;
        swap_streams(fiber);
        prof_local.fiber = fiber;
    }
    prof_gate_leave();
}

void prof_fiber_leave(void)
{
    prof_fiber_enter(NULL);
}
