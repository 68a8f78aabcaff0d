#include "collect/encoder.h"

#include "os/memory.h"

static size_t encoder_size(void)
{
    return offsetof(struct prof_encoder, packer) + prof_packer_size();
}

struct prof_encoder *prof_encoder_new(void)
{
    struct prof_encoder *encoder = prof_memory_new(encoder_size());
    if (encoder)
        prof_packer_init(&encoder->packer);
    return encoder;
}

void prof_encoder_free(struct prof_encoder *encoder)
{
    prof_memory_free(encoder, encoder_size());
}

bool prof_encoder_is_full(const struct prof_encoder *encoder)
{
    return encoder->records >= PROF_RUN_MAX_RECORDS ||
           prof_packer_used(&encoder->packer) >= PROF_PAYLOAD_FULL_BYTES;
}

uint64_t prof_drain_published(const struct prof_drain_state *drain)
{
    struct prof_chunk *chunk = drain->chunk;
    for (struct prof_chunk *next; (next = prof_chunk_next(chunk));)
        chunk = next;
    return chunk->position + prof_chunk_readable(chunk);
}

uint64_t prof_drain_position(const struct prof_drain_state *drain)
{
    return drain->chunk->position + drain->index;
}

/* Steps over chunks that have been read to their end, so that they can be given back. */
static void skip_finished_chunks(struct prof_drain_state *drain)
{
    for (struct prof_chunk *next; (next = prof_chunk_next(drain->chunk)) &&
                                  drain->index == prof_chunk_readable(drain->chunk);) {
        drain->chunk = next;
        drain->index = 0;
        drain->ticks = next->base_ticks;
    }
}

static void add_text(struct prof_drain_state *drain, const struct prof_record *record)
{
    memcpy(drain->text + drain->text_length, record + 1, record->value);
    drain->text_length += record->value;
    drain->text[drain->text_length] = '\0';
}

/* Encodes up to `n` slots of the present chunk. False if the run has no room for more names. */
static inline bool encode_slots(struct prof_run_writer *run, struct prof_drain_state *drain,
                                uint32_t n)
{
    const struct prof_record *at = drain->chunk->records + drain->index;
    const struct prof_record *end = at + n;
    struct prof_timebase timebase = drain->timebase;
    uint64_t ticks = drain->ticks;
    bool has_room = true;

    while (at < end) {
        struct prof_record record = *at++;
        if (record.code == PROF_CODE_END) {
            prof_run_end(run, prof_timebase_ns(&timebase, ticks += record.value));
        } else if (__builtin_expect(record.code >= PROF_CODE_BEGIN, 1)) {
            uint32_t descriptor = record.code - PROF_CODE_BEGIN;
            const char *name = NULL;
            /* A stall can come between a name and its block. */
            if (drain->text_length > 0 && descriptor != PROF_DESCRIPTOR_STALL) {
                name = drain->text;
                drain->text_length = 0;
            }
            prof_run_begin(run, descriptor, name,
                           prof_timebase_ns(&timebase, ticks += record.value));
            if (name && !(has_room = prof_run_has_room_for_name(run)))
                break;
        } else if (record.code == PROF_CODE_TEXT) {
            add_text(drain, at - 1);
            at += prof_text_slots(record.value);
        } else if (record.code == PROF_CODE_LEAP) {
            ticks += (uint64_t)record.value << 32;
        } else {
            prof_run_frame(run, record.code == PROF_CODE_FIRST_FRAME,
                           prof_timebase_ns(&timebase, ticks += record.value));
        }
    }

    drain->index = (uint32_t)(at - drain->chunk->records);
    drain->timebase = timebase;
    drain->ticks = ticks;
    return has_room;
}

void prof_encoder_add_run(struct prof_encoder *encoder, struct prof_drain_state *drain,
                          uint64_t goal, bool is_last)
{
    /* Later runs go on from the last record of the one before. */
    bool is_first = drain->writer.track.now_ns == 0;
    int64_t first_ns = is_first ? prof_timebase_ns(&drain->timebase, drain->ticks) : 0;
    struct prof_run_writer run = prof_run_open(&drain->writer, &encoder->columns, first_ns);

    for (bool has_room = true; has_room;) {
        skip_finished_chunks(drain);
        uint64_t n = prof_chunk_readable(drain->chunk) - drain->index;
        uint64_t wanted = goal > prof_drain_position(drain) ? goal - prof_drain_position(drain) : 0;
        uint64_t room = PROF_RUN_MAX_RECORDS - encoder->records - prof_run_records(&run);
        n = n < wanted ? n : wanted;
        n = n < room ? n : room;
        has_room = n > 0 && encode_slots(&run, drain, (uint32_t)n);
    }

    drain->writer.track.ended = is_last && prof_drain_position(drain) >= goal;
    encoder->records += prof_run_records(&run);
    encoder->blocks += run.blocks;
    prof_run_close(run, &encoder->packer);
}

size_t prof_encoder_seal(struct prof_encoder *encoder)
{
    size_t size = prof_packer_seal(&encoder->packer, PROF_PACKET_RECORDS, encoder->blocks);
    encoder->records = encoder->blocks = 0;
    return size;
}
