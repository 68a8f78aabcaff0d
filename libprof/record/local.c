#include "record/local.h"

#include "record/pool.h"

#include <prof/site.h>

#include <stdlib.h>

enum {
    /* The most that is written between two tests for room is two records, each with a leap. */
    SLACK_RECORDS = 8,
    /* Waking the collector is a system call, so it is spread over this many chunks. */
    WAKE_EVERY_CHUNKS = 4,
    WAKE_AT_ENDED_THREADS = 64,
    SWEEP_AT_ENDED_THREADS = 256,
};

PROF_THREAD_LOCAL struct prof_local prof_local;

static prof_request_handler *request;

struct prof_inside prof_inside_enter(void)
{
    enum prof_busy before = prof_local_busy();
    prof_local_set_busy(PROF_BUSY_INSIDE);
    return (struct prof_inside){prof_thread_guard_enter(), before};
}

void prof_inside_leave(struct prof_inside inside)
{
    prof_local_set_busy(inside.before);
    prof_thread_guard_leave(inside.guard);
}

static void write_to(struct prof_chunk *chunk)
{
    prof_local.chunk = chunk;
    prof_local.at = chunk->records;
    prof_local.limit = chunk->records + prof_chunk_capacity(chunk) - SLACK_RECORDS;
}

static bool start_thread(void)
{
    struct prof_inside inside = prof_inside_enter();
    prof_local.ticks = prof_ticks();
    prof_local.thread = prof_threads_add(prof_local.name, prof_local.ticks);
    if (prof_local.thread) {
        write_to(prof_local.thread->own[0]);
        prof_thread_exit_arm();
    }
    prof_inside_leave(inside);
    return prof_local.thread != NULL;
}

static struct prof_chunk *take_chunk(struct prof_thread *thread)
{
    for (int i = 0; i < 2; i++)
        if (prof_chunk_is_free(thread->own[i]))
            return thread->own[i];
    struct prof_chunk *chunk = prof_pool_take();
    if (chunk && prof_pool_borrowed() % WAKE_EVERY_CHUNKS == 0)
        request(PROF_REQUEST_WAKE, thread);
    return chunk;
}

/* Draining always frees one of the thread's chunks in the end, whoever has the pool's. */
static struct prof_chunk *wait_for_chunk(struct prof_thread *thread)
{
    struct prof_inside inside = prof_inside_enter();
    struct prof_chunk *chunk;
    do {
        if (!prof_pool_top_up())
            request(PROF_REQUEST_DRAIN, thread);
        chunk = take_chunk(thread);
    } while (!chunk);
    prof_inside_leave(inside);
    return chunk;
}

static void move_to(struct prof_chunk *chunk)
{
    struct prof_chunk *full = prof_local.chunk;
    prof_chunk_start(chunk, prof_local.thread->id,
                     full->position + (uint64_t)(prof_local.at - full->records), prof_local.ticks);
    prof_chunk_link(full, chunk);
    write_to(chunk);
}

bool prof_local_refill(void)
{
    if (!prof_local.thread)
        return start_thread();

    struct prof_chunk *chunk = take_chunk(prof_local.thread);
    if (chunk) {
        move_to(chunk);
        return true;
    }
    uint64_t stalled_at = prof_ticks();
    move_to(wait_for_chunk(prof_local.thread));
    prof_local_put(PROF_CODE_BEGIN + PROF_DESCRIPTOR_STALL, stalled_at);
    prof_local_put(PROF_CODE_END, prof_ticks());
    return true;
}

void prof_local_put_text(const char *text, size_t length)
{
    while (length > 0) {
        prof_local_make_room();
        struct prof_record *at = prof_local.at;
        size_t room = (size_t)(prof_local.limit - at) * sizeof *at;
        uint32_t piece = (uint32_t)(length < room ? length : room);
        *at = (struct prof_record){PROF_CODE_TEXT, piece};
        memcpy(at + 1, text, piece);
        prof_local.at = at + 1 + prof_text_slots(piece);
        prof_chunk_commit(prof_local.chunk, prof_local.at);
        text += piece;
        length -= piece;
    }
}

void prof_local_forget(void)
{
    for (uint32_t level = 0; level < prof_local.depth && level < PROF_DEPTH_LIMIT; level++)
        prof_local.skipped[level / 64] |= (uint64_t)1 << level % 64;
    prof_local.at = prof_local.limit = NULL;
    prof_local.chunk = NULL;
    prof_local.thread = NULL;
    prof_local.frame_recording = 0;
}

static void on_thread_exit(void)
{
    struct prof_inside inside = prof_inside_enter();
    struct prof_thread *thread = prof_local.thread;
    prof_local_forget();
    free(prof_local.name);
    prof_local.name = NULL;

    /* Threads that come and go faster than they are drained would pile up. */
    uint32_t n_ended = thread ? prof_thread_end(thread) : 0;
    if (n_ended >= SWEEP_AT_ENDED_THREADS)
        request(PROF_REQUEST_SWEEP, NULL);
    else if (n_ended == WAKE_AT_ENDED_THREADS)
        request(PROF_REQUEST_WAKE, NULL);
    prof_inside_leave(inside);
}

void prof_local_init(prof_request_handler *handler)
{
    request = handler;
    prof_thread_exit_init(on_thread_exit);
}

void prof_thread_name(const char *name)
{
    if (!name || !*name || prof_local_busy())
        return;
    struct prof_inside inside = prof_inside_enter();
    if (!prof_local.name)
        prof_local.name = malloc(PROF_SHORT_TEXT_SIZE);
    if (prof_local.name) {
        prof_text_copy(prof_local.name, PROF_SHORT_TEXT_SIZE, name);
        prof_thread_exit_arm();
    }
    if (prof_local.thread)
        prof_thread_rename(prof_local.thread, name, true);
    prof_inside_leave(inside);
}
