#include "collect/feed.h"

#include "collect/drain.h"
#include "collect/info.h"
#include "format/trimmer.h"
#include "os/clock.h"
#include "os/memory.h"
#include "os/process.h"
#include "record/descriptors.h"
#include "record/mapping.h"

#include <errno.h>

/* While a program is silent, its viewers are told this often that time passes. */
enum {
    HEARTBEAT_NS = 25000000
};

struct prof_feed {
    enum {
        IDLE,
        FOLLOWING,
        FINISHING,
        CLOSED
    } state;
    bool is_live, has_preamble, has_info, is_closing;
    bool has_moved; /* in the journal, since it last said where it is */
    int error;
    const struct prof_overrun *reason; /* or NULL */

    int64_t begin_ns, pause_ns; /* of the present stretch */
    int64_t marked_ns;          /* the last mark sent in it, or 0 */
    uint32_t next_descriptor;   /* for a snapshot that is being sent, or 0 */
    struct prof_journal_cursor cursor;
    struct prof_journal_place until;
    struct prof_trimmer *trimmer; /* NULL until it is needed */

    struct prof_packer packer; /* last: its zstd context lies behind it */
};

static size_t feed_size(void)
{
    return offsetof(struct prof_feed, packer) + prof_packer_size();
}

struct prof_feed *prof_feed_new(bool is_live)
{
    struct prof_feed *feed = prof_memory_new(feed_size());
    if (feed) {
        feed->is_live = is_live;
        prof_packer_init(&feed->packer);
    }
    return feed;
}

void prof_feed_free(struct prof_feed *feed)
{
    if (!feed)
        return;
    prof_journal_detach(&feed->cursor);
    prof_memory_free(feed->trimmer);
    prof_memory_free(feed);
}

static void begin(struct prof_feed *feed, int64_t time_ns)
{
    feed->state = FOLLOWING;
    feed->begin_ns = time_ns;
    feed->marked_ns = 0;
    feed->has_moved = true;
    feed->next_descriptor = PROF_DESCRIPTOR_FIRST_SITE;
}

void prof_feed_begin(struct prof_feed *feed, const struct prof_journal_cursor *from,
                     int64_t time_ns, uint64_t most_lag_bytes)
{
    prof_journal_attach(&feed->cursor, from, time_ns, most_lag_bytes);
    begin(feed, time_ns);
}

int64_t prof_feed_begin_in_window(struct prof_feed *feed, int64_t time_ns,
                                  const struct prof_overrun *reason)
{
    /* Relaxed: a clear that races with us may as well have come afterwards. */
    int64_t kept_from_ns =
        atomic_load_explicit(&prof_mapping_head()->kept_from_ns, memory_order_relaxed);
    begin(feed,
          prof_journal_attach_at(&feed->cursor, time_ns > kept_from_ns ? time_ns : kept_from_ns));
    feed->reason = reason;
    prof_drain_repeat();
    return feed->begin_ns;
}

void prof_feed_pause(struct prof_feed *feed, int64_t time_ns)
{
    if (feed->state != FOLLOWING)
        return;
    feed->state = FINISHING;
    feed->pause_ns = time_ns;
    feed->until = prof_journal_end();
}

void prof_feed_close(struct prof_feed *feed, int error)
{
    feed->is_closing = true;
    feed->error = error;
}

bool prof_feed_is_idle(const struct prof_feed *feed)
{
    return feed->state == IDLE && !feed->is_closing;
}

bool prof_feed_is_closed(const struct prof_feed *feed)
{
    return feed->state == CLOSED;
}

static long pack_mark(struct prof_feed *feed, int64_t time_ns, bool recording)
{
    feed->marked_ns = time_ns;
    return (long)prof_mark_pack(&feed->packer, (struct prof_mark){time_ns, recording});
}

static long pack_info(struct prof_feed *feed)
{
    feed->has_info = true;
    return (long)prof_own_info_pack(
        &feed->packer, feed->begin_ns ? feed->begin_ns : prof_monotonic_ns(), feed->reason);
}

static long catch_up(struct prof_feed *feed, int64_t horizon_ns)
{
    if (feed->state == FINISHING) {
        prof_journal_detach(&feed->cursor);
        feed->state = IDLE;
        return pack_mark(feed, feed->pause_ns, false);
    }
    return horizon_ns - feed->marked_ns >= HEARTBEAT_NS ? pack_mark(feed, horizon_ns, true) : 0;
}

/* Returns 0 if the ring has dropped the packets just now, or if nothing is left of them. */
static long read_packets(struct prof_feed *feed, struct prof_journal_place until,
                         const uint8_t **bytes)
{
    bool is_early;
    long size = prof_journal_read(&feed->cursor, until, feed->packer.packet, &is_early);
    feed->has_moved |= size > 0;
    if (size <= 0 || !is_early)
        return size;
    if (!feed->trimmer && !(feed->trimmer = prof_trimmer_new()))
        return -ENOMEM;
    return (long)prof_trimmer_trim(feed->trimmer, bytes, feed->begin_ns);
}

static long pack_place(struct prof_feed *feed)
{
    feed->has_moved = false;
    return (long)prof_place_pack(&feed->packer, prof_journal_locate(&feed->cursor));
}

static long follow(struct prof_feed *feed, const uint8_t **bytes)
{
    if (feed->is_live && feed->has_moved)
        return pack_place(feed);
    if (!feed->marked_ns)
        return pack_mark(feed, feed->begin_ns, true);
    if (feed->next_descriptor) {
        size_t size = prof_descriptors_pack(&feed->packer, &feed->next_descriptor, false);
        if (size > 0)
            return (long)size;
        feed->next_descriptor = 0;
    }

    int64_t horizon_ns = prof_drain_horizon_ns();
    struct prof_journal_place until = feed->state == FINISHING ? feed->until : prof_journal_end();
    struct prof_loss loss = {.cause = PROF_LOSS_JOURNAL};
    while (!prof_journal_skip_gap(&feed->cursor, until, &loss.count)) {
        if (feed->cursor.place.offset == until.offset)
            return catch_up(feed, horizon_ns);
        long size = read_packets(feed, until, bytes);
        if (size != 0)
            return size;
        *bytes = feed->packer.packet;
        if (feed->is_live && feed->has_moved)
            return pack_place(feed);
    }
    feed->has_moved = true;
    /* The gap may have held state too. */
    prof_drain_repeat();
    feed->next_descriptor = PROF_DESCRIPTOR_FIRST_SITE;
    return (long)prof_loss_pack(&feed->packer, loss);
}

long prof_feed_next(struct prof_feed *feed, const uint8_t **bytes)
{
    *bytes = feed->packer.packet;
    if (!feed->has_preamble) {
        feed->has_preamble = true;
        return prof_preamble_write(feed->packer.packet, 0) - feed->packer.packet;
    }
    if (feed->state == CLOSED || prof_feed_is_idle(feed))
        return 0;
    if (!feed->has_info)
        return pack_info(feed);
    if (feed->state != IDLE)
        return follow(feed, bytes);

    feed->state = CLOSED;
    return (long)(feed->error ? prof_failure_pack(&feed->packer, prof_error_text(feed->error))
                              : prof_end_pack(&feed->packer, false));
}

int prof_feed_write(struct prof_feed *feed, const struct prof_file *file, uint64_t *offset)
{
    for (;;) {
        const uint8_t *bytes;
        long size = prof_feed_next(feed, &bytes);
        int error = size <= 0 ? (int)size : prof_file_write(file, *offset, bytes, (size_t)size);
        if (size <= 0 || error)
            return error;
        *offset += (uint64_t)size;
    }
}
