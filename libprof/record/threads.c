#include "record/threads.h"

#include "os/memory.h"
#include "record/mapping.h"
#include "record/pool.h"

enum {
    OWN_CHUNK_BYTES = 2048,
    OWN_CHUNKS_AT_ONCE = 32,
};

static struct {
    struct prof_mutex lock;
    struct prof_thread *listed, *spare;
    uint32_t last_id, n_ended;
    uint8_t *unused_chunks;
    uint32_t n_unused_chunks;
} threads;

static struct prof_thread *make_thread(void)
{
    if (threads.n_unused_chunks == 0) {
        threads.unused_chunks = prof_mapping_add_chunks(OWN_CHUNKS_AT_ONCE, OWN_CHUNK_BYTES);
        if (!threads.unused_chunks)
            return NULL;
        threads.n_unused_chunks = OWN_CHUNKS_AT_ONCE;
    }
    struct prof_thread *thread = prof_memory_new(sizeof *thread);
    if (!thread)
        return NULL;
    for (int i = 0; i < 2; i++) {
        thread->own[i] = (struct prof_chunk *)threads.unused_chunks;
        threads.unused_chunks += OWN_CHUNK_BYTES;
        threads.n_unused_chunks--;
    }
    prof_semaphore_init(&thread->drain_turn, 1);
    return thread;
}

static void start_thread(struct prof_thread *thread, const char *name, uint64_t ticks)
{
    thread->id = ++threads.last_id;
    thread->os_id = prof_thread_os_id();
    thread->has_own_name = name != NULL;
    if (name)
        prof_text_copy(thread->name, sizeof thread->name, name);
    else
        prof_thread_os_name(thread->os_id, thread->name, sizeof thread->name);
    /* Relaxed: the list's lock publishes all of this. */
    atomic_store_explicit(&thread->renamed, true, memory_order_relaxed);
    atomic_store_explicit(&thread->ended, false, memory_order_relaxed);
    prof_chunk_start(thread->own[0], thread->id, 0, ticks);

    struct prof_drain_state *drain = &thread->drain;
    memset(drain, 0, offsetof(struct prof_drain_state, writer.open));
    drain->oldest = drain->chunk = thread->own[0];
    drain->ticks = ticks;
    drain->writer.track =
        (struct prof_track){.id = thread->id, .os_id = thread->os_id, .name = drain->track_name};
}

struct prof_thread *prof_threads_add(const char *name, uint64_t ticks)
{
    prof_mutex_lock(&threads.lock);
    struct prof_thread *thread = threads.spare;
    if (thread)
        threads.spare = thread->next;
    else
        thread = make_thread();
    if (thread) {
        start_thread(thread, name, ticks);
        thread->next = threads.listed;
        threads.listed = thread;
    }
    prof_mutex_unlock(&threads.lock);
    return thread;
}

void prof_thread_rename(struct prof_thread *thread, const char *name, bool own)
{
    prof_mutex_lock(&threads.lock);
    if ((own || !thread->has_own_name) && strcmp(name, thread->name) != 0) {
        prof_text_copy(thread->name, sizeof thread->name, name);
        /* Relaxed: a hint to take the lock, which orders the name itself. */
        atomic_store_explicit(&thread->renamed, true, memory_order_relaxed);
    }
    thread->has_own_name |= own;
    prof_mutex_unlock(&threads.lock);
}

void prof_thread_follow_os_name(struct prof_thread *thread)
{
    prof_mutex_lock(&threads.lock);
    bool follows = !thread->has_own_name && !prof_thread_has_ended(thread);
    prof_mutex_unlock(&threads.lock);

    char name[PROF_SHORT_TEXT_SIZE] = "";
    if (follows)
        prof_thread_os_name(thread->os_id, name, sizeof name);
    if (*name)
        prof_thread_rename(thread, name, false);
}

bool prof_thread_take_name(struct prof_thread *thread, char name[PROF_SHORT_TEXT_SIZE])
{
    if (!atomic_load_explicit(&thread->renamed, memory_order_relaxed))
        return false;
    prof_mutex_lock(&threads.lock);
    atomic_store_explicit(&thread->renamed, false, memory_order_relaxed);
    memcpy(name, thread->name, sizeof thread->name);
    prof_mutex_unlock(&threads.lock);
    return true;
}

uint32_t prof_thread_end(struct prof_thread *thread)
{
    prof_thread_follow_os_name(thread);
    prof_mutex_lock(&threads.lock);
    uint32_t n_ended = ++threads.n_ended;
    /* Release: all its records and its last name. Read by prof_thread_has_ended(). */
    atomic_store_explicit(&thread->ended, true, memory_order_release);
    prof_mutex_unlock(&threads.lock);
    return n_ended;
}

bool prof_thread_has_ended(struct prof_thread *thread)
{
    /* Acquire: nothing more will be written. Written by prof_thread_end(). */
    return atomic_load_explicit(&thread->ended, memory_order_acquire);
}

struct prof_thread *prof_threads_first(void)
{
    prof_mutex_lock(&threads.lock);
    struct prof_thread *first = threads.listed;
    prof_mutex_unlock(&threads.lock);
    return first;
}

void prof_threads_recycle(void)
{
    prof_mutex_lock(&threads.lock);
    for (struct prof_thread **link = &threads.listed; threads.n_ended > 0 && *link;) {
        struct prof_thread *thread = *link;
        /* An ended thread is drained by sweeps alone, so its drain state is ours to read. */
        if (!prof_thread_has_ended(thread) || !thread->drain.writer.track.ended) {
            link = &thread->next;
            continue;
        }
        prof_chunk_release(thread->drain.chunk);
        *link = thread->next;
        thread->next = threads.spare;
        threads.spare = thread;
        threads.n_ended--;
    }
    prof_mutex_unlock(&threads.lock);
}

void prof_chunk_release(struct prof_chunk *chunk)
{
    bool borrowed = chunk->pool_index != 0;
    prof_chunk_set_free(chunk);
    if (borrowed)
        prof_pool_put(chunk);
}

void prof_threads_forget(void)
{
    memset(&threads, 0, sizeof threads);
}
