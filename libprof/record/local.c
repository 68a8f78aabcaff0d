#include "record/local.h"

#include "os/memory.h"
#include "record/fibers.h"

#include <prof/functions.h>

enum {
    SCRATCHES = 4
};

PROF_THREAD_LOCAL struct prof_thread_state prof_thread_state;

/* A static link takes only the files that are referred to. All that records refers to this one, and
 * this to control.c, whose constructor reads the environment. */
static __attribute__((used)) int (*const link_control)(void) = prof_start;

struct prof_inside prof_inside_enter(void)
{
    struct prof_inside inside = {prof_thread_guard_enter(), prof_local_busy()};
    prof_local_set_busy(PROF_BUSY_INSIDE);
    return inside;
}

void prof_inside_leave(struct prof_inside inside)
{
    prof_local_set_busy(inside.before);
    prof_thread_guard_leave(inside.guard);
}

static void on_thread_exit(void)
{
    prof_fiber_leave();
    struct prof_inside inside = prof_inside_enter();
    prof_stream_end(prof_thread_stream());
    prof_memory_free(prof_local.scratch);
    prof_local.scratch = NULL;
    prof_inside_leave(inside);
}

void prof_local_init(void)
{
    prof_thread_exit_init(on_thread_exit);
}

char *prof_local_scratch(void)
{
    if (!prof_local.scratch) {
        struct prof_inside inside = prof_inside_enter();
        prof_local.scratch = prof_memory_new(1 + SCRATCHES * PROF_SCRATCH_BYTES);
        prof_thread_exit_arm();
        prof_inside_leave(inside);
    }
    if (!prof_local.scratch)
        return NULL;
    int turn = (prof_local.scratch[0] + 1) % SCRATCHES;
    prof_local.scratch[0] = (char)turn;
    return prof_local.scratch + 1 + turn * PROF_SCRATCH_BYTES;
}

void prof_thread_name(const char *name, size_t length)
{
    struct prof_fitted fitted = prof_text_fit(name, length, PROF_SHORT_TEXT_KEPT_BYTES);
    if (fitted.length == 0 || prof_local_busy())
        return;
    struct prof_inside inside = prof_inside_enter();
    struct prof_stream *stream = prof_thread_stream();
    if (!stream->name)
        stream->name = prof_memory_new_small(PROF_SHORT_TEXT_SIZE);
    if (stream->name) {
        prof_text_put(stream->name, fitted);
        prof_thread_exit_arm();
        if (stream->source)
            prof_source_rename(stream->source, stream->name, true);
    }
    prof_inside_leave(inside);
}
