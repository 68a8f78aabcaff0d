#include "format/run_reader.h"

static uint32_t get_descriptor(struct prof_cursor *column)
{
    return (uint32_t)prof_get_at_most(column, PROF_DESCRIPTOR_LIMIT - 1);
}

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
    track->kind = (enum prof_track_kind)prof_get_at_most(column, PROF_TRACK_SHARED);
    track->ended = prof_get_at_most(column, 1);
    track->os_id = prof_get_varint(column);
    track->now_ns = prof_get_time(column);
    track->frame_begin_ns = (int64_t)prof_get_at_most(column, (uint64_t)track->now_ns);
    track->frames = prof_get_at_most(column, INT64_MAX / 2);
    track->section = get_descriptor(column);
    track->section_begin_ns = (int64_t)prof_get_at_most(column, (uint64_t)track->now_ns);
    track->switches_lack =
        (enum prof_switches_lack)prof_get_at_most(column, PROF_SWITCHES_LACKS - 1);
    track->name = prof_get_text(column, PROF_SHORT_TEXT_SIZE - 1);
    bool is_merged = prof_cursor_left(column) > 0;
    track->process = is_merged ? (uint32_t)prof_get_at_most(column, PROF_PROCESS_LIMIT - 1) : 0;
    track->cutoff_ns = is_merged ? prof_get_time(column) : 0;
    struct prof_cursor *notes = &run->columns[PROF_COLUMN_NOTES];
    uint64_t flags = prof_get_varint(notes);
    track->has_stray_end = flags & PROF_NOTE_STRAY_END;
    track->open_until_ns = flags & PROF_NOTE_OPEN_UNTIL ? track->now_ns + prof_get_time(notes) : 0;
    track->running_ns = flags & PROF_NOTE_CPU_TOTALS ? prof_get_time(notes) : 0;
    track->runnable_ns = flags & PROF_NOTE_CPU_TOTALS ? prof_get_time(notes) : 0;
    return !payload->failed && !column->failed &&
           prof_cursor_left(&run->columns[PROF_COLUMN_TIME_LOW]) +
                   prof_cursor_left(&run->columns[PROF_COLUMN_END_LOW]) <=
               PROF_RUN_MAX_RECORDS;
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
        block->descriptor = get_descriptor(&column);
        /* A block is younger than its parent, and began after the parent's earlier children. */
        uint64_t age_ns = prof_get_at_most(&column, oldest_ns);
        block->begin_ns = run->track.now_ns - (int64_t)age_ns;
        block->children_ns = (int64_t)prof_get_at_most(&column, age_ns);
        block->section = get_descriptor(&column);
        block->name = get_name(&column);
        oldest_ns = age_ns - (uint64_t)block->children_ns;
    }
    return !column.failed;
}

static bool decode_point(struct prof_cursor *data, struct prof_run_contents *contents)
{
    if (prof_cursor_left(data) == 0)
        return false;
    struct prof_point point = prof_point_of_form(*data->at++, contents->track.now_ns);
    point.descriptor = get_descriptor(data);
    point.key = prof_get_varint(data);
    bool is_number = prof_type_is_number(point.type);
    bool fits_kind =
        point.kind == PROF_KIND_EVENT ? !is_number
        : point.kind == PROF_KIND_VALUE
            ? point.type != PROF_TYPE_NONE
            : point.kind == PROF_KIND_COUNTER && point.type == PROF_TYPE_INT64 && !point.is_array;
    if (point.type > PROF_TYPE_TEXT || !fits_kind || (point.is_array && !is_number) ||
        point.descriptor < PROF_DESCRIPTOR_FIRST_SITE)
        return false;

    if (point.type == PROF_TYPE_TEXT) {
        point.data = (const uint8_t *)prof_get_text(data, PROF_TEXT_MAX_BYTES);
        point.size_bytes = (uint32_t)strlen((const char *)point.data);
    } else {
        point.size_bytes = point.is_array ? (uint32_t)prof_get_at_most(data, PROF_ARRAY_MAX_BYTES)
                                          : prof_type_size(point.type);
        if (point.size_bytes > prof_cursor_left(data))
            return false;
        point.data = data->at;
        data->at += point.size_bytes;
    }

    struct prof_open_block around = {0};
    if (contents->n_open > 0)
        around = contents->open[contents->n_open - 1];
    contents->points[contents->n_points++] = (struct prof_placed_point){
        point, contents->n_open, around.descriptor, contents->track.section, around.begin_ns};
    return true;
}

