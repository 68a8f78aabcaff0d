/* A run: a stretch of one track's records, with all that is needed to decode it alone.
 * A PROF_PACKET_RECORDS payload is any number of runs. */
#pragma once

#include "format/notes.h"
#include "format/text.h"

enum {
    PROF_DEPTH_LIMIT = 1024,
    /* A stall can open inside the deepest block. */
    PROF_RUN_MAX_DEPTH = PROF_DEPTH_LIMIT + 1,
    PROF_RUN_MAX_RECORDS = 32768,
};

enum prof_column {
    PROF_COLUMN_LAST, /* no length and no bytes: the run is over */
    PROF_COLUMN_TRACK,
    PROF_COLUMN_OPEN,
    PROF_COLUMN_NAMES,
    PROF_COLUMN_CODES,
    PROF_COLUMN_TIME_LOW,
    PROF_COLUMN_TIME_HIGH,
    PROF_COLUMNS,
};

enum prof_code {
    PROF_CODE_END,
    PROF_CODE_FRAME,       /* ends a frame and begins the next */
    PROF_CODE_FIRST_FRAME, /* begins a frame that follows none */
    PROF_CODE_NAMED,       /* a prefix: the begin behind it takes the next name */
    PROF_CODE_BEGIN = 16,  /* plus the descriptor's id */
};

/* Who a track is, and where it stands between two records. */
struct prof_track {
    uint32_t id;
    bool ended; /* the thread exits after this run */
    uint64_t os_id;
    const char *name;
    int64_t now_ns;
    int64_t frame_begin_ns;
    uint64_t frames; /* finished so far */
};

struct prof_open_block {
    int64_t begin_ns;
    int64_t children_ns;
    const char *name; /* made at run time, or NULL */
    uint32_t descriptor;
};
