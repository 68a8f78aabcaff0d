#include "collect/journal.h"

#include "collect/output.h"
#include "os/clock.h"
#include "os/memory.h"
#include "os/thread.h"
#include "record/descriptors.h"
#include "record/losses.h"
#include "record/mapping.h"

#include <errno.h>

enum {
    SMALL_SEGMENT_BYTES = 16 << 20,
    SEGMENTS_IN_CAP = 16,
    /* A window's worth, and one at each end that is partly outside it. */
    RING_SLOTS = SEGMENTS_IN_CAP + 2,
};

static struct {
    struct prof_mutex lock;
    struct prof_packer *packer;

    struct prof_segment
        segments[PROF_MOST_SEGMENTS]; /* oldest first; each ends where the next begins */
    uint32_t n_segments, n_cached; /* the second counts all that have been in the cache directory */
    bool is_writable;              /* the last segment takes more */
    struct prof_journal_place end;
    uint32_t next_descriptor;
    int error;
    bool is_broken; /* from a failed write until the next prof_journal_prepare() */

    struct prof_journal_cursor *cursors;
    bool keeps_all;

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
        uint64_t offset, blocks, size;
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
    prof_mapping_head()->dropped_blocks = segment_begin(1).blocks;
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
    if (journal.keeps_all || (journal.n_segments == 1 && journal.is_writable))
        return journal.keeps_all || has_reader();
    uint64_t kept_bytes = journal.end.offset - segment_begin(0).offset;
    if (journal.ring.bytes && kept_bytes > journal.ring.bytes)
        return false;
    if (journal.ring.bytes &&
        (!journal.ring.window_ns || journal.n_segments == 1 ||
         prof_monotonic_ns() - journal.segments[1].begin_ns < journal.ring.window_ns))
        return true;
    for (struct prof_journal_cursor *cursor = journal.cursors; cursor; cursor = cursor->next)
        if (cursor->last_read < segment_begin(1).offset && kept_bytes <= cursor->most_lag_bytes)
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
        return size >= journal.ring.bytes / SEGMENTS_IN_CAP ||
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

static int begin_segment(enum prof_store store)
{
    /* A reader knows a segment by its time, so no two have the same. */
    int64_t now_ns = prof_monotonic_ns(),
            last_ns = journal.n_segments ? last_segment()->begin_ns : 0;
    struct prof_segment segment = {store, .number = journal.n_cached, .begin = journal.end,
                                   .begin_ns = now_ns > last_ns ? now_ns : last_ns + 1,
                                   .earliest_ns = PROF_TIME_LIMIT_NS};
    while (journal.n_segments >= (journal.ring.bytes ? RING_SLOTS : PROF_MOST_SEGMENTS))
        drop_oldest_segment();
    if (store == PROF_STORE_RING) {
        segment.slot_bytes = journal.ring.slot_bytes;
        segment.first_byte = journal.ring.first_slot + sizeof(struct prof_segment_piece) +
                             (uint64_t)(journal.ring.n_begun % RING_SLOTS) * segment.slot_bytes;
    }
    int error = prof_segment_open(&segment);
    if (error)
        return error;
    journal.n_cached += store == PROF_STORE_CACHE;
    journal.ring.n_begun += journal.ring.bytes != 0;
    journal.segments[journal.n_segments++] = segment;
    journal.is_writable = true;
    return 0;
}

static int prepare(void)
{
    if (journal.is_writable && !is_last_segment_full())
        return 0;
    /* Where memory has run short, a flight recorder goes on in the cache directory. */
    return journal.ring.bytes && begin_segment(PROF_STORE_RING) == 0
               ? 0
               : begin_segment(PROF_STORE_CACHE);
}

int prof_journal_prepare(void)
{
    prof_mutex_lock(&journal.lock);
    int error = prepare();
    journal.is_broken &= error != 0;
    prof_mutex_unlock(&journal.lock);
    return error;
}

static int write_to_last(const uint8_t *packet, size_t size)
{
    return prof_segment_write(last_segment(), journal.end.offset, packet, size);
}

/* A slot that has taken nothing is given up, so that it does not push an older one out. */
static int go_on_in_cache(const uint8_t *packet, size_t size)
{
    struct prof_segment failed = *last_segment();
    bool gives_up = failed.store == PROF_STORE_RING && failed.begin.offset == journal.end.offset;
    journal.n_segments -= gives_up;
    journal.ring.n_begun -= gives_up;
    int error = begin_segment(PROF_STORE_CACHE);
    if (gives_up && error) {
        journal.n_segments++;
        journal.ring.n_begun++;
    } else if (gives_up) {
        prof_segment_drop(&failed);
    }
    return error ? error : write_to_last(packet, size);
}

static int write_packet(const uint8_t *packet, size_t size)
{
    int error = prepare();
    if (error)
        return error;
    error = write_to_last(packet, size);
    /* The slot has no room, or the program has closed a file that we cannot open again. */
    enum prof_store store = last_segment()->store;
    if (error && (store == PROF_STORE_RING || (store == PROF_STORE_CACHE && error == -EBADF)) &&
        go_on_in_cache(packet, size) == 0)
        error = 0;
    /* With no room anywhere, a flight recorder keeps less. */
    while (error == -ENOSPC && journal.ring.bytes && journal.n_segments > 1) {
        drop_oldest_segment();
        error = write_to_last(packet, size);
    }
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
        journal.is_broken = error != 0;
        journal.error = error ? error : journal.error;
    }
    /* Blocks that were not written are still counted, so that cursors find them missing. */
    journal.end.blocks += header.blocks;
    journal.end.offset += journal.is_broken ? 0 : size;
    prof_mapping_head()->journal_blocks = journal.end.blocks;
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

void prof_journal_add_records(const uint8_t *packet, size_t size, int64_t earliest_ns)
{
    prof_mutex_lock(&journal.lock);
    append_descriptors();
    append(packet, size);
    if (journal.n_segments > 0 && earliest_ns < last_segment()->earliest_ns)
        last_segment()->earliest_ns = earliest_ns;
    for (struct prof_journal_cursor *cursor = journal.cursors; cursor; cursor = cursor->next)
        if (earliest_ns < cursor->from_ns)
            cursor->early_end = journal.end.offset;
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
    int error = prof_output_start(&file, path, journal.packer, begin_ns, &size);
    if (error) {
        prof_file_close(&file);
    } else {
        journal.segments[journal.n_segments++] = (struct prof_segment){
            PROF_STORE_OUTPUT, file, .first_byte = size, .begin = journal.end};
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
    journal.is_writable = false;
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

/* Without the blocks that came with it. A backlog would put off the next for more than a window. */
static uint64_t measure_repeat(void)
{
    const uint64_t block_bytes = 8;
    uint64_t all = journal.end.offset - journal.repeat.offset,
             backlog = block_bytes * (journal.end.blocks - journal.repeat.blocks);
    return all > backlog ? all - backlog : 0;
}

bool prof_journal_tick(void)
{
    prof_mutex_lock(&journal.lock);
    if (journal.ring.bytes && !journal.is_broken && prepare() == 0)
        trim();
    if (journal.repeat.is_under_way)
        journal.repeat.size = measure_repeat();
    int64_t now_ns = prof_monotonic_ns();
    bool is_due = journal.repeat.is_under_way = is_repeat_due(now_ns);
    if (is_due) {
        journal.repeat.n_begun = journal.ring.n_begun;
        journal.repeat.time_ns = now_ns;
        journal.repeat.offset = journal.end.offset;
        journal.repeat.blocks = journal.end.blocks;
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

void prof_journal_keep_all(void)
{
    prof_mutex_lock(&journal.lock);
    journal.keeps_all = true;
    prof_mutex_unlock(&journal.lock);
}

void prof_journal_remove(void)
{
    prof_mutex_lock(&journal.lock);
    for (uint32_t i = 0; i < journal.n_segments; i++)
        if (journal.segments[i].store == PROF_STORE_CACHE)
            prof_segment_drop(&journal.segments[i]);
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

static void add_cursor(struct prof_journal_cursor *cursor)
{
    cursor->last_read = cursor->place.offset;
    cursor->next = journal.cursors;
    journal.cursors = cursor;
    prof_mapping_head()->has_readers = true;
}

void prof_journal_attach(struct prof_journal_cursor *cursor, const struct prof_journal_cursor *like,
                         int64_t time_ns, uint64_t most_lag_bytes)
{
    prof_mutex_lock(&journal.lock);
    *cursor = like ? *like : (struct prof_journal_cursor){journal.end, .from_ns = time_ns};
    cursor->most_lag_bytes = most_lag_bytes;
    add_cursor(cursor);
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
    *cursor = (struct prof_journal_cursor){segment_begin(index), PROF_JOURNAL_LAG_BYTES,
                                           .from_ns = time_ns};
    for (uint32_t i = index; i < journal.n_segments; i++)
        if (journal.segments[i].earliest_ns < time_ns || journal.segments[i].begin_ns < time_ns)
            cursor->early_end = segment_begin(i + 1).offset;
    add_cursor(cursor);
    prof_mutex_unlock(&journal.lock);
    return time_ns;
}

void prof_journal_detach(struct prof_journal_cursor *cursor)
{
    prof_mutex_lock(&journal.lock);
    struct prof_journal_cursor **link = &journal.cursors;
    while (*link && *link != cursor)
        link = &(*link)->next;
    if (*link) {
        *link = cursor->next;
        prof_mapping_head()->has_readers = journal.cursors != NULL;
    }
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
        cursor->last_read = next.offset;
    }
    prof_mutex_unlock(&journal.lock);
    return has_gap;
}

/* Of the one that has that offset, or the last. There is at least one. */
static uint32_t find_segment(uint64_t offset)
{
    uint32_t index = 0;
    while (index + 1 < journal.n_segments && segment_begin(index + 1).offset <= offset)
        index++;
    return index;
}

struct prof_place prof_journal_locate(const struct prof_journal_cursor *cursor)
{
    struct prof_place place = {.blocks = cursor->place.blocks};
    prof_mutex_lock(&journal.lock);
    const struct prof_segment *segment = &journal.segments[find_segment(cursor->place.offset)];
    /* Otherwise all that there is comes after it. */
    if (journal.n_segments > 0 && cursor->place.offset >= segment->begin.offset) {
        place.segment_ns = segment->begin_ns;
        place.offset = cursor->place.offset - segment->begin.offset;
    }
    prof_mutex_unlock(&journal.lock);
    return place;
}

static long read_packets(struct prof_journal_place *place, uint64_t until, bool only_one,
                         uint8_t *bytes)
{
    if (place->offset >= until || place->offset < segment_begin(0).offset)
        return 0;
    uint32_t index = find_segment(place->offset);
    if (segment_begin(index + 1).offset < until)
        until = segment_begin(index + 1).offset;
    size_t size = until - place->offset < PROF_PACKET_MAX_BYTES ? (size_t)(until - place->offset)
                                                                : PROF_PACKET_MAX_BYTES;
    struct prof_segment *segment = &journal.segments[index];
    struct prof_header header;
    if (only_one && prof_segment_read(segment, place->offset, bytes, PROF_HEADER_BYTES) == 0 &&
        prof_header_read(bytes, &header))
        size = PROF_HEADER_BYTES + header.stored_bytes;
    int error = prof_segment_read(segment, place->offset, bytes, size);
    size_t whole = error ? 0 : prof_packets_measure(bytes, size, &place->blocks);
    place->offset += whole;
    if (whole > 0)
        return (long)whole;
    if (error != -EBADF && segment->store != PROF_STORE_RING)
        return error ? error : -EIO;

    /* The program has closed a file that we cannot open again. What was in it is a gap, and the
     * rest can still be read. */
    for (uint32_t i = 0; i <= index; i++)
        drop_oldest_segment();
    return 0;
}

long prof_journal_read(struct prof_journal_cursor *cursor, struct prof_journal_place until,
                       uint8_t *bytes, bool *is_early)
{
    prof_mutex_lock(&journal.lock);
    cursor->last_read = cursor->place.offset;
    *is_early = cursor->place.offset < cursor->early_end;
    long size = read_packets(&cursor->place, until.offset, *is_early, bytes);
    prof_mutex_unlock(&journal.lock);
    return size;
}

int prof_journal_copy_ring(const struct prof_file *from, const struct prof_file *to)
{
    int error = 0;
    for (uint32_t i = 0; !error && i < journal.n_segments; i++)
        if (journal.segments[i].store == PROF_STORE_RING)
            error =
                prof_segment_copy(&journal.segments[i],
                                  segment_begin(i + 1).offset - segment_begin(i).offset, from, to);
    return error;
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