static bool decode_interval(struct prof_cursor *data, struct prof_run_contents *contents)
{
    struct prof_block block = {.section = contents->track.section};
    block.lane = (uint8_t)prof_get_at_most(data, PROF_TIMED_LANES - 1);
    block.descriptor = get_descriptor(data);
    block.depth = (uint32_t)prof_get_at_most(data, PROF_SLOT_LIMIT - 1);
    block.core = (int64_t)prof_get_at_most(data, UINT32_MAX);
    uint64_t begin_ns = (uint64_t)contents->track.now_ns + (uint64_t)prof_get_signed(data);
    int64_t length = prof_get_time(data);
    block.name = get_name(data);
    bool fits_lane = block.lane == PROF_LANE_CPU ? block.descriptor >= PROF_DESCRIPTOR_RUNNING &&
                                                       block.descriptor <= PROF_DESCRIPTOR_WAITING
                                                 : block.descriptor >= PROF_DESCRIPTOR_FIRST_SITE;
    if (block.lane < PROF_LANE_GIVEN || !fits_lane ||
        begin_ns > (uint64_t)(PROF_TIME_LIMIT_NS - length))
        return false;

    block.is_open = length == 0;
    block.begin_ns = (int64_t)begin_ns;
    block.end_ns = block.begin_ns + length - !block.is_open;
    if (block.lane != PROF_LANE_CPU)
        block.self_ns = block.end_ns - block.begin_ns;
    contents->blocks[contents->n_blocks++] = block;
    return true;
}

static inline struct prof_issue get_issue(struct prof_cursor *data, int64_t begin_ns)
{
    uint32_t track = (uint32_t)prof_get_at_most(data, UINT32_MAX);
    return (struct prof_issue){(int64_t)prof_get_at_most(data, (uint64_t)begin_ns), track};
}

static void decode_frame(bool is_first, struct prof_run_contents *contents)
{
    struct prof_track *track = &contents->track;
    if (!is_first)
        contents->blocks[contents->n_blocks++] = (struct prof_block){
            .begin_ns = track->frame_begin_ns,
            .end_ns = track->now_ns,
            .frame_number = (int64_t)++track->frames,
            .descriptor = PROF_DESCRIPTOR_FRAME,
            .lane = PROF_LANE_FRAMES,
        };
    track->frame_begin_ns = track->now_ns;
}

static void decode_section(struct prof_cursor *data, struct prof_run_contents *contents)
{
    struct prof_track *track = &contents->track;
    if (track->section)
        contents->blocks[contents->n_blocks++] = (struct prof_block){
            .begin_ns = track->section_begin_ns,
            .end_ns = track->now_ns,
            .self_ns = track->now_ns - track->section_begin_ns,
            .descriptor = track->section,
            .lane = PROF_LANE_SECTIONS,
        };
    track->section = get_descriptor(data);
    track->section_begin_ns = track->now_ns;
}

/* Every record but a begin or an end. */
static bool decode_other(uint64_t code, struct prof_cursor *data,
                         struct prof_run_contents *contents)
{
    switch (code) {
    case PROF_CODE_FRAME:
    case PROF_CODE_FIRST_FRAME:
        decode_frame(code == PROF_CODE_FIRST_FRAME, contents);
        return true;
    case PROF_CODE_SECTION:
        decode_section(data, contents);
        return true;
    case PROF_CODE_POINT:
        return decode_point(data, contents);
    case PROF_CODE_INTERVAL:
        return decode_interval(data, contents);
    case PROF_CODE_NOTHING:
        return true;
    default:
        return false;
    }
}

static inline bool take_step(struct prof_cursor *low, struct prof_cursor *high, int64_t *now_ns)
{
    if (low->at == low->end)
        return false;
    *now_ns += (int64_t)(prof_get_at_most(high, PROF_TIME_LIMIT_NS >> 8) << 8 | *low->at++);
    return *now_ns <= PROF_TIME_LIMIT_NS;
}

