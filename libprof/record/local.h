/* The calling thread's own state: where it writes, and what it has open. */
#pragma once

#include "os/clock.h"
#include "record/threads.h"

enum prof_busy {
    PROF_IDLE,
    PROF_BUSY_WRITING, /* in the middle of a record */
    PROF_BUSY_INSIDE,  /* in a slow path or a control call, and so perhaps holding locks */
};

struct prof_local {
    /* A chunk has some slack behind `limit`, so one test makes room for a few records. */
    struct prof_record *at, *limit;
    struct prof_chunk *chunk;
    uint64_t ticks; /* of the last record */

    /* Open blocks. Every recorded block is a level, and so is a PROF_BEGIN that was not recorded,
     * so that its PROF_END knows. Those outside the outermost level are only counted. */
    uint32_t depth, outer;
    uint64_t skipped[PROF_DEPTH_LIMIT / 64];

    uint32_t frame_recording; /* the stretch of recording that has the last frame mark */
    _Atomic uint8_t busy;     /* an enum prof_busy, for a signal handler on this same thread */
    struct prof_thread *thread;
    char *name;
};

static_assert(sizeof(struct prof_local) < 256, "dlopen has little static TLS to give");

extern PROF_THREAD_LOCAL struct prof_local prof_local;

/* What the recording threads need from the collector. */
enum prof_request {
    PROF_REQUEST_WAKE,  /* there is work; never waits */
    PROF_REQUEST_DRAIN, /* drain some of this thread, here and now */
    PROF_REQUEST_SWEEP, /* drain every thread, here and now */
};

typedef void prof_request_handler(enum prof_request request, struct prof_thread *thread);

/* Once, as the library is loaded. */
void prof_local_init(prof_request_handler *handler);

static inline enum prof_busy prof_local_busy(void)
{
    /* Relaxed: only this thread and its signal handlers look. */
    return (enum prof_busy)atomic_load_explicit(&prof_local.busy, memory_order_relaxed);
}

static inline void prof_local_set_busy(enum prof_busy busy)
{
    /* The fences keep the compiler from moving the guarded work across the flag. */
    atomic_signal_fence(memory_order_seq_cst);
    atomic_store_explicit(&prof_local.busy, busy, memory_order_relaxed);
    atomic_signal_fence(memory_order_seq_cst);
}

/* Brackets all code that takes locks or makes system calls on a thread of the program's. */
struct prof_inside {
    struct prof_thread_guard guard;
    enum prof_busy before;
};

struct prof_inside prof_inside_enter(void);
void prof_inside_leave(struct prof_inside inside);

/* Moves to a fresh chunk, and records a stall if that took work. False only if this would have
 * been the thread's first chunk, and there is no memory. The caller is busy. */
bool prof_local_refill(void);

static inline bool prof_local_make_room(void)
{
    return __builtin_expect((uintptr_t)prof_local.at < (uintptr_t)prof_local.limit, 1) ||
           prof_local_refill();
}

static inline void prof_local_put(uint32_t code, uint64_t ticks)
{
    struct prof_local *local = &prof_local;
    struct prof_record *at = local->at;
    uint64_t step = ticks - local->ticks;
    if (__builtin_expect(step > UINT32_MAX, 0))
        *at++ = (struct prof_record){PROF_CODE_LEAP, (uint32_t)(step >> 32)};
    *at++ = (struct prof_record){code, (uint32_t)step};
    local->ticks = ticks;
    local->at = at;
    prof_chunk_commit(local->chunk, at);
}

/* Writes part of the next block's name. The thread has a chunk. */
void prof_local_put_text(const char *text, size_t length);

/* In a forked child: its blocks are not recorded there, but still have ends to come. */
void prof_local_forget(void);
