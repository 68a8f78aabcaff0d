#include "record/frames.h"

#include "record/gate.h"

static struct {
    struct prof_mutex lock;
    uint64_t last_ns, total_ns, max_ns, count;
} frames;

static void time_frame(struct prof_stream *stream)
{
    int64_t before_ns = stream->frame_ns;
    stream->frame_ns = prof_monotonic_ns();
    if (!before_ns)
        return;
    struct prof_inside inside = prof_inside_enter();
    prof_mutex_lock(&frames.lock);
    frames.last_ns = (uint64_t)(stream->frame_ns - before_ns);
    frames.total_ns += frames.last_ns;
    frames.max_ns = frames.last_ns > frames.max_ns ? frames.last_ns : frames.max_ns;
    frames.count++;
    prof_mutex_unlock(&frames.lock);
    prof_inside_leave(inside);
}

void prof_frame(void)
{
    struct prof_stream *stream = &prof_local.stream;
    uint32_t recording = prof_descriptors_recording();
    /* The time across a pause, or across a mark that was lost, is not a frame. */
    bool follows = stream->frame_recording == recording;
    const struct prof_source *source = stream->source;
    stream->frame_recording = 0;
    if (!(recording ? prof_gate_open() : prof_gate_enter()))
        return;
    if (recording)
        prof_stream_put(
            stream, follows && stream->source == source ? PROF_CODE_FRAME : PROF_CODE_FIRST_FRAME,
            prof_ticks());
    stream->frame_recording = recording;
    time_frame(stream);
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
