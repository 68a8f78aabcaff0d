#include "collect/segment.h"

#include "os/directory.h"
#include "os/memory.h"
#include "record/mapping.h"
#include "recover/prune.h"

#include <errno.h>

/* Lent until the next call. */
static const char *path_of(const struct prof_segment *segment)
{
    static char path[PROF_PATH_SIZE];
    const struct prof_head_piece *head = prof_mapping_head();
    char name[PROF_MAPPING_NAME_SIZE];
    if (segment->store == PROF_STORE_OUTPUT)
        return head->output_path;
    prof_segment_name(name, prof_mapping_id(), segment->number);
    return prof_path_join(path, head->cache_directory, name) == 0 ? path : "";
}

static struct prof_file file_of(struct prof_segment *segment)
{
    if (segment->store == PROF_STORE_RING)
        return prof_mapping_file();
    prof_file_revive(&segment->file, path_of(segment));
    return segment->file;
}

static uint64_t place_of(const struct prof_segment *segment, uint64_t offset)
{
    return segment->first_byte + offset - segment->begin.offset;
}

/* A segment's time stands just before its packets, and says that it is in use. */
static int stamp(struct prof_segment *segment, int64_t time_ns)
{
    struct prof_file file = file_of(segment);
    return prof_file_write(&file, segment->first_byte - sizeof time_ns, &time_ns, sizeof time_ns);
}

/* A slot may still hold what it did the last time round, so its packets end at a header of zeros.
 */
static int end_at(const struct prof_file *file, uint64_t place)
{
    return prof_file_write(file, place, (uint8_t[PROF_HEADER_BYTES]){0}, PROF_HEADER_BYTES);
}

static int create_file(struct prof_segment *segment)
{
    int error = prof_file_open(&segment->file, path_of(segment), PROF_FILE_CREATE_PRIVATE);
    if (error)
        return error;
    prof_file_lock(&segment->file, path_of(segment));
    segment->first_byte = sizeof(struct prof_segment_piece);
    error = stamp(segment, segment->begin_ns);
    if (error)
        prof_segment_drop(segment);
    return error;
}

struct creation {
    struct prof_segment *segment;
    int error;
};

static bool create_in(const char *directory, void *data)
{
    struct creation *creation = data;
    prof_segments_prune();
    memcpy(prof_mapping_head()->cache_directory, directory, strlen(directory) + 1);
    creation->error = create_file(creation->segment);
    return true;
}

int prof_segment_open(struct prof_segment *segment)
{
    if (segment->store == PROF_STORE_CACHE) {
        /* They stay in one directory for as long as that can be used. */
        struct creation creation = {segment, -EACCES};
        if (*prof_mapping_head()->cache_directory)
            creation.error = create_file(segment);
        if (creation.error == -EACCES || creation.error == -ENOENT)
            prof_directory_try_places(PROF_DIRECTORY_CACHE, create_in, &creation);
        return creation.error;
    }
    struct prof_file file = file_of(segment);
    int error = end_at(&file, segment->first_byte);
    return error ? error : stamp(segment, segment->begin_ns);
}

int prof_segment_read(struct prof_segment *segment, uint64_t offset, void *bytes, size_t size)
{
    struct prof_file file = file_of(segment);
    return prof_file_read(&file, place_of(segment, offset), bytes, size);
}

/* In a slot, a torn packet would not end at the end of the file. So its header is written last. */
int prof_segment_write(struct prof_segment *segment, uint64_t offset, const void *bytes,
                       size_t size)
{
    struct prof_file file = file_of(segment);
    uint64_t place = place_of(segment, offset);
    size_t held_back = segment->store == PROF_STORE_RING ? PROF_HEADER_BYTES : 0;
    int error = prof_file_write(&file, place + held_back, (const char *)bytes + held_back,
                                size - held_back);
    if (!error && held_back)
        error = end_at(&file, place + size);
    if (!error && held_back)
        error = prof_file_write(&file, place, bytes, held_back);
    if (segment->store == PROF_STORE_OUTPUT)
        prof_mapping_head()->output_bytes = error ? UINT64_MAX : place + size;
    if (segment->store == PROF_STORE_CACHE && !error)
        prof_mapping_head()->cached_bytes += size;
    if (error && !held_back)
        prof_file_truncate(&file, place);
    return error;
}

int prof_segment_copy(const struct prof_segment *segment, uint64_t size,
                      const struct prof_file *from, const struct prof_file *to)
{
    const size_t step_bytes = 256 << 10;
    PROF_AUTO_FREE uint8_t *bytes = prof_memory_new(step_bytes);
    int error = bytes ? 0 : -ENOMEM;
    uint64_t end = segment->first_byte + size;
    for (uint64_t at = segment->first_byte - sizeof segment->begin_ns, n; !error && at < end;
         at += n) {
        n = end - at < step_bytes ? end - at : step_bytes;
        /* The program has closed a file that has no name now. A reader will count it as lost. */
        if (prof_file_read(from, at, bytes, n) != 0)
            return 0;
        error = prof_file_write(to, at, bytes, n);
    }
    return error;
}

void prof_segment_drop(struct prof_segment *segment)
{
    if (segment->store == PROF_STORE_CACHE) {
        uint64_t *cached_bytes = &prof_mapping_head()->cached_bytes;
        uint64_t size = prof_file_size(&segment->file);
        *cached_bytes -= size < *cached_bytes ? size : *cached_bytes;
        prof_file_remove(path_of(segment));
    }
    if (segment->store == PROF_STORE_RING && stamp(segment, 0) == 0) {
        struct prof_file file = file_of(segment);
        prof_file_erase(&file, segment->first_byte,
                        segment->slot_bytes - sizeof(struct prof_segment_piece));
    }
    prof_file_close(&segment->file);
}
