#include "collect/journal.h"

#include "collect/state.h"
#include "os/directory.h"
#include "os/memory.h"
#include "os/process.h"
#include "os/thread.h"
#include "record/descriptors.h"
#include "record/losses.h"

#include <errno.h>

enum {
    MOST_SEGMENTS = 40,
    SMALL_SEGMENT_BYTES = 16 << 20,
    SEGMENTS_IN_CAP = 16,
};

struct segment {
    struct prof_file file;
    struct prof_journal_place begin;
    uint64_t head_bytes; /* what the file has before its first packet from the journal */
    bool is_output;
};

static struct {
    struct prof_mutex lock;
    struct prof_packer *packer;
    char directory[PROF_PATH_SIZE];

    struct segment segments[MOST_SEGMENTS]; /* oldest first; each ends where the next begins */
    uint32_t n_segments;
    bool is_writable; /* the last segment takes more */
    struct prof_journal_place end;
    uint32_t next_descriptor;
    int error;
    bool is_broken; /* from a failed write until the next prof_journal_prepare() */

    struct prof_journal_cursor *cursors;
} journal;

int prof_journal_open(void)
{
    journal.packer = prof_memory_new(prof_packer_size());
    if (!journal.packer)
        return -ENOMEM;
    prof_packer_init(journal.packer);
    journal.next_descriptor = PROF_DESCRIPTOR_FIRST_SITE;
    return 0;
}

static struct segment *last_segment(void)
{
    return &journal.segments[journal.n_segments - 1];
}

static bool has_output(void)
{
    return journal.is_writable && last_segment()->is_output;
}

static struct prof_journal_place segment_begin(uint32_t index)
{
    return index < journal.n_segments ? journal.segments[index].begin : journal.end;
}

static uint64_t file_offset(const struct segment *segment, uint64_t offset)
{
    return segment->head_bytes + offset - segment->begin.offset;
}

static void drop_oldest_segment(void)
{
    prof_file_close(&journal.segments[0].file);
    memmove(journal.segments, journal.segments + 1,
            --journal.n_segments * sizeof journal.segments[0]);
    journal.is_writable &= journal.n_segments > 0;
}

static bool is_oldest_segment_wanted(void)
{
    if (journal.n_segments == 1 && journal.is_writable)
        return journal.cursors || has_output();
    uint64_t kept_bytes = journal.end.offset - segment_begin(0).offset;
    for (struct prof_journal_cursor *cursor = journal.cursors; cursor; cursor = cursor->next)
        if (cursor->place.offset < segment_begin(1).offset && kept_bytes <= cursor->most_lag_bytes)
            return true;
    return false;
}

static void trim(void)
{
    while (journal.n_segments > 0 && !is_oldest_segment_wanted())
        drop_oldest_segment();
}

/* Segments grow with the ring, so that a short one frees its space soon and a long one needs few
 * file descriptors. */
static bool is_last_segment_full(void)
{
    uint64_t cap_bytes = 0;
    for (struct prof_journal_cursor *cursor = journal.cursors; cursor; cursor = cursor->next)
        if (cursor->most_lag_bytes > cap_bytes)
            cap_bytes = cursor->most_lag_bytes;
    uint64_t size = journal.end.offset - last_segment()->begin.offset;
    uint64_t before = last_segment()->begin.offset - segment_begin(0).offset;
    return !last_segment()->is_output &&
           (size >= cap_bytes / SEGMENTS_IN_CAP || (size >= SMALL_SEGMENT_BYTES && size >= before));
}

static int prepare(void)
{
    if (journal.is_writable && !is_last_segment_full())
        return 0;
    struct segment segment = {.begin = journal.end};
    int error = prof_file_open_nameless(&segment.file, journal.directory);
    if (error)
        return error;
    if (journal.n_segments == MOST_SEGMENTS)
        drop_oldest_segment();
    journal.segments[journal.n_segments++] = segment;
    journal.is_writable = true;
    return 0;
}