/* Inline, so that decoding pays nothing for the observer that it does not have. */
static inline __attribute__((always_inline)) bool decode(const struct prof_run *run,
                                                         struct prof_run_contents *contents,
                                                         prof_record_func *observe, void *observer)
{
    if (!prof_run_decode_open(run, contents))
        return false;
    contents->track = run->track;
    contents->n_points = 0;

    struct prof_cursor codes = run->columns[PROF_COLUMN_CODES];
    struct prof_cursor low = run->columns[PROF_COLUMN_TIME_LOW];
    struct prof_cursor end_low = run->columns[PROF_COLUMN_END_LOW];
    struct prof_cursor high = run->columns[PROF_COLUMN_TIME_HIGH];
    struct prof_cursor data = run->columns[PROF_COLUMN_DATA];
    /* Blocks are most of the work, so what they need is kept out of `contents` meanwhile. */
    struct prof_open_block *open = contents->open;
    uint32_t n_blocks = 0, depth = contents->n_open;
    int64_t now_ns = run->track.now_ns;

    while (codes.at < codes.end) {
        uint64_t code = prof_get_varint(&codes);
        if (code == PROF_CODE_END ? !take_step(&end_low, &high, &now_ns)
                                  : !take_step(&low, &high, &now_ns))
            return false;
        if (code == PROF_CODE_END || code == PROF_CODE_ISSUED_END) {
            if (depth == 0)
                return false;
            const struct prof_open_block *block = &open[--depth];
            int64_t duration_ns = now_ns - block->begin_ns;
            /* Field by field, since a compound literal would first be cleared. */
            struct prof_block *ended = &contents->blocks[n_blocks++];
            ended->begin_ns = block->begin_ns;
            ended->end_ns = now_ns;
            ended->self_ns = duration_ns - block->children_ns;
            ended->name = block->name;
            ended->descriptor = block->descriptor;
            ended->section = block->section;
            ended->depth = depth;
            ended->lane = PROF_LANE_BLOCKS;
            ended->is_open = false;
            ended->is_issued = code != PROF_CODE_END;
            if (__builtin_expect(ended->is_issued, 0))
                contents->issues[n_blocks - 1] = get_issue(&data, block->begin_ns);
            if (depth > 0)
                open[depth - 1].children_ns += duration_ns;
        } else if (code >= PROF_CODE_BEGIN || code == PROF_CODE_NAMED) {
            const char *name = NULL;
            if (code == PROF_CODE_NAMED) {
                name = get_name(&data);
                code = prof_get_varint(&codes);
            }
            uint64_t descriptor = code - PROF_CODE_BEGIN;
            if (descriptor >= PROF_DESCRIPTOR_LIMIT || depth == PROF_RUN_MAX_DEPTH)
                return false;
            open[depth++] = (struct prof_open_block){now_ns, 0, name, (uint32_t)descriptor,
                                                     contents->track.section};
        } else {
            contents->track.now_ns = now_ns;
            contents->n_blocks = n_blocks;
            contents->n_open = depth;
            if (!decode_other(code, &data, contents))
                return false;
            n_blocks = contents->n_blocks;
        }
        if (observe) {
            contents->track.now_ns = now_ns;
            contents->n_blocks = n_blocks;
            contents->n_open = depth;
            observe(code < PROF_CODE_BEGIN ? (enum prof_code)code : PROF_CODE_BEGIN, contents,
                    observer);
        }
    }

    contents->track.now_ns = now_ns;
    contents->n_blocks = n_blocks;
    contents->n_open = depth;
    return !codes.failed && !high.failed && !data.failed && low.at == low.end &&
           end_low.at == end_low.end;
}

bool prof_run_decode(const struct prof_run *run, struct prof_run_contents *contents)
{
    return decode(run, contents, NULL, NULL);
}

bool prof_run_replay(const struct prof_run *run, struct prof_run_contents *contents,
                     prof_record_func *observe, void *observer)
{
    return decode(run, contents, observe, observer);
}

bool prof_run_read_resume(const struct prof_run *run, struct prof_resume *resume)
{
    struct prof_cursor column = run->columns[PROF_COLUMN_RESUME];
    resume->position = prof_get_varint(&column);
    resume->bytes = column.at;
    resume->n_bytes = (uint32_t)prof_cursor_left(&column);
    return !column.failed && resume->n_bytes <= PROF_ARRAY_MAX_BYTES;
}
