#include "record/sources.h"

#include "os/clock.h"
#include "os/memory.h"
#include "record/mapping.h"
#include "record/pool.h"

enum {
    OWN_CHUNK_BYTES = 2048,
    OWN_CHUNKS_AT_ONCE = 32,
};

static struct {
    struct prof_mutex lock;
    struct prof_source *listed, *spare;
    uint32_t last_id, n_ended;
    uint8_t *unused_chunks;
    uint32_t n_unused_chunks;
} sources;

static struct prof_source *make_source(void)
{
    if (sources.n_unused_chunks == 0) {
        sources.unused_chunks = prof_mapping_add_chunks(OWN_CHUNKS_AT_ONCE, OWN_CHUNK_BYTES);
        if (!sources.unused_chunks)
            return NULL;
        sources.n_unused_chunks = OWN_CHUNKS_AT_ONCE;
    }
    struct prof_source *source = prof_memory_new(sizeof *source);
    if (!source)
        return NULL;
    for (int i = 0; i < 2; i++) {
        source->own[i] = (struct prof_chunk *)sources.unused_chunks;
        sources.unused_chunks += OWN_CHUNK_BYTES;
        sources.n_unused_chunks--;
    }
    prof_semaphore_init(&source->drain_turn, 1);
    return source;
}

static void start_source(struct prof_source *source, enum prof_track_kind kind, const char *name,
                         uint64_t ticks)
{
    source->id = ++sources.last_id;
    source->os_id = kind == PROF_TRACK_THREAD ? prof_thread_os_id() : 0;
    source->has_own_name = name != NULL;
    if (name)
        prof_text_copy(source->name, sizeof source->name, name);
    else
        prof_thread_os_name(source->os_id, source->name, sizeof source->name);
    /* Relaxed: the list's lock publishes all of this. */
    atomic_store_explicit(&source->renamed, true, memory_order_relaxed);
    atomic_store_explicit(&source->ended, false, memory_order_relaxed);
    prof_chunk_start(source->own[0], source->id, 0, ticks);

    struct prof_drain_state *drain = &source->drain;
    memset(drain, 0, offsetof(struct prof_drain_state, writer.open));
    drain->oldest = drain->chunk = source->own[0];
    drain->ticks = ticks;
    drain->writer.track = (struct prof_track){
        .id = source->id, .kind = kind, .os_id = source->os_id, .name = drain->track_name};
}

struct prof_source *prof_sources_add(enum prof_track_kind kind, const char *name, uint64_t ticks)
{
    prof_mutex_lock(&sources.lock);
    struct prof_source *source = sources.spare;
    if (source)
        sources.spare = source->next;
    else
        source = make_source();
    if (source) {
        start_source(source, kind, kind == PROF_TRACK_SHARED ? "" : name, ticks);
        source->next = sources.listed;
        sources.listed = source;
    }
    prof_mutex_unlock(&sources.lock);
    return source;
}

void prof_source_rename(struct prof_source *source, const char *name, bool own)
{
    prof_mutex_lock(&sources.lock);
    if ((own || !source->has_own_name) && strcmp(name, source->name) != 0) {
        prof_text_copy(source->name, sizeof source->name, name);
        /* Relaxed: a hint to take the lock, which orders the name itself. */
        atomic_store_explicit(&source->renamed, true, memory_order_relaxed);
    }
    source->has_own_name |= own;
    prof_mutex_unlock(&sources.lock);
}

void prof_source_follow_os_name(struct prof_source *source)
{
    prof_mutex_lock(&sources.lock);
    bool follows = !source->has_own_name && !prof_source_has_ended(source);
    prof_mutex_unlock(&sources.lock);

    char name[PROF_SHORT_TEXT_SIZE] = "";
    if (follows)
        prof_thread_os_name(source->os_id, name, sizeof name);
    if (*name)
        prof_source_rename(source, name, false);
}

bool prof_source_take_name(struct prof_source *source, char name[PROF_SHORT_TEXT_SIZE])
{
    if (!atomic_load_explicit(&source->renamed, memory_order_relaxed))
        return false;
    prof_mutex_lock(&sources.lock);
    atomic_store_explicit(&source->renamed, false, memory_order_relaxed);
    memcpy(name, source->name, sizeof source->name);
    prof_mutex_unlock(&sources.lock);
    return true;
}

uint32_t prof_source_end(struct prof_source *source)
{
    prof_source_follow_os_name(source);
    source->ended_ns = prof_monotonic_ns();
    prof_mutex_lock(&sources.lock);
    uint32_t n_ended = ++sources.n_ended;
    /* Release: all its records and its last name. Read by prof_source_has_ended(). */
    atomic_store_explicit(&source->ended, true, memory_order_release);
    prof_mutex_unlock(&sources.lock);
    return n_ended;
}

bool prof_source_has_ended(struct prof_source *source)
{
    /* Acquire: nothing more will be written. Written by prof_source_end(). */
    return atomic_load_explicit(&source->ended, memory_order_acquire);
}

struct prof_source *prof_sources_first(void)
{
    prof_mutex_lock(&sources.lock);
    struct prof_source *first = sources.listed;
    prof_mutex_unlock(&sources.lock);
    return first;
}

void prof_sources_recycle(void)
{
    prof_mutex_lock(&sources.lock);
    for (struct prof_source **link = &sources.listed; sources.n_ended > 0 && *link;) {
        struct prof_source *source = *link;
        /* An ended thread is drained by sweeps alone, so its drain state is ours to read. */
        if (!prof_source_has_ended(source) || !source->drain.writer.track.ended) {
            link = &source->next;
            continue;
        }
        prof_chunk_release(source->drain.chunk);
        *link = source->next;
        source->next = sources.spare;
        sources.spare = source;
        sources.n_ended--;
    }
    prof_mutex_unlock(&sources.lock);
}

void prof_chunk_release(struct prof_chunk *chunk)
{
    bool borrowed = chunk->pool_index != 0;
    prof_chunk_set_free(chunk);
    if (borrowed)
        prof_pool_put(chunk);
}

void prof_sources_forget(void)
{
    memset(&sources, 0, sizeof sources);
}