int prof_journal_prepare(void)
{
    prof_mutex_lock(&journal.lock);
    bool is_ready = has_output();
    prof_mutex_unlock(&journal.lock);
    if (is_ready)
        return 0;

    /* The search reads the environment, which the collector must not do behind the program. */
    char directory[PROF_PATH_SIZE];
    int error = prof_directory_find(PROF_DIRECTORY_CACHE, directory);
    if (error)
        return error;
    prof_mutex_lock(&journal.lock);
    memcpy(journal.directory, directory, sizeof directory);
    error = prepare();
    journal.is_broken &= error != 0;
    prof_mutex_unlock(&journal.lock);
    return error;
}

static int write_packet(const uint8_t *packet, size_t size)
{
    int error = prepare();
    if (error)
        return error;
    struct segment *segment = last_segment();
    uint64_t offset = file_offset(segment, journal.end.offset);
    error = prof_file_write(&segment->file, offset, packet, size);
    if (error) {
        prof_file_truncate(&segment->file, offset);
        journal.is_writable = false;
    }
    return error;
}

static bool append(const uint8_t *packet, size_t size)
{
    if (!journal.cursors && !has_output())
        return true;
    struct prof_header header;
    prof_header_read(packet, &header);
    if (!journal.is_broken) {
        int error = write_packet(packet, size);
        journal.is_broken = error != 0;
        journal.error = error ? error : journal.error;
    }
    /* Blocks that were not written are still counted, so that cursors find them missing. */
    journal.end.blocks += header.blocks;
    journal.end.offset += journal.is_broken ? 0 : size;
    trim();
    return !journal.is_broken;
}

static void append_descriptors(void)
{
    uint32_t next = journal.next_descriptor;
    for (size_t size; (size = prof_descriptors_pack(journal.packer, &next, true)) > 0;) {
        if (!append(journal.packer->packet, size))
            break;
        journal.next_descriptor = next;
    }
}

void prof_journal_add_descriptors(void)
{
    prof_mutex_lock(&journal.lock);
    append_descriptors();
    prof_mutex_unlock(&journal.lock);
}

void prof_journal_add_records(const uint8_t *packet, size_t size)
{
    prof_mutex_lock(&journal.lock);
    append_descriptors();
    append(packet, size);
    prof_mutex_unlock(&journal.lock);
}

void prof_journal_add_mark(struct prof_mark mark)
{
    prof_mutex_lock(&journal.lock);
    append(journal.packer->packet, prof_mark_pack(journal.packer, mark));
    prof_mutex_unlock(&journal.lock);
}

void prof_journal_add_loss(struct prof_loss loss)
{
    prof_mutex_lock(&journal.lock);
    if (!append(journal.packer->packet, prof_loss_pack(journal.packer, loss)))
        prof_loss_count(loss.cause, loss.count);
    prof_mutex_unlock(&journal.lock);
}

int prof_journal_set_output(struct prof_file file, int64_t begin_ns)
{
    uint8_t preamble[PROF_PREAMBLE_BYTES];
    prof_preamble_write(preamble, prof_process_tag());

    prof_mutex_lock(&journal.lock);
    size_t size = prof_state_pack_info(journal.packer, begin_ns);
    int error = prof_file_write(&file, 0, preamble, sizeof preamble);
    if (!error)
        error = prof_file_write(&file, sizeof preamble, journal.packer->packet, size);
    if (error) {
        prof_file_close(&file);
    } else {
        journal.segments[journal.n_segments++] =
            (struct segment){file, journal.end, sizeof preamble + size, true};
        journal.is_writable = true;
        journal.next_descriptor = PROF_DESCRIPTOR_FIRST_SITE;
    }
    prof_mutex_unlock(&journal.lock);
    return error;
}

void prof_journal_close(void)
{
    prof_mutex_lock(&journal.lock);
    /* The closing packet is the file's alone: no cursor must meet it. */
    if (has_output()) {
        size_t size = prof_packer_seal(journal.packer, PROF_PACKET_END, 0);
        journal.error = write_packet(journal.packer->packet, size);
    }
    journal.is_writable = false;
    journal.is_broken = true;
    prof_mutex_unlock(&journal.lock);
}

