/* Encodes runs. The steps are inline, so that a caller's loop keeps the writer in registers. */
#pragma once

#include "format/run.h"

enum {
    /* Run-time names of the blocks that stay open between runs. Past this they lose the name. */
    PROF_OPEN_NAMES_BYTES = 64 << 10,
    PROF_RUN_NAMES_BYTES = 128 << 10,
};

/* What one track carries from a run to the next. Zero `depth` and set `track` to begin. */
struct prof_track_writer {
    struct prof_track track;
    uint32_t depth;
    struct prof_open_block open[PROF_RUN_MAX_DEPTH];
    char open_names[PROF_OPEN_NAMES_BYTES];
};

/* Scratch space for the run being written, sized for the worst case. */
struct prof_run_columns {
    uint8_t low[PROF_RUN_MAX_RECORDS];
    uint8_t codes[PROF_RUN_MAX_RECORDS * 5];
    uint8_t high[PROF_RUN_MAX_RECORDS * 8];
    uint8_t names[PROF_RUN_NAMES_BYTES];
    uint8_t open[PROF_RUN_MAX_DEPTH * 24 + PROF_OPEN_NAMES_BYTES];
    size_t open_bytes;
};

struct prof_run_writer {
    struct prof_track_writer *state;
    struct prof_run_columns *columns;
    struct prof_open_block *top; /* one past the innermost open block */
    uint8_t *low, *codes, *high, *names;
    int64_t now_ns, frame_begin_ns;
    uint64_t frames;
    uint32_t blocks;
};

/* `first_ns` is no later than the run's first record. */
struct prof_run_writer prof_run_open(struct prof_track_writer *state,
                                     struct prof_run_columns *columns, int64_t first_ns);

/* Appends the run to a payload of less than PROF_PAYLOAD_FULL_BYTES. */
void prof_run_close(struct prof_run_writer run, struct prof_packer *packer);

static inline uint32_t prof_run_records(const struct prof_run_writer *run)
{
    return (uint32_t)(run->low - run->columns->low);
}

/* The caller checks this before a named begin, and keeps within PROF_RUN_MAX_RECORDS. */
static inline bool prof_run_has_room_for_name(const struct prof_run_writer *run)
{
    return run->names - run->columns->names < PROF_RUN_NAMES_BYTES - PROF_TEXT_MAX_BYTES;
}

/* A time that runs backward is clamped. */
static inline void prof_run_put(struct prof_run_writer *run, uint32_t code, int64_t time_ns)
{
    uint64_t step = time_ns > run->now_ns ? (uint64_t)(time_ns - run->now_ns) : 0;
    run->now_ns += (int64_t)step;
    run->codes = prof_put_varint(run->codes, code);
    *run->low++ = (uint8_t)step;
    run->high = prof_put_varint(run->high, step >> 8);
}

/* The caller pairs begins with ends, and keeps within PROF_RUN_MAX_DEPTH. `name` may be NULL. */
static inline void prof_run_begin(struct prof_run_writer *run, uint32_t descriptor,
                                  const char *name, int64_t time_ns)
{
    if (name) {
        const char *copy = (const char *)run->names;
        run->names = prof_put_text(run->names, name);
        name = copy;
        *run->codes++ = PROF_CODE_NAMED;
    }
    prof_run_put(run, PROF_CODE_BEGIN + descriptor, time_ns);
    *run->top++ = (struct prof_open_block){run->now_ns, 0, name, descriptor};
}

static inline void prof_run_end(struct prof_run_writer *run, int64_t time_ns)
{
    prof_run_put(run, PROF_CODE_END, time_ns);
    struct prof_open_block *block = --run->top;
    run->blocks += block->descriptor >= PROF_DESCRIPTOR_FIRST_SITE;
    if (block > run->state->open)
        block[-1].children_ns += run->now_ns - block->begin_ns;
}

static inline void prof_run_frame(struct prof_run_writer *run, bool first, int64_t time_ns)
{
    prof_run_put(run, first ? PROF_CODE_FIRST_FRAME : PROF_CODE_FRAME, time_ns);
    run->frames += !first;
    run->frame_begin_ns = run->now_ns;
}
