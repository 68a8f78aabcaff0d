/* The envelope: a capture is a preamble, then packets. docs/format.md has the bytes. */
#pragma once

#include "format/bytes.h"

#include <zstd.h>

enum {
    PROF_FORMAT_VERSION = 2,
    PROF_PREAMBLE_BYTES = 16,
    PROF_HEADER_BYTES = 24,
    PROF_PAYLOAD_MAX_BYTES = 1 << 20,
    /* A whole packet as stored, with a payload that would not compress. */
    PROF_PACKET_MAX_BYTES = PROF_PAYLOAD_MAX_BYTES + (64 << 10),
    /* A writer seals a packet once it holds this much. What it adds last then always fits. */
    PROF_PAYLOAD_FULL_BYTES = 256 << 10,
};

enum prof_packet_kind {
    PROF_PACKET_INFO = 1,
    PROF_PACKET_DESCRIPTORS,
    PROF_PACKET_RECORDS,
    PROF_PACKET_MARK,
    PROF_PACKET_LOSS,
    PROF_PACKET_FAILURE,
    PROF_PACKET_END,
    PROF_PACKET_PROCESS,
    PROF_PACKET_BOOKMARKS,
    PROF_PACKET_ANSWER, /* to a request; never part of a capture */
    PROF_PACKET_PLACE,
    PROF_PACKET_SYMBOLS,
    PROF_PACKET_KINDS,
};

/* Each version has all of the one before, so one reader reads them all. */
static inline bool prof_reads_version(uint32_t version)
{
    return version >= 1 && version <= PROF_FORMAT_VERSION;
}

struct prof_preamble {
    uint32_t version;
    uint32_t writer; /* tells the process that streams into this file from any other; else 0 */
};

enum prof_preamble_status {
    PROF_PREAMBLE_WHOLE,
    PROF_PREAMBLE_CUT, /* right as far as it goes */
    PROF_PREAMBLE_FOREIGN,
};

uint8_t *prof_preamble_write(uint8_t *at, uint32_t writer);
enum prof_preamble_status prof_preamble_read(const uint8_t *bytes, size_t size,
                                             struct prof_preamble *preamble);

struct prof_header {
    uint32_t kind;
    uint32_t stored_bytes; /* what follows the header */
    uint32_t payload_bytes;
    uint32_t blocks; /* that end in this packet, so that its loss can be counted */
};

/* Reads PROF_HEADER_BYTES. False if they are not a sound header. */
bool prof_header_read(const uint8_t *bytes, struct prof_header *header);

/* Checks and decompresses what follows a header into `payload`, which has room for
 * PROF_PAYLOAD_MAX_BYTES. The result has failed if the packet is damaged. */
struct prof_bytes prof_packet_unpack(ZSTD_DCtx *context, const struct prof_header *header,
                                     const uint8_t *stored, uint8_t *payload);

/* A context for that which lives in prof_unpacker_size() bytes of the caller's. */
size_t prof_unpacker_size(void);
ZSTD_DCtx *prof_unpacker_init(void *memory);

/* Builds packets, one at a time, and never allocates. Append to the payload through `at`. */
struct prof_packer {
    uint8_t *at;
    ZSTD_CCtx *context;
    uint32_t n_parts;
    struct prof_packer_part {
        uint32_t begin, end, tag;
    } parts[256];
    /* By tag: whether a search for repeats paid when it was last tried, and how long ago that was.
     */
    struct prof_packer_habit {
        bool searches;
        uint8_t n_since_trial;
    } habits[16];
    uint8_t payload[PROF_PAYLOAD_MAX_BYTES];
    uint8_t packet[PROF_PACKET_MAX_BYTES];
};

/* A packer lives in prof_packer_size() bytes of the caller's, of which it touches what it uses. */
size_t prof_packer_size(void);
void prof_packer_init(struct prof_packer *packer);

static inline size_t prof_packer_used(const struct prof_packer *packer)
{
    return (size_t)(packer->at - packer->payload);
}

/* Forgets the payload so far. */
static inline void prof_packer_clear(struct prof_packer *packer)
{
    packer->at = packer->payload;
    packer->n_parts = 0;
}

/* Appends a tag and a slice. A long one is taken to be a column of like numbers, and is compressed
 * apart. */
void prof_packer_put_column(struct prof_packer *packer, uint32_t tag, const uint8_t *bytes,
                            size_t size);

/* Turns the payload into a packet in `packer->packet`, returns its size, and starts the next. */
size_t prof_packer_seal(struct prof_packer *packer, enum prof_packet_kind kind, uint32_t blocks);

/* How many of the bytes are whole packets, one after another. Adds their blocks to `*blocks`. */
size_t prof_packets_measure(const uint8_t *bytes, size_t size, uint64_t *blocks);
