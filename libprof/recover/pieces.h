/* The pieces of a dead program's mapping that are in use. */
#pragma once

#include "format/chunk.h"
#include "os/file.h"

struct prof_found_piece {
    uint64_t offset;
    uint32_t size_bytes, kind;
    uint32_t track; /* of a chunk or a track */
    uint64_t order; /* a chunk's position, or a segment's time */

    /* For a track: the packet with its last run, if that has been met. */
    const struct prof_file *run_file;
    uint64_t run_offset;
};

/* Sorted by kind, track, order and offset. */
struct prof_pieces {
    struct prof_found_piece *all;
    size_t n, capacity;
};

/* Returns 0 or -ENOMEM. Either way, `all` is freed with prof_memory_free(). */
int prof_pieces_list(struct prof_pieces *pieces, const struct prof_file *mapping);

/* The first of that kind and track, or else the one that would follow it. */
struct prof_found_piece *prof_pieces_find(const struct prof_pieces *pieces,
                                          enum prof_piece_kind kind, uint32_t track);

static inline bool prof_pieces_have(const struct prof_pieces *pieces,
                                    const struct prof_found_piece *piece, enum prof_piece_kind kind)
{
    return piece < pieces->all + pieces->n && piece->kind == kind;
}

/* Reads a chunk into PROF_CHUNK_MAX_BYTES, as one that has no next. False if it makes no sense. */
bool prof_pieces_read_chunk(const struct prof_file *mapping, const struct prof_found_piece *piece,
                            struct prof_chunk *chunk);
