#include "collect/journal.h"

#include "collect/output.h"
#include "collect/segment.h"
#include "os/clock.h"
#include "os/directory.h"
#include "os/memory.h"
#include "os/thread.h"
#include "record/descriptors.h"
#include "record/losses.h"
#include "record/mapping.h"

#include <errno.h>

enum {
    MOST_SEGMENTS = 40,
    SMALL_SEGMENT_BYTES = 16 << 20,
    SEGMENTS_IN_CAP = 16,
    /* A window's worth, and one at each end that is partly outside it. */
    RING_SLOTS = SEGMENTS_IN_CAP + 2,
};

static struct {
    struct prof_mutex lock;
    struct prof_packer *packer;
    char directory[PROF_PATH_SIZE];

    struct prof_segment segments[MOST_SEGMENTS]; /* oldest first; each ends where the next begins */
    uint32_t n_segments;
    bool is_writable; /* the last segment takes more */
    struct prof_journal_place end;
    uint32_t next_descriptor;
    int error;
    bool is_broken; /* from a failed write until the next prof_journal_prepare() */

    struct prof_journal_cursor *cursors;

    struct {
        uint64_t bytes; /* 0 if there is no flight recorder */
        int64_t window_ns;
        uint64_t first_slot;
        uint32_t slot_bytes, n_begun;
    } ring;

