#include "format/run_reader.h"

bool prof_run_read(struct prof_cursor *payload, struct prof_run *run)
{
    for (int tag = 0; tag < PROF_COLUMNS; tag++)
        run->columns[tag] = (struct prof_cursor){payload->at, payload->at, false};
    for (uint64_t tag; (tag = prof_get_varint(payload)) != PROF_COLUMN_LAST;) {
        struct prof_cursor column = prof_get_slice(payload);
        if (tag < PROF_COLUMNS)
            run->columns[tag] = column;
    }

    struct prof_cursor *column = &run->columns[PROF_COLUMN_TRACK];
    struct prof_track *track = &run->track;
    track->id = (uint32_t)prof_get_at_most(column, UINT32_MAX);
    track->ended = prof_get_at_most(column, 1);
    track->os_id = prof_get_varint(column);
    track->now_ns = prof_get_time(column);
    track->frame_begin_ns = (int64_t)prof_get_at_most(column, (uint64_t)track->now_ns);
    track->frames = prof_get_at_most(column, INT64_MAX / 2);
    track->name = prof_get_text(column, PROF_SHORT_TEXT_SIZE - 1);
    return !payload->failed && !column->failed &&
           prof_cursor_left(&run->columns[PROF_COLUMN_TIME_LOW]) <= PROF_RUN_MAX_RECORDS;
}

static const char *get_name(struct prof_cursor *column)
{
    const char *name = prof_get_text(column, PROF_TEXT_MAX_BYTES);
    return *name ? name : NULL;
}

bool prof_run_decode_open(const struct prof_run *run, struct prof_run_contents *contents)
{
    struct prof_cursor column = run->columns[PROF_COLUMN_OPEN];
    uint64_t oldest_ns = (uint64_t)run->track.now_ns;
    contents->n_open = 0;
    while (prof_cursor_left(&column) && !column.failed) {
        if (contents->n_open == PROF_RUN_MAX_DEPTH)
            return false;
        struct prof_open_block *block = &contents->open[contents->n_open++];
        block->descriptor = (uint32_t)prof_get_at_most(&column, PROF_DESCRIPTOR_LIMIT - 1);
        /* A block is younger than its parent, and began after the parent's earlier children. */
        uint64_t age_ns = prof_get_at_most(&column, oldest_ns);
        block->begin_ns = run->track.now_ns - (int64_t)age_ns;
        block->children_ns = (int64_t)prof_get_at_most(&column, age_ns);
        block->name = get_name(&column);
        oldest_ns = age_ns - (uint64_t)block->children_ns;
    }
    return !column.failed;
}

bool prof_run_decode(const struct prof_run *run, struct prof_run_contents *contents)
{
    if (!prof_run_decode_open(run, contents))
        return false;

    struct prof_cursor codes = run->columns[PROF_COLUMN_CODES];
    struct prof_cursor low = run->columns[PROF_COLUMN_TIME_LOW];
    struct prof_cursor high = run->columns[PROF_COLUMN_TIME_HIGH];
    struct prof_cursor names = run->columns[PROF_COLUMN_NAMES];
    struct prof_open_block *open = contents->open;
    struct prof_block *out = contents->blocks;
    uint32_t depth = contents->n_open;
    int64_t now_ns = run->track.now_ns;
    int64_t frame_begin_ns = run->track.frame_begin_ns;
    int64_t frames = (int64_t)run->track.frames;

    while (low.at < low.end) {
        now_ns += (int64_t)(prof_get_at_most(&high, PROF_TIME_LIMIT_NS >> 8) << 8 | *low.at++);
        if (now_ns > PROF_TIME_LIMIT_NS)
            return false;

        uint64_t code = prof_get_varint(&codes);
        if (code == PROF_CODE_END) {
            if (depth == 0)
                return false;
            const struct prof_open_block *block = &open[--depth];
            int64_t duration_ns = now_ns - block->begin_ns;
            *out++ = (struct prof_block){
                .begin_ns = block->begin_ns,
                .end_ns = now_ns,
                .self_ns = duration_ns - block->children_ns,
                .name = block->name,
                .descriptor = block->descriptor,
                .depth = depth,
            };
            if (depth > 0)
                open[depth - 1].children_ns += duration_ns;
        } else if (code == PROF_CODE_FRAME || code == PROF_CODE_FIRST_FRAME) {
            if (code == PROF_CODE_FRAME)
                *out++ = (struct prof_block){
                    .begin_ns = frame_begin_ns,
                    .end_ns = now_ns,
                    .frame_number = ++frames,
                    .descriptor = PROF_DESCRIPTOR_FRAME,
                };
            frame_begin_ns = now_ns;
        } else {
            const char *name = NULL;
            if (code == PROF_CODE_NAMED) {
                name = get_name(&names);
                code = prof_get_varint(&codes);
            }
            uint64_t descriptor = code - PROF_CODE_BEGIN;
            if (descriptor >= PROF_DESCRIPTOR_LIMIT || depth == PROF_RUN_MAX_DEPTH)
                return false;
            open[depth++] = (struct prof_open_block){now_ns, 0, name, (uint32_t)descriptor};
        }
    }

    contents->end_ns = now_ns;
    contents->n_blocks = (uint32_t)(out - contents->blocks);
    contents->n_open = depth;
    return !codes.failed && !high.failed && !names.failed;
}
