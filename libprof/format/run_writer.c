#include "format/run_writer.h"

#include <assert.h>

enum {
    TRACK_COLUMN_MAX_BYTES = 112 + PROF_SHORT_TEXT_SIZE
};

static_assert(PROF_PAYLOAD_FULL_BYTES + sizeof(struct prof_run_columns) + TRACK_COLUMN_MAX_BYTES +
                      PROF_ARRAY_MAX_BYTES + 96 <=
                  PROF_PAYLOAD_MAX_BYTES,
              "the largest run fits in a payload that is not yet full");

struct prof_run_writer prof_run_open(struct prof_track_writer *state,
                                     struct prof_run_columns *columns, int64_t first_ns)
{
    struct prof_track *track = &state->track;
    if (first_ns > track->now_ns)
        track->now_ns = first_ns;
    columns->track = *track;
    columns->first_end_ns = PROF_TIME_LIMIT_NS;

    uint8_t *at = columns->open;
    for (uint32_t i = 0; i < state->depth; i++) {
        const struct prof_open_block *block = &state->open[i];
        at = prof_put_varint(at, block->descriptor);
        at = prof_put_varint(at, (uint64_t)(track->now_ns - block->begin_ns));
        at = prof_put_varint(at, (uint64_t)block->children_ns);
        at = prof_put_varint(at, block->section);
        at = prof_put_text(at, block->name ? block->name : "");
    }
    columns->open_bytes = (size_t)(at - columns->open);

    return (struct prof_run_writer){
        .state = state,
        .columns = columns,
        .top = state->open + state->depth,
        .low = columns->low,
        .end_low = columns->end_low,
        .codes = columns->codes,
        .high = columns->high,
        .data = columns->data,
        .now_ns = track->now_ns,
    };
}

static void put_text_column(struct prof_packer *packer, enum prof_column tag, const uint8_t *bytes,
                            const uint8_t *end)
{
    if (end == bytes)
        return;
    packer->at = prof_put_varint(packer->at, tag);
    packer->at = prof_put_varint(packer->at, (size_t)(end - bytes));
    packer->at = prof_put_bytes(packer->at, bytes, (size_t)(end - bytes));
}

static void put_number_column(struct prof_packer *packer, enum prof_column tag,
                              const uint8_t *bytes, const uint8_t *end)
{
    if (end > bytes)
        prof_packer_put_column(packer, tag, bytes, (size_t)(end - bytes));
}

static void put_track(struct prof_packer *packer, const struct prof_track *track, bool ended)
{
    uint8_t bytes[TRACK_COLUMN_MAX_BYTES];
    uint8_t *at = prof_put_varint(bytes, track->id);
    at = prof_put_varint(at, track->kind);
    at = prof_put_varint(at, ended);
    at = prof_put_varint(at, track->os_id);
    at = prof_put_varint(at, (uint64_t)track->now_ns);
    at = prof_put_varint(at, (uint64_t)track->frame_begin_ns);
    at = prof_put_varint(at, track->frames);
    at = prof_put_varint(at, track->section);
    at = prof_put_varint(at, (uint64_t)track->section_begin_ns);
    at = prof_put_varint(at, track->switches_lack);
    at = prof_put_text(at, track->name);
    if (track->process || track->cutoff_ns)
        at = prof_put_varint(prof_put_varint(at, track->process), (uint64_t)track->cutoff_ns);
    put_text_column(packer, PROF_COLUMN_TRACK, bytes, at);
}

