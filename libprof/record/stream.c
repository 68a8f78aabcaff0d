#include "record/stream.h"

#include "os/memory.h"
#include "record/local.h"
#include "record/pool.h"

enum {
    /* The most that is written between two tests for room: a point, a leap, and then an end. */
    SLACK_RECORDS = 8,
    /* Waking the collector is a system call, so it is spread over this many chunks. */
    WAKE_EVERY_CHUNKS = 4,
    WAKE_AT_ENDED_SOURCES = 64,
    SWEEP_AT_ENDED_SOURCES = 256,
};

static prof_request_handler *request;

void prof_streams_init(prof_request_handler *handler)
{
    request = handler;
}

static struct prof_record *limit_of(struct prof_chunk *chunk)
{
    return chunk->records + prof_chunk_capacity(chunk) - SLACK_RECORDS;
}

static void write_to(struct prof_stream *stream, struct prof_chunk *chunk)
{
    stream->chunk = chunk;
    stream->at = chunk->records;
}

static bool start_source(struct prof_stream *stream)
{
    struct prof_inside inside = prof_inside_enter();
    stream->ticks = prof_ticks();
    stream->source = prof_sources_add(stream->kind, stream->name, stream->ticks);
    if (stream->source) {
        write_to(stream, stream->source->own[0]);
        prof_thread_exit_arm();
    }
    /* So that its context switches are followed from the start. */
    if (stream->source && stream->kind == PROF_TRACK_THREAD)
        request(PROF_REQUEST_WAKE, NULL);
    prof_inside_leave(inside);
    return stream->source != NULL;
}

static struct prof_chunk *take_chunk(struct prof_source *source)
{
    for (int i = 0; i < 2; i++)
        if (prof_chunk_is_free(source->own[i]))
            return source->own[i];
    struct prof_chunk *chunk = prof_pool_take();
    if (chunk && prof_pool_borrowed() % WAKE_EVERY_CHUNKS == 0)
        request(PROF_REQUEST_WAKE, NULL);
    return chunk;
}

/* Draining always frees one of the source's own chunks in the end, whoever has the pool's. */
static struct prof_chunk *wait_for_chunk(struct prof_source *source)
{
    struct prof_inside inside = prof_inside_enter();
    struct prof_chunk *chunk;
    do {
        if (!prof_pool_top_up())
            request(PROF_REQUEST_DRAIN, source);
        chunk = take_chunk(source);
    } while (!chunk);
    prof_inside_leave(inside);
    return chunk;
}

static void move_to(struct prof_stream *stream, struct prof_chunk *chunk)
{
    struct prof_chunk *full = stream->chunk;
    prof_chunk_start(chunk, stream->source->id,
                     full->position + (uint64_t)(stream->at - full->records), stream->ticks);
    prof_chunk_link(full, chunk);
    write_to(stream, chunk);
}

static void change_chunk(struct prof_stream *stream)
{
    struct prof_chunk *chunk = take_chunk(stream->source);
    if (chunk) {
        move_to(stream, chunk);
        return;
    }
    uint64_t stalled_at = prof_ticks();
    move_to(stream, wait_for_chunk(stream->source));
    prof_stream_put(stream, PROF_CODE_BEGIN + PROF_DESCRIPTOR_STALL, stalled_at);
    prof_stream_put(stream, PROF_CODE_END, prof_ticks());
}

bool prof_stream_refill(struct prof_stream *stream)
{
    if (!stream->source && !start_source(stream))
        return false;
    for (;;) {
        if (stream->at >= limit_of(stream->chunk))
            change_chunk(stream);
        if (stream->section == stream->written_section)
            break;
        stream->written_section = stream->section;
        prof_stream_put_with(stream, PROF_CODE_SECTION, prof_ticks(), &(uint64_t){stream->section},
                             1);
    }
    stream->limit = limit_of(stream->chunk);
    return true;
}

void prof_stream_set_section(struct prof_stream *stream, uint32_t section)
{
    /* The next test for room fails, so blocks need no test of their own. */
    stream->section = section;
    stream->limit = NULL;
}

void prof_stream_put_bytes(struct prof_stream *stream, const void *bytes, size_t size)
{
    for (size_t done = 0; prof_stream_make_room(stream) && done < size;) {
        struct prof_record *at = stream->at;
        size_t room = (size_t)(stream->limit - at) * sizeof *at;
        uint32_t piece = (uint32_t)(size - done < room ? size - done : room);
        *at = (struct prof_record){PROF_CODE_BYTES, piece};
        memcpy(at + 1, (const char *)bytes + done, piece);
        stream->at = at + 1 + prof_slots_for(piece);
        prof_chunk_commit(stream->chunk, stream->at);
        done += piece;
    }
}

void prof_stream_put_text(struct prof_stream *stream, const char *text, size_t length)
{
    struct prof_fitted fitted = prof_text_fit(text, length, PROF_TEXT_KEPT_BYTES);
    prof_stream_put_bytes(stream, fitted.text, fitted.length);
    if (fitted.is_cut)
        prof_stream_put_bytes(stream, PROF_TEXT_CUT_MARK, strlen(PROF_TEXT_CUT_MARK));
}

void prof_stream_forget(struct prof_stream *stream)
{
    memset(stream->skipped, 0, sizeof stream->skipped);
    for (uint32_t level = 0; level < stream->depth && level < PROF_DEPTH_LIMIT; level++)
        stream->skipped[level / 64] |= (uint64_t)1 << level % 64;
    stream->at = stream->limit = NULL;
    stream->chunk = NULL;
    stream->source = NULL;
    stream->frame_recording = stream->written_section = 0;
}

void prof_stream_end_track(struct prof_stream *stream)
{
    struct prof_source *source = stream->source;
    prof_stream_forget(stream);

    /* Threads that come and go faster than they are drained would pile up. */
    uint32_t n_ended = source ? prof_source_end(source) : 0;
    if (n_ended >= SWEEP_AT_ENDED_SOURCES)
        request(PROF_REQUEST_SWEEP, NULL);
    else if (n_ended == WAKE_AT_ENDED_SOURCES)
        request(PROF_REQUEST_WAKE, NULL);
}

void prof_stream_end(struct prof_stream *stream)
{
    prof_stream_end_track(stream);
    prof_memory_free(stream->name);
    stream->name = NULL;
}
