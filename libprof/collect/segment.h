/* One segment of the journal: where its bytes are kept. For journal.c, under its lock. */
#pragma once

#include "collect/journal.h"

enum prof_store {
    PROF_STORE_CACHE,  /* a nameless file in the cache directory */
    PROF_STORE_OUTPUT, /* the output file */
    PROF_STORE_RING,   /* a slot of the flight recorder, in the mapping's file */
};

struct prof_segment {
    enum prof_store store;
    struct prof_file file; /* closed for the ring */
    const char *path;      /* of the output file */
    uint64_t first_byte;   /* where in the file its first packet is */
    uint32_t slot_bytes;
    struct prof_journal_place begin;
    int64_t begin_ns; /* every later record is here, or in a later segment */
};

/* Each call returns 0 or a negative errno. Offsets are the journal's. */

/* `segment` has all but its file. */
int prof_segment_open(struct prof_segment *segment, const char *cache_directory);
int prof_segment_read(struct prof_segment *segment, uint64_t offset, void *bytes, size_t size);

/* A failed write leaves nothing of itself behind. */
int prof_segment_write(struct prof_segment *segment, uint64_t offset, const void *bytes,
                       size_t size);

/* Frees its space. */
void prof_segment_drop(struct prof_segment *segment);