int prof_journal_take_error(void)
{
    prof_mutex_lock(&journal.lock);
    int error = journal.error;
    journal.error = 0;
    prof_mutex_unlock(&journal.lock);
    return error;
}

struct prof_journal_place prof_journal_end(void)
{
    prof_mutex_lock(&journal.lock);
    struct prof_journal_place end = journal.end;
    prof_mutex_unlock(&journal.lock);
    return end;
}

void prof_journal_attach(struct prof_journal_cursor *cursor, const struct prof_journal_cursor *like,
                         uint64_t most_lag_bytes)
{
    prof_mutex_lock(&journal.lock);
    *cursor = (struct prof_journal_cursor){like ? like->place : journal.end, most_lag_bytes,
                                           journal.cursors};
    journal.cursors = cursor;
    prof_mutex_unlock(&journal.lock);
}

void prof_journal_detach(struct prof_journal_cursor *cursor)
{
    prof_mutex_lock(&journal.lock);
    struct prof_journal_cursor **link = &journal.cursors;
    while (*link && *link != cursor)
        link = &(*link)->next;
    if (*link)
        *link = cursor->next;
    trim();
    prof_mutex_unlock(&journal.lock);
}

bool prof_journal_skip_gap(struct prof_journal_cursor *cursor, struct prof_journal_place until,
                           uint64_t *blocks)
{
    prof_mutex_lock(&journal.lock);
    struct prof_journal_place next = segment_begin(0);
    for (uint32_t i = 1; i <= journal.n_segments; i++)
        if (segment_begin(i).offset == cursor->place.offset)
            next = segment_begin(i);
    if (next.offset >= until.offset)
        next = until;
    bool has_gap = next.offset > cursor->place.offset ||
                   (next.offset == cursor->place.offset && next.blocks > cursor->place.blocks);
    if (has_gap) {
        *blocks = next.blocks - cursor->place.blocks;
        cursor->place = next;
    }
    prof_mutex_unlock(&journal.lock);
    return has_gap;
}

static long read_packets(struct prof_journal_place *place, uint64_t until, uint8_t *bytes)
{
    if (place->offset >= until || place->offset < segment_begin(0).offset)
        return 0;
    uint32_t index = 0;
    while (segment_begin(index + 1).offset <= place->offset)
        index++;
    if (segment_begin(index + 1).offset < until)
        until = segment_begin(index + 1).offset;
    size_t size = until - place->offset < PROF_PACKET_MAX_BYTES ? (size_t)(until - place->offset)
                                                                : PROF_PACKET_MAX_BYTES;
    const struct segment *segment = &journal.segments[index];
    int error = prof_file_read(&segment->file, file_offset(segment, place->offset), bytes, size);
    /* The program has closed our file. What was in it is a gap, and the rest can still be read. */
    for (uint32_t i = 0; error == -EBADF && i <= index; i++)
        drop_oldest_segment();
    if (error)
        return error == -EBADF ? 0 : error;

    size_t whole = 0;
    struct prof_header header;
    while (size - whole >= PROF_HEADER_BYTES && prof_header_read(bytes + whole, &header) &&
           header.stored_bytes <= size - whole - PROF_HEADER_BYTES) {
        whole += PROF_HEADER_BYTES + header.stored_bytes;
        place->blocks += header.blocks;
    }
    place->offset += whole;
    return whole > 0 ? (long)whole : -EIO;
}

long prof_journal_read(struct prof_journal_cursor *cursor, struct prof_journal_place until,
                       uint8_t *bytes)
{
    prof_mutex_lock(&journal.lock);
    long size = read_packets(&cursor->place, until.offset, bytes);
    prof_mutex_unlock(&journal.lock);
    return size;
}

void prof_journal_lock(void)
{
    prof_mutex_lock(&journal.lock);
}

void prof_journal_unlock(void)
{
    prof_mutex_unlock(&journal.lock);
}

void prof_journal_forget(void)
{
    while (journal.n_segments > 0)
        drop_oldest_segment();
    prof_memory_free(journal.packer);
    memset(&journal, 0, sizeof journal);
}
