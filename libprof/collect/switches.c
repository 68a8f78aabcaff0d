#include "collect/switches.h"

#include "os/clock.h"
#include "os/process.h"
#include "record/descriptors.h"

#include <errno.h>

/* Each costs 68 KiB, and root has no limit on locked memory to stop at. */
enum {
    MOST_RINGS = 64
};

static enum {
    IF_SAFE,
    WANTED,
    UNWANTED
} consumer;

static struct {
    /* Relaxed: each sweep acts on whatever it finds. */
    _Atomic bool is_following;
    _Atomic int lack, sampler_lack;
    _Atomic int n_rings;

    /* The collector's own ring. While it is open, the kernel opens others quickly. */
    struct prof_switch_ring first;
    bool has_tried;
} switches;

void prof_switches_set_wanted(bool is_wanted)
{
    consumer = is_wanted ? WANTED : UNWANTED;
}

enum prof_switches_lack prof_switches_find_objection(void)
{
    return consumer == UNWANTED                                ? PROF_SWITCHES_UNWANTED
           : consumer == IF_SAFE && prof_process_is_filtered() ? PROF_SWITCHES_SANDBOXED
                                                               : PROF_SWITCHES_NO_LACK;
}

void prof_switches_set_sampler_lack(enum prof_switches_lack lack)
{
    atomic_store_explicit(&switches.sampler_lack, lack, memory_order_relaxed);
}

static enum prof_switches_lack try_first(void)
{
    struct prof_switch now;
    enum prof_switches_lack objection = prof_switches_find_objection();
    return objection ? objection
                     : prof_switches_lack_for(
                           prof_switch_ring_open(&switches.first, prof_thread_os_id(), &now));
}

void prof_switches_follow(bool is_recording)
{
    if (is_recording == switches.has_tried)
        return;
    switches.has_tried = is_recording;
    if (is_recording)
        atomic_store_explicit(&switches.lack, try_first(), memory_order_relaxed);
    else
        prof_switch_ring_close(&switches.first);
    atomic_store_explicit(&switches.is_following, switches.first.memory != NULL,
                          memory_order_relaxed);
}

static bool is_following(void)
{
    return atomic_load_explicit(&switches.is_following, memory_order_relaxed) &&
           prof_descriptors_recording();
}

static int open_ring(struct prof_source *source)
{
    if (atomic_load_explicit(&switches.n_rings, memory_order_relaxed) >= MOST_RINGS)
        return -ENOMEM;
    int error =
        prof_switch_ring_open(&source->drain.switches, source->os_id, &source->drain.last_switch);
    atomic_fetch_add_explicit(&switches.n_rings, !error, memory_order_relaxed);
    return error;
}

bool prof_switches_prepare(struct prof_source *source, bool is_last)
{
    struct prof_drain_state *drain = &source->drain;
    struct prof_track *track = &drain->reader.writer.track;
    if (track->kind == PROF_TRACK_CAUSES)
        track->switches_lack = atomic_load_explicit(&switches.sampler_lack, memory_order_relaxed);
    if (track->kind != PROF_TRACK_THREAD)
        return false;
    if (drain->switches.memory)
        return is_last || !is_following() || !prof_switch_ring_is_empty(&drain->switches);

    enum prof_switches_lack before = track->switches_lack;
    if (!is_following())
        track->switches_lack = atomic_load_explicit(&switches.lack, memory_order_relaxed);
    else if (!is_last && !before)
        track->switches_lack = prof_switches_lack_for(open_ring(source));
    return drain->switches.memory || track->switches_lack != before;
}

/* Writes the state that began with a switch. An `end_ns` of 0 leaves it open. */
static void put_state(struct prof_run_writer *run, struct prof_switch since, int64_t end_ns)
{
    static const uint32_t descriptors[] = {
        [PROF_SWITCH_IN] = PROF_DESCRIPTOR_RUNNING,
        [PROF_SWITCH_PREEMPTED] = PROF_DESCRIPTOR_PREEMPTED,
        [PROF_SWITCH_WAITING] = PROF_DESCRIPTOR_WAITING,
    };
    if (since.kind != PROF_SWITCH_GAP)
        prof_run_interval(run, &(struct prof_interval){
                                   .lane = PROF_LANE_CPU,
                                   .descriptor = descriptors[since.kind],
                                   .core = since.kind == PROF_SWITCH_IN ? since.core + 1 : 0,
                                   .is_open = end_ns == 0,
                                   .begin_ns = since.time_ns,
                                   .end_ns = end_ns > since.time_ns ? end_ns : since.time_ns,
                               });
}

void prof_switches_write(struct prof_source *source, struct prof_run_writer *run, uint32_t room,
                         bool is_last)
{
    struct prof_drain_state *drain = &source->drain;
    struct prof_switch *last = &drain->last_switch;
    if (!drain->switches.memory)
        return;
    for (struct prof_switch next;
         room > 1 && prof_run_has_room(run) && prof_switch_ring_take(&drain->switches, &next);
         room--) {
        /* The first look cannot tell a thread that runs from one that is ready to. */
        if (next.kind == PROF_SWITCH_IN && last->kind == PROF_SWITCH_IN)
            last->kind = PROF_SWITCH_PREEMPTED;
        /* Nobody knows how long the state before a gap lasted. */
        put_state(run, *last, next.kind == PROF_SWITCH_GAP ? last->time_ns : next.time_ns);
        *last = next;
    }

    bool closes = is_last || !is_following();
    put_state(run, *last, is_last ? source->ended_ns : closes ? prof_monotonic_ns() : 0);
    if (closes) {
        prof_switch_ring_close(&drain->switches);
        atomic_fetch_sub_explicit(&switches.n_rings, 1, memory_order_relaxed);
    }
}

void prof_switches_forget(void)
{
    memset(&switches, 0, sizeof switches);
}
