#include "recover/work.h"

#include "os/memory.h"

#include <errno.h>

struct prof_recovery *prof_recovery_new(struct prof_remains *remains, const struct prof_file *file,
                                        const struct prof_patience *patience)
{
    /* The chunk, the unpacker and the packer lie behind it. */
    size_t chunk_at = sizeof(struct prof_recovery), unpacker_at = chunk_at + PROF_CHUNK_MAX_BYTES,
           packer_at = (unpacker_at + prof_unpacker_size() + 7) & ~(size_t)7;
    char *memory = prof_memory_new(packer_at + prof_packer_size());
    struct prof_recovery *recovery = (struct prof_recovery *)memory;
    if (!recovery)
        return NULL;
    recovery->remains = remains;
    recovery->file = file;
    recovery->patience = patience;
    recovery->chunk = (struct prof_chunk *)(memory + chunk_at);
    recovery->unpacker = prof_unpacker_init(memory + unpacker_at);
    recovery->packer = (struct prof_packer *)(memory + packer_at);
    prof_packer_init(recovery->packer);
    if (prof_pieces_list(&recovery->pieces, &remains->file) == 0)
        return recovery;
    prof_recovery_free(recovery);
    return NULL;
}

int prof_recovery_free(struct prof_recovery *recovery)
{
    int error = recovery->error;
    for (size_t i = 0; i < PROF_MOST_SEGMENTS; i++)
        prof_file_close(&recovery->cached[i]);
    prof_memory_free(recovery->trimmer);
    prof_memory_free(recovery->pieces.all);
    prof_memory_free(recovery);
    return error;
}

static bool goes_on(struct prof_recovery *recovery)
{
    const struct prof_patience *patience = recovery->patience;
    if (!recovery->error && patience && !patience->goes_on(patience->data))
        recovery->error = -ECANCELED;
    return !recovery->error;
}

void prof_recovery_add(struct prof_recovery *recovery, const uint8_t *packet)
{
    struct prof_header header;
    if (!goes_on(recovery) ||
        (recovery->trimmer && !prof_trimmer_trim(recovery->trimmer, &packet, recovery->begin_ns)) ||
        !prof_header_read(packet, &header))
        return;
    size_t size = PROF_HEADER_BYTES + header.stored_bytes;
    if (recovery->file)
        recovery->error = prof_file_write(recovery->file, recovery->size, packet, size);
    recovery->size += size;
    recovery->blocks += header.blocks;
}

/* A file that cannot be read must not pass for one that ends there. */
static bool read_bytes(struct prof_recovery *recovery, const struct prof_file *file,
                       uint64_t offset, uint8_t *bytes, size_t size)
{
    if (goes_on(recovery))
        recovery->error = prof_file_read(file, offset, bytes, size);
    return !recovery->error;
}

bool prof_recovery_read(struct prof_recovery *recovery, const struct prof_file *file,
                        uint64_t offset, uint64_t end)
{
    struct prof_header *header = &recovery->header;
    if (file == recovery->packet_file && offset == recovery->packet_offset)
        return !recovery->error;
    recovery->packet_file = NULL;
    if (offset > end || end - offset < PROF_HEADER_BYTES ||
        !read_bytes(recovery, file, offset, recovery->packet, PROF_HEADER_BYTES) ||
        !prof_header_read(recovery->packet, header) ||
        header->stored_bytes > end - offset - PROF_HEADER_BYTES ||
        !read_bytes(recovery, file, offset + PROF_HEADER_BYTES,
                    recovery->packet + PROF_HEADER_BYTES, header->stored_bytes))
        return false;
    recovery->packet_file = file;
    recovery->packet_offset = offset;
    return true;
}

struct prof_bytes prof_recovery_unpack(struct prof_recovery *recovery)
{
    return prof_packet_unpack(recovery->unpacker, &recovery->header,
                              recovery->packet + PROF_HEADER_BYTES, recovery->payload);
}

uint64_t prof_recovery_search(struct prof_recovery *recovery, const struct prof_file *file,
                              uint64_t offset, uint64_t end)
{
    const size_t step_bytes = 4096;
    size_t size = offset < end && end - offset < step_bytes ? (size_t)(end - offset) : step_bytes;
    recovery->packet_file = NULL;
    if (offset >= end || size < PROF_HEADER_BYTES ||
        !read_bytes(recovery, file, offset, recovery->packet, size))
        return end;
    size_t at = 0;
    while (at < size - PROF_HEADER_BYTES &&
           !prof_header_read(recovery->packet + at, &recovery->header))
        at++;
    return offset + at;
}
