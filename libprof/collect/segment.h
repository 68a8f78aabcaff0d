/* One segment of the journal: where its bytes are kept. For journal.c, under its lock. */
#pragma once

#include "format/notes.h"
#include "os/file.h"

/* A place between two packets. */
struct prof_journal_place {
    uint64_t offset;
    uint64_t blocks; /* in all the packets before it */
};

enum prof_store {
    PROF_STORE_CACHE,  /* a file in the cache directory */
    PROF_STORE_OUTPUT, /* the output file */
    PROF_STORE_RING,   /* a slot of the flight recorder, in the mapping's file */
};

struct prof_segment {
    enum prof_store store;
    struct prof_file file; /* closed for the ring */
    unsigned number;       /* of the file in the cache directory */
    uint64_t first_byte;   /* where in the file its first packet is */
    uint32_t slot_bytes;
    struct prof_journal_place begin;
    int64_t begin_ns;    /* every later record is here, or in a later segment */
    int64_t earliest_ns; /* as prof_run_earliest_ns() has it, of all its runs */
};

/* Each call returns 0 or a negative errno. Offsets are the journal's. */

/* `segment` has all but its file. */
int prof_segment_open(struct prof_segment *segment);
int prof_segment_read(struct prof_segment *segment, uint64_t offset, void *bytes, size_t size);

/* A failed write leaves nothing of itself behind. */
int prof_segment_write(struct prof_segment *segment, uint64_t offset, const void *bytes,
                       size_t size);

/* For a slot that holds `size` bytes of packets, as the mapping moves. */
int prof_segment_copy(const struct prof_segment *segment, uint64_t size,
                      const struct prof_file *from, const struct prof_file *to);

/* Frees its space. */
void prof_segment_drop(struct prof_segment *segment);
