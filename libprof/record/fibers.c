#include "record/fibers.h"

#include "os/memory.h"
#include "record/blocks.h"
#include "record/gate.h"

struct prof_fiber {
    struct prof_stream parked; /* its own, or that of the thread which runs it */
    uint32_t turn;             /* the token of the thread's block for it */
    uint32_t epoch;
};

struct prof_stream *prof_thread_stream(void)
{
    return prof_local.fiber ? &prof_local.fiber->parked : &prof_local.stream;
}

void prof_fibers_forget(void)
{
    prof_streams_begin_epoch();
    prof_stream_forget(&prof_local.stream);
    prof_stream_forget(prof_thread_stream());
    if (prof_local.fiber)
        prof_local.fiber->epoch = prof_streams_epoch();
}

struct prof_fiber *prof_fiber_new(const char *name, size_t length)
{
    struct prof_inside inside = prof_inside_enter();
    struct prof_fiber *fiber = prof_memory_new_small(sizeof *fiber);
    if (fiber &&
        !prof_stream_init(&fiber->parked, PROF_TRACK_FIBER, prof_sized(name, length), "fiber")) {
        prof_memory_free(fiber);
        fiber = NULL;
    }
    prof_inside_leave(inside);
    return fiber;
}

void prof_fiber_free(struct prof_fiber *fiber)
{
    if (!fiber || prof_local_busy())
        return;
    if (fiber == prof_local.fiber)
        prof_fiber_leave();
    struct prof_inside inside = prof_inside_enter();
    prof_stream_catch_up(&fiber->parked, &fiber->epoch);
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
        prof_stream_catch_up(&fiber->parked, &fiber->epoch);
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
