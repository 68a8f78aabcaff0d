/* An extent: pieces of one kind and size that were added to the mapping together. For mapping.c. */
#pragma once

#include "format/mapping.h"
#include "os/file.h"

struct prof_extent {
    struct prof_piece piece;
    uint64_t size_bytes;
    bool is_mapped; /* else it is written through the file */
    uint64_t offset;
    uint8_t *memory;
};

/* Gives it its place in a file. Returns 0 or a negative errno. */
int prof_extent_store(const struct prof_extent *extent, const struct prof_file *file);

/* Gives it memory, if it is to have any: that place, or with no file, plain memory. */
bool prof_extent_map(struct prof_extent *extent, const struct prof_file *file);

/* Has its addresses lead to its place in that file, as prof_mapping_move() says. */
bool prof_extent_move(const struct prof_extent *extent, const struct prof_file *file);