    /* The last repeat of the state. Its size is known at the next tick. */
    struct {
        uint32_t n_begun;
        int64_t time_ns;
        uint64_t offset, size;
        bool is_under_way;
    } repeat;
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

static struct prof_segment *last_segment(void)
{
    return &journal.segments[journal.n_segments - 1];
}

static bool has_output(void)
{
    return journal.is_writable && last_segment()->store == PROF_STORE_OUTPUT;
}

static struct prof_journal_place segment_begin(uint32_t index)
{
    return index < journal.n_segments ? journal.segments[index].begin : journal.end;
}

static void drop_oldest_segment(void)
{
    prof_segment_drop(&journal.segments[0]);
    memmove(journal.segments, journal.segments + 1,
            --journal.n_segments * sizeof journal.segments[0]);
    journal.is_writable &= journal.n_segments > 0;
}

static bool has_reader(void)
{
    return journal.cursors || has_output() || journal.ring.bytes;
}

static bool is_oldest_segment_wanted(void)
{
    if (journal.n_segments == 1 && journal.is_writable)
        return has_reader();
    uint64_t kept_bytes = journal.end.offset - segment_begin(0).offset;
    if (journal.ring.bytes && kept_bytes > journal.ring.bytes)
        return false;
    if (journal.ring.bytes &&
        (!journal.ring.window_ns || journal.n_segments == 1 ||
         prof_monotonic_ns() - journal.segments[1].begin_ns < journal.ring.window_ns))
        return true;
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
    uint64_t size = journal.end.offset - last_segment()->begin.offset;
    if (journal.ring.bytes)
        return last_segment()->store != PROF_STORE_RING ||
               size >= journal.ring.bytes / SEGMENTS_IN_CAP ||
               (journal.ring.window_ns && prof_monotonic_ns() - last_segment()->begin_ns >
                                              journal.ring.window_ns / SEGMENTS_IN_CAP);
    uint64_t cap_bytes = 0;
    for (struct prof_journal_cursor *cursor = journal.cursors; cursor; cursor = cursor->next)
        if (cursor->most_lag_bytes > cap_bytes)
            cap_bytes = cursor->most_lag_bytes;
    uint64_t before = last_segment()->begin.offset - segment_begin(0).offset;
    return !has_output() &&
           (size >= cap_bytes / SEGMENTS_IN_CAP || (size >= SMALL_SEGMENT_BYTES && size >= before));
}

static int prepare(void)
{
    if (journal.is_writable && !is_last_segment_full())
        return 0;
    struct prof_segment segment = {.begin = journal.end, .begin_ns = prof_monotonic_ns()};
    while (journal.n_segments >= (journal.ring.bytes ? RING_SLOTS : MOST_SEGMENTS))
        drop_oldest_segment();
    if (journal.ring.bytes) {
        segment.store = PROF_STORE_RING;
        segment.slot_bytes = journal.ring.slot_bytes;
        segment.first_byte = journal.ring.first_slot + sizeof(struct prof_segment_piece) +
                             (uint64_t)(journal.ring.n_begun % RING_SLOTS) * segment.slot_bytes;
    }
    int error = prof_segment_open(&segment, journal.directory);
    if (error)
        return error;
    journal.ring.n_begun += segment.store == PROF_STORE_RING;
    journal.segments[journal.n_segments++] = segment;
    journal.is_writable = true;
    return 0;
}

int prof_journal_prepare(void)
{
    prof_mutex_lock(&journal.lock);
    bool needs_cache = !has_output() && !journal.ring.bytes;
    prof_mutex_unlock(&journal.lock);

    /* The search reads the environment, which the collector must not do behind the program. */
    char directory[PROF_PATH_SIZE] = "";
    int error = needs_cache ? prof_directory_find(PROF_DIRECTORY_CACHE, directory) : 0;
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
    /* Where memory has run short, a flight recorder keeps less. */
    while ((error = prof_segment_write(last_segment(), journal.end.offset, packet, size)) ==
               -ENOSPC &&
           journal.ring.bytes && journal.n_segments > 1)
        drop_oldest_segment();
    journal.is_writable = !error;
    return error;
}

static bool append(const uint8_t *packet, size_t size)
{
    if (!has_reader())
        return true;
    struct prof_header header;
    prof_header_read(packet, &header);
    if (!journal.is_broken) {
        int error = write_packet(packet, size);
        /* The program has closed a file that had no name. The next segment gets a new one. */
        if (error == -EBADF && last_segment()->store == PROF_STORE_CACHE)
            error = write_packet(packet, size);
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

int prof_journal_set_output(struct prof_file file, const char *path, int64_t begin_ns)
{
    prof_mutex_lock(&journal.lock);
    uint64_t size;
    int error = prof_output_start(&file, journal.packer, begin_ns, &size);
    if (error) {
        prof_file_close(&file);
    } else {
        journal.segments[journal.n_segments++] =
            (struct prof_segment){PROF_STORE_OUTPUT, file, path, size, 0, journal.end, begin_ns};
        journal.is_writable = true;
        journal.next_descriptor = PROF_DESCRIPTOR_FIRST_SITE;
    }
    prof_mutex_unlock(&journal.lock);
    return error;
}

int prof_journal_set_ring(uint64_t bytes, int64_t window_ns)
{
    /* A slot is sparse, so the room for one more packet costs nothing until it is used. */
    uint64_t steps =
        (bytes / SEGMENTS_IN_CAP + PROF_PACKET_MAX_BYTES) / PROF_MAPPING_STEP_BYTES + 2;
    uint32_t slot_bytes = (uint32_t)steps * PROF_MAPPING_STEP_BYTES;
    uint64_t first_slot;
    int error = prof_mapping_add_unmapped(PROF_PIECE_SEGMENT, RING_SLOTS, slot_bytes, &first_slot);
    if (error)
        return error;
    prof_mutex_lock(&journal.lock);
    journal.ring.bytes = bytes;
    journal.ring.window_ns = window_ns;
    journal.ring.first_slot = first_slot;
    journal.ring.slot_bytes = slot_bytes;
    prof_mutex_unlock(&journal.lock);
    return prof_journal_prepare();
}

/* A large state fills a segment by itself, and must not be the cause of its own next repeat. */
static bool is_repeat_due(int64_t now_ns)
{
    return journal.repeat.n_begun != journal.ring.n_begun &&
           (journal.end.offset - journal.repeat.offset >= 2 * journal.repeat.size ||
            (journal.ring.window_ns &&
             now_ns - journal.repeat.time_ns > journal.ring.window_ns / SEGMENTS_IN_CAP));
}

bool prof_journal_tick(void)
{
    prof_mutex_lock(&journal.lock);
    if (journal.ring.bytes && !journal.is_broken && prepare() == 0)
        trim();
    if (journal.repeat.is_under_way)
        journal.repeat.size = journal.end.offset - journal.repeat.offset;
    int64_t now_ns = prof_monotonic_ns();
    bool is_due = journal.repeat.is_under_way = is_repeat_due(now_ns);
    if (is_due) {
        journal.repeat.n_begun = journal.ring.n_begun;
        journal.repeat.time_ns = now_ns;
        journal.repeat.offset = journal.end.offset;
    }
    prof_mutex_unlock(&journal.lock);
    return is_due;
}

int prof_journal_begin_segment(void)
{
    prof_mutex_lock(&journal.lock);
    journal.is_writable = false;
    int error = prepare();
    prof_mutex_unlock(&journal.lock);
    return error;
}

void prof_journal_close(void)
{
    prof_mutex_lock(&journal.lock);
    /* The closing packet is the file's alone: no cursor must meet it. */
    if (has_output()) {
        size_t size = prof_end_pack(journal.packer, false);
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

int64_t prof_journal_attach_at(struct prof_journal_cursor *cursor, int64_t time_ns)
{
    prof_mutex_lock(&journal.lock);
    int64_t earliest_ns = journal.ring.window_ns ? prof_monotonic_ns() - journal.ring.window_ns : 0;
    time_ns = time_ns > earliest_ns ? time_ns : earliest_ns;
    uint32_t index = 0;
    while (index + 1 < journal.n_segments && journal.segments[index + 1].begin_ns <= time_ns)
        index++;
    /* Where a full ring is about to drop its oldest segment, a reader would lose the race for it.
     */
    uint64_t share_bytes = journal.ring.bytes / SEGMENTS_IN_CAP;
    if (index == 0 && journal.n_segments > 2 &&
        journal.end.offset - segment_begin(0).offset > journal.ring.bytes - share_bytes)
        index++;
    if (journal.n_segments > 0 && journal.segments[index].begin_ns > time_ns)
        time_ns = journal.segments[index].begin_ns;
    *cursor =
        (struct prof_journal_cursor){segment_begin(index), PROF_JOURNAL_LAG_BYTES, journal.cursors};
    journal.cursors = cursor;
    prof_mutex_unlock(&journal.lock);
    return time_ns;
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
    int error = prof_segment_read(&journal.segments[index], place->offset, bytes, size);
    /* The program has closed our file. What was in it is a gap, and the rest can still be read. */
    for (uint32_t i = 0; error == -EBADF && i <= index; i++)
        drop_oldest_segment();
    if (error)
        return error == -EBADF ? 0 : error;

    size_t whole = prof_packets_measure(bytes, size, &place->blocks);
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
    for (uint32_t i = 0; i < journal.n_segments; i++)
        prof_file_close(&journal.segments[i].file);
    prof_memory_free(journal.packer);
    memset(&journal, 0, sizeof journal);
}
