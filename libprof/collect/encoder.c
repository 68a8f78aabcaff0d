#include "collect/encoder.h"

#include "collect/switches.h"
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
    prof_memory_free(encoder);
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

static void add_bytes(struct prof_drain_state *drain, const struct prof_record *record)
{
    memcpy(drain->bytes + drain->n_bytes, record + 1, record->value);
    drain->n_bytes += record->value;
    drain->bytes[drain->n_bytes] = '\0';
}

/* NULL if no bytes have come since the last take. */
static const char *take_name(struct prof_drain_state *drain)
{
    bool has_name = drain->n_bytes > 0;
    drain->n_bytes = 0;
    return has_name ? drain->bytes : NULL;
}

static inline void encode_point(struct prof_run_writer *run, struct prof_drain_state *drain,
                                const uint64_t *words, int64_t time_ns)
{
    unsigned form = (unsigned)(words[0] >> 32);
    struct prof_point point = {
        .time_ns = time_ns,
        .key = words[1],
        .data = (const uint8_t *)&words[2],
        .size_bytes = prof_type_size(form & PROF_FORM_TYPE),
        .descriptor = (uint32_t)words[0],
        .kind = form >> PROF_FORM_KIND_SHIFT & 3,
        .type = form & PROF_FORM_TYPE,
        .is_array = form & PROF_FORM_ARRAY,
        .is_cut = form & PROF_FORM_CUT,
    };
    if (point.is_array || point.type == PROF_TYPE_TEXT) {
        point.data = (const uint8_t *)drain->bytes;
        point.size_bytes = drain->n_bytes;
        drain->n_bytes = 0;
    }
    prof_run_point(run, &point);
}

/* The first row that is free by then. Blocks share the last if there is none. */
static uint32_t find_given_row(struct prof_drain_state *drain, const struct prof_interval *block)
{
    uint32_t row = 0;
    while (row + 1 < PROF_GIVEN_ROWS && drain->given_until_ns[row] > block->begin_ns)
        row++;
    drain->given_until_ns[row] = block->end_ns;
    return row;
}

static inline void encode_interval(struct prof_run_writer *run, struct prof_drain_state *drain,
                                   const uint64_t *words)
{
    struct prof_interval interval = {
        .lane = (enum prof_lane)(words[0] >> 56),
        .descriptor = (uint32_t)words[0],
        .slot = (words[0] >> 32) % PROF_SLOT_LIMIT,
        .is_open = words[2] == 0,
        .begin_ns = (int64_t)words[1],
        .end_ns = (int64_t)words[2],
        .name = take_name(drain),
    };
    if (interval.lane == PROF_LANE_GIVEN)
        interval.slot = find_given_row(drain, &interval);
    prof_run_interval(run, &interval);
}

/* Encodes any timed record but a begin or an end, and returns how many words lay behind it. */
static inline size_t encode_other(struct prof_run_writer *run, struct prof_drain_state *drain,
                                  const struct prof_record *record, int64_t time_ns)
{
    uint64_t words[3];
    switch (record->code) {
    case PROF_CODE_POINT:
        encode_point(run, drain, memcpy(words, record + 1, sizeof words), time_ns);
        return PROF_POINT_WORDS;
    case PROF_CODE_INTERVAL:
        encode_interval(run, drain, memcpy(words, record + 1, sizeof words));
        return PROF_INTERVAL_WORDS;
    case PROF_CODE_SECTION:
        memcpy(words, record + 1, sizeof words[0]);
        prof_run_section(run, (uint32_t)words[0], time_ns);
        return 1;
    default:
        prof_run_frame(run, record->code == PROF_CODE_FIRST_FRAME, time_ns);
        return 0;
    }
}

/* Encodes up to `n` slots of the present chunk. False if the run has no room for more data. */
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
            /* A stall can come between a name and its block. */
            const char *name =
                drain->n_bytes > 0 && descriptor != PROF_DESCRIPTOR_STALL ? take_name(drain) : NULL;
            prof_run_begin(run, descriptor, name,
                           prof_timebase_ns(&timebase, ticks += record.value));
            if (name && !(has_room = prof_run_has_room(run)))
                break;
        } else if (record.code == PROF_CODE_BYTES) {
            add_bytes(drain, at - 1);
            at += prof_slots_for(record.value);
        } else if (record.code == PROF_CODE_LEAP) {
            ticks += (uint64_t)record.value << 32;
        } else {
            at += encode_other(run, drain, at - 1,
                               prof_timebase_ns(&timebase, ticks += record.value));
            if (!(has_room = prof_run_has_room(run)))
                break;
        }
    }

    drain->index = (uint32_t)(at - drain->chunk->records);
    drain->timebase = timebase;
    drain->ticks = ticks;
    return has_room;
}

void prof_encoder_add_run(struct prof_encoder *encoder, struct prof_source *source, uint64_t goal,
                          bool is_last)
{
    struct prof_drain_state *drain = &source->drain;
    /* Later runs go on from the last record of the one before. */
    bool is_first = drain->writer.track.now_ns == 0;
    int64_t first_ns = is_first ? prof_timebase_ns(&drain->timebase, drain->ticks) : 0;
    struct prof_run_writer run = prof_run_open(&drain->writer, &encoder->columns, first_ns);

    /* On a copy, so that the writer of the loop below can stay in registers. */
    struct prof_run_writer copy = run;
    if (encoder->records + PROF_SWITCHES_MOST_RECORDS < PROF_RUN_MAX_RECORDS)
        prof_switches_write(source, &copy, PROF_SWITCHES_MOST_RECORDS, is_last);
    run = copy;

    for (bool has_room = prof_run_has_room(&run); has_room;) {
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
