/* One recovery at work. For the files in this folder. */
#pragma once

#include "format/chunk_reader.h"
#include "format/run_reader.h"
#include "format/trimmer.h"
#include "recover/pieces.h"
#include "recover/recovery.h"

/* A stretch of a file that has packets, end to end. */
struct prof_stretch {
    const struct prof_file *file;
    uint64_t from, to;
    int64_t segment_ns;
};

struct prof_recovery {
    struct prof_remains *remains;
    const struct prof_patience *patience;
    struct prof_pieces pieces;
    int error; /* the first, after which nothing is written */

    /* What is written. With no file, it is only counted. */
    const struct prof_file *file;
    uint64_t size, blocks;
    int64_t begin_ns;             /* of the capture */
    struct prof_trimmer *trimmer; /* NULL if nothing can be from before that */
    bool is_paused;

    /* The journal, oldest first. The output file is its only segment, if there is one. */
    struct prof_stretch segments[2 * PROF_MOST_SEGMENTS];
    size_t n_segments;
    struct prof_file cached[PROF_MOST_SEGMENTS];

    /* The last packet that was read. */
    const struct prof_file *packet_file;
    uint64_t packet_offset;
    struct prof_header header;
    uint8_t packet[PROF_PACKET_MAX_BYTES], payload[PROF_PAYLOAD_MAX_BYTES];
    ZSTD_DCtx *unpacker;

    struct prof_run_contents contents;
    struct prof_run_columns columns;
    struct prof_chunk_reader reader;
    struct prof_chunk *chunk;
    struct prof_packer *packer;
};

/* NULL if there is no memory. The second returns the first error. */
struct prof_recovery *prof_recovery_new(struct prof_remains *remains, const struct prof_file *file,
                                        const struct prof_patience *patience);
int prof_recovery_free(struct prof_recovery *recovery);

/* Adds a whole packet, less what was over before the beginning. */
void prof_recovery_add(struct prof_recovery *recovery, const uint8_t *packet);

/* Reads the packet at that offset. False if there is no whole one before `end`. */
bool prof_recovery_read(struct prof_recovery *recovery, const struct prof_file *file,
                        uint64_t offset, uint64_t end);
struct prof_bytes prof_recovery_unpack(struct prof_recovery *recovery);

/* The offset of the next sound header, or one from which to search on. */
uint64_t prof_recovery_search(struct prof_recovery *recovery, const struct prof_file *file,
                              uint64_t offset, uint64_t end);

/* In tail.c: notes the runs of the packet that was read, and at last adds all that follows them. */
void prof_recovery_note_runs(struct prof_recovery *recovery);
void prof_recovery_add_tail(struct prof_recovery *recovery);