static void put_notes(struct prof_packer *packer, const struct prof_track *track, int64_t begin_ns)
{
    unsigned flags = (track->has_stray_end ? PROF_NOTE_STRAY_END : 0) |
                     (track->open_until_ns ? PROF_NOTE_OPEN_UNTIL : 0) |
                     (track->running_ns ? PROF_NOTE_CPU_TOTALS : 0);
    uint8_t bytes[32];
    uint8_t *at = prof_put_varint(bytes, flags);
    if (track->open_until_ns)
        at = prof_put_varint(
            at, track->open_until_ns > begin_ns ? (uint64_t)(track->open_until_ns - begin_ns) : 0);
    if (track->running_ns)
        at = prof_put_varint(prof_put_varint(at, (uint64_t)track->running_ns),
                             (uint64_t)track->runnable_ns);
    if (flags)
        put_text_column(packer, PROF_COLUMN_NOTES, bytes, at);
}

static void put_resume(struct prof_packer *packer, const struct prof_resume *resume)
{
    uint8_t position[10];
    size_t size = (size_t)(prof_put_varint(position, resume->position) - position);
    uint8_t *at = prof_put_varint(packer->at, PROF_COLUMN_RESUME);
    at = prof_put_varint(at, size + resume->n_bytes);
    packer->at = prof_put_bytes(prof_put_bytes(at, position, size), resume->bytes, resume->n_bytes);
}

/* Moves the names of blocks that are still open out of the scratch columns. Those of outer blocks
 * are already in place, and are copied onto themselves. */
static void keep_open_names(struct prof_track_writer *state)
{
    size_t used = 0;
    for (uint32_t i = 0; i < state->depth; i++) {
        struct prof_open_block *block = &state->open[i];
        if (!block->name)
            continue;
        size_t size = strlen(block->name) + 1;
        if (size > sizeof state->open_names - used) {
            block->name = NULL;
            continue;
        }
        block->name = memmove(state->open_names + used, block->name, size);
        used += size;
    }
}

void prof_track_writer_restore(struct prof_track_writer *state, const struct prof_track *track,
                               const struct prof_open_block *open, uint32_t depth)
{
    state->track = *track;
    state->depth = depth;
    memcpy(state->open, open, depth * sizeof *open);
    keep_open_names(state);
}

int64_t prof_run_earliest_ns(const struct prof_run_writer *run)
{
    const struct prof_run_columns *columns = run->columns;
    /* An interval takes no time of the track's, so its step is a byte of 0 in each column. */
    size_t n = 0;
    while (columns->codes + n < run->codes && columns->codes[n] == PROF_CODE_INTERVAL)
        n++;
    if (columns->codes + n == run->codes)
        return columns->first_end_ns;
    uint64_t high = prof_get_varint(&(struct prof_cursor){columns->high + n, run->high, false});
    uint8_t low = columns->codes[n] == PROF_CODE_END ? columns->end_low[0] : columns->low[n];
    int64_t first_ns = columns->track.now_ns + (int64_t)(high << 8 | low);
    return first_ns < columns->first_end_ns ? first_ns : columns->first_end_ns;
}

void prof_run_discard(struct prof_run_writer run)
{
    run.state->track.now_ns = run.now_ns;
    run.state->depth = (uint32_t)(run.top - run.state->open);
    keep_open_names(run.state);
}

void prof_run_close(struct prof_run_writer run, struct prof_packer *packer,
                    const struct prof_resume *resume)
{
    const struct prof_run_columns *columns = run.columns;
    put_track(packer, &columns->track, run.state->track.ended);
    put_text_column(packer, PROF_COLUMN_OPEN, columns->open, columns->open + columns->open_bytes);
    put_text_column(packer, PROF_COLUMN_DATA, columns->data, run.data);
    put_notes(packer, &run.state->track, columns->track.now_ns);
    if (resume)
        put_resume(packer, resume);
    put_number_column(packer, PROF_COLUMN_CODES, columns->codes, run.codes);
    put_number_column(packer, PROF_COLUMN_TIME_LOW, columns->low, run.low);
    put_number_column(packer, PROF_COLUMN_END_LOW, columns->end_low, run.end_low);
    put_number_column(packer, PROF_COLUMN_TIME_HIGH, columns->high, run.high);
    *packer->at++ = PROF_COLUMN_LAST;

    prof_run_discard(run);
}
