#include "record/frames.h"

#include "record/fibers.h"
#include "record/gate.h"

static struct {
    struct prof_mutex lock;
    uint64_t marker; /* the thread whose frames these are */
    int64_t marked_ns;
    uint64_t last_ns, total_ns, max_ns, count;
} frames;

/* Another thread takes over only once the first has stopped marking. */
static void time_frame(void)
{
    const int64_t silence_ns = 1000000000;
    struct prof_inside inside = prof_inside_enter();
    int64_t now_ns = prof_monotonic_ns();
    uint64_t thread = (uintptr_t)&prof_local;
    prof_mutex_lock(&frames.lock);
    if (frames.marker == thread) {
        frames.last_ns = (uint64_t)(now_ns - frames.marked_ns);
        frames.total_ns += frames.last_ns;
        frames.max_ns = frames.last_ns > frames.max_ns ? frames.last_ns : frames.max_ns;
        frames.count++;
    }
    if (frames.marker == thread || !frames.marker || now_ns - frames.marked_ns > silence_ns) {
        frames.marker = thread;
        frames.marked_ns = now_ns;
    }
    prof_mutex_unlock(&frames.lock);
    prof_inside_leave(inside);
}

/* A mark is its thread's, even if a fiber makes it. */
void prof_frame(void)
{
    prof_gate_resume();
    struct prof_stream *stream = prof_thread_stream();
    uint32_t recording = prof_descriptors_recording();
    /* The time across a pause, or across a mark that was lost, is not a frame. */
    bool follows = stream->frame_recording == recording;
    const struct prof_source *source = stream->source;
    stream->frame_recording = 0;
    if (!prof_gate_enter()) {
        prof_lose(PROF_LOSS_DROPPED_POINT);
        return;
    }
    if (recording && prof_stream_make_room(stream)) {
        prof_stream_put(
            stream, follows && stream->source == source ? PROF_CODE_FRAME : PROF_CODE_FIRST_FRAME,
            prof_ticks());
        stream->frame_recording = recording;
    } else if (recording) {
        prof_lose(PROF_LOSS_DROPPED_POINT);
    }
    time_frame();
    prof_gate_leave();
}

void prof_get_frame_times(struct prof_frame_times *times, int reset)
{
    struct prof_frame_times found = {0};
    struct prof_inside inside = prof_inside_enter();
    if (inside.before != PROF_BUSY_INSIDE) {
        prof_mutex_lock(&frames.lock);
        found = (struct prof_frame_times){frames.last_ns,
                                          frames.count ? frames.total_ns / frames.count : 0,
                                          frames.max_ns, frames.count};
        if (reset)
            frames.total_ns = frames.max_ns = frames.count = 0;
        prof_mutex_unlock(&frames.lock);
    }
    prof_inside_leave(inside);
    if (times)
        *times = found;
}

void prof_frames_forget(void)
{
    memset(&frames.lock, 0, sizeof frames.lock);
}
