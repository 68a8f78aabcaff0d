#include "recover/recovery.h"

#include "os/memory.h"
#include "recover/work.h"

#include <errno.h>

static int64_t clamp_time(int64_t time_ns)
{
    return time_ns < 0 ? 0 : time_ns < PROF_TIME_LIMIT_NS ? time_ns : PROF_TIME_LIMIT_NS - 1;
}

static int64_t later(int64_t a_ns, int64_t b_ns)
{
    return a_ns > b_ns ? a_ns : b_ns;
}

bool prof_has_end_packet(const struct prof_file *file)
{
    uint8_t bytes[64];
    uint64_t size = prof_file_size(file);
    if (size < sizeof bytes || prof_file_read(file, size - sizeof bytes, bytes, sizeof bytes) != 0)
        return false;
    struct prof_header header;
    for (size_t at = 0; at + PROF_HEADER_BYTES <= sizeof bytes; at++)
        if (prof_header_read(bytes + at, &header) && header.kind == PROF_PACKET_END &&
            at + PROF_HEADER_BYTES + header.stored_bytes == sizeof bytes)
            return true;
    return false;
}

/* Returns where it ends, or 0 if the file has none. Its texts are lent until the next packet is
 * read.
 */
static uint64_t read_info(struct prof_recovery *recovery, const struct prof_file *file,
                          struct prof_info *info)
{
    if (!prof_recovery_read(recovery, file, PROF_PREAMBLE_BYTES, prof_file_size(file)) ||
        recovery->header.kind != PROF_PACKET_INFO)
        return 0;
    struct prof_bytes payload = prof_recovery_unpack(recovery);
    return prof_info_read(&payload, info)
               ? PROF_PREAMBLE_BYTES + PROF_HEADER_BYTES + recovery->header.stored_bytes
               : 0;
}

static void fail(struct prof_recovery *recovery, int error)
{
    recovery->error = recovery->error ? recovery->error : error;
}

/* The journal's segments. */

static void add_segment(struct prof_recovery *recovery, struct prof_stretch segment)
{
    size_t at = recovery->n_segments;
    if (at == sizeof recovery->segments / sizeof segment)
        return;
    for (; at > 0 && recovery->segments[at - 1].segment_ns > segment.segment_ns; at--)
        recovery->segments[at] = recovery->segments[at - 1];
    recovery->segments[at] = segment;
    recovery->n_segments++;
}

static void find_segments(struct prof_recovery *recovery)
{
    const struct prof_remains *remains = recovery->remains;
    const struct prof_pieces *pieces = &recovery->pieces;
    struct prof_segment_piece head;
    for (const struct prof_found_piece *piece = prof_pieces_find(pieces, PROF_PIECE_SEGMENT, 0);
         prof_pieces_have(pieces, piece, PROF_PIECE_SEGMENT); piece++)
        add_segment(recovery, (struct prof_stretch){&remains->file, piece->offset + sizeof head,
                                                    piece->offset + piece->size_bytes,
                                                    (int64_t)piece->order});
    for (unsigned number = 0; *remains->head.cache_directory && number < PROF_MOST_SEGMENTS;
         number++) {
        struct prof_file *file = &recovery->cached[number];
        int error = prof_remains_open_segment(remains, number, file);
        if (error && error != -ENOENT)
            fail(recovery, error);
        if (!error && prof_file_read(file, 0, &head, sizeof head) == 0)
            add_segment(recovery, (struct prof_stretch){file, sizeof head, prof_file_size(file),
                                                        clamp_time(head.begin_ns)});
    }

    struct prof_info info;
    const struct prof_file *output = &remains->output;
    uint64_t from =
        output->is_open && !remains->head.has_ring ? read_info(recovery, output, &info) : 0;
    if (from && info.mapping_id == remains->id &&
        remains->head.output_bytes <= prof_file_size(output))
        add_segment(recovery, (struct prof_stretch){output, from, remains->head.output_bytes, 0});
}

/* Those that each stand for one packet of the journal, or for none if it was trimmed away. */
static bool is_counted(const struct prof_header *header)
{
    return header->kind == PROF_PACKET_RECORDS || header->kind == PROF_PACKET_LOSS;
}

/* Adds the journal from that place on, but for the first `n_skipped` packets that are counted. The
 * blocks of segments that have gone are lost. Marks and losses have no time to be trimmed by, so
 * those of segments that were over before the beginning are left out. */
static void add_journal(struct prof_recovery *recovery, struct prof_place place, uint64_t n_skipped)
{
    uint64_t blocks = place.blocks;
    for (size_t i = 0; i < recovery->n_segments; i++) {
        const struct prof_stretch *segment = &recovery->segments[i];
        bool is_over = i + 1 < recovery->n_segments && segment[1].segment_ns <= recovery->begin_ns;
        for (uint64_t at = segment->from;
             prof_recovery_read(recovery, segment->file, at, segment->to);
             at += PROF_HEADER_BYTES + recovery->header.stored_bytes) {
            prof_recovery_note_runs(recovery);
            if (segment->segment_ns < place.segment_ns ||
                (segment->segment_ns == place.segment_ns && at - segment->from < place.offset))
                continue;
            blocks += recovery->header.blocks;
            if (n_skipped > 0) {
                n_skipped -= is_counted(&recovery->header);
                continue;
            }
            struct prof_mark mark;
            if (recovery->header.kind == PROF_PACKET_MARK && !is_over) {
                struct prof_bytes payload = prof_recovery_unpack(recovery);
                recovery->is_paused = prof_mark_read(&payload, &mark) && !mark.recording;
            }
            if (recovery->header.kind != PROF_PACKET_END &&
                (!is_over || recovery->header.kind == PROF_PACKET_RECORDS))
                prof_recovery_add(recovery, recovery->packet);
        }
    }
    if (recovery->remains->head.journal_blocks > blocks) {
        prof_loss_pack(
            recovery->packer,
            (struct prof_loss){PROF_LOSS_JOURNAL, recovery->remains->head.journal_blocks - blocks});
        prof_recovery_add(recovery, recovery->packer->packet);
    }
}

/* A mapping with no family is from 0.1.0, whose runs say too little to be trimmed. */
static void trim_from(struct prof_recovery *recovery, int64_t begin_ns)
{
    recovery->begin_ns = begin_ns;
    if (recovery->remains->head.family && !(recovery->trimmer = prof_trimmer_new()))
        fail(recovery, -ENOMEM);
}

/* Of remains that stand alone: the info, which takes the place of any other, and all that was kept.
 */
static void add_window(struct prof_recovery *recovery)
{
    const struct prof_head_piece *head = &recovery->remains->head;
    find_segments(recovery);
    int64_t begin_ns = clamp_time(head->kept_from_ns);
    bool is_kept = begin_ns && !head->has_ring;
    if (!is_kept && recovery->n_segments > 0)
        begin_ns = later(begin_ns, recovery->segments[0].segment_ns);
    if (head->window_ns > 0)
        begin_ns = later(begin_ns, clamp_time(head->horizon_ns) - head->window_ns);

    struct prof_info info = recovery->remains->info;
    prof_info_move_begin(&info, begin_ns ? begin_ns : info.begin_ns);
    trim_from(recovery, info.begin_ns);
    recovery->size = PROF_PREAMBLE_BYTES;
    prof_info_pack(recovery->packer, &info);
    prof_recovery_add(recovery, recovery->packer->packet);
    if (recovery->file && !recovery->error)
        fail(recovery, prof_file_truncate(recovery->file, recovery->size));
    add_journal(recovery,
                is_kept ? head->kept : (struct prof_place){.blocks = head->dropped_blocks}, 0);
}

/* What the capture has already. */

struct received {
    bool has_place;
    struct prof_place place;
    uint64_t n_counted, blocks; /* since that */
};

/* After damage it searches for the next header, as a reader does. */
static struct received read_capture(struct prof_recovery *recovery, const struct prof_file *file,
                                    uint64_t from, uint64_t to)
{
    struct received received = {0};
    for (uint64_t at = from; at < to && !recovery->error;) {
        if (!prof_recovery_read(recovery, file, at, to)) {
            at = prof_recovery_search(recovery, file, at + 1, to);
            continue;
        }
        at += PROF_HEADER_BYTES + recovery->header.stored_bytes;
        prof_recovery_note_runs(recovery);
        received.n_counted += is_counted(&recovery->header);
        received.blocks += recovery->header.blocks;
        if (recovery->header.kind == PROF_PACKET_PLACE) {
            struct prof_bytes payload = prof_recovery_unpack(recovery);
            received.has_place = prof_place_read(&payload, &received.place);
            received.n_counted = received.blocks = 0;
        }
    }
    return received;
}

static void keep_first(struct prof_recovery *recovery, uint64_t size)
{
    recovery->size = size;
    if (!recovery->error)
        fail(recovery, prof_file_truncate(recovery->file, size));
}

/* How much of an output file the program is known to have written. A later packet may be torn, and
 * its records are still in the chunks. */
static uint64_t measure_output(struct prof_recovery *recovery, const struct prof_file *output)
{
    struct prof_info info;
    uint64_t info_end = read_info(recovery, output, &info),
             size = recovery->remains->head.output_bytes;
    if (!info_end || size > prof_file_size(output))
        fail(recovery, -ENODATA);
    return size > info_end ? size : info_end;
}

static int finish(struct prof_recovery *recovery)
{
    struct prof_remains *remains = recovery->remains;
    prof_recovery_add_tail(recovery);
    /* A program that hung has its last record long before its death. */
    int64_t alive_ns = clamp_time(remains->head.horizon_ns);
    if (!recovery->is_paused && alive_ns > recovery->begin_ns) {
        prof_mark_pack(recovery->packer, (struct prof_mark){alive_ns, true});
        prof_recovery_add(recovery, recovery->packer->packet);
    }
    if (remains->head.is_incomplete)
        prof_failure_pack(recovery->packer,
                          "it died while no directory had room for its latest records");
    else
        prof_end_pack(recovery->packer, prof_remains_check_death(remains));
    prof_recovery_add(recovery, recovery->packer->packet);
    return prof_recovery_free(recovery);
}

bool prof_recover_is_output(struct prof_remains *remains, const struct prof_file *file)
{
    struct prof_recovery *recovery = prof_recovery_new(remains, NULL, NULL);
    struct prof_info info;
    bool is_output = recovery && read_info(recovery, file, &info) && info.mapping_id == remains->id;
    if (recovery)
        prof_recovery_free(recovery);
    return is_output;
}

int prof_recover_output(struct prof_remains *remains, const struct prof_file *file,
                        const struct prof_patience *patience)
{
    if (prof_has_end_packet(file))
        return 0;
    struct prof_recovery *recovery = prof_recovery_new(remains, file, patience);
    if (!recovery)
        return -ENOMEM;
    uint64_t size = measure_output(recovery, file);
    if (remains->head.has_ring) {
        add_window(recovery);
    } else {
        read_capture(recovery, file, PROF_PREAMBLE_BYTES, size);
        keep_first(recovery, size);
    }
    return finish(recovery);
}

int prof_recover_for_good(struct prof_remains *remains, const struct prof_file *file,
                          const struct prof_patience *patience)
{
    int error = prof_recover_output(remains, file, patience);
    /* Copies of the file may be completed too, until the program's own has been. */
    if (error || file->device != remains->head.output_device ||
        file->inode != remains->head.output_inode)
        return error;
    error = prof_file_sync(file);
    if (!error)
        prof_remains_remove(remains);
    return error;
}

static void copy_bytes(struct prof_recovery *recovery, const struct prof_file *file, uint64_t from,
                       uint64_t to)
{
    recovery->packet_file = NULL;
    for (uint64_t n; from < to && !recovery->error; from += n) {
        n = to - from < sizeof recovery->packet ? to - from : sizeof recovery->packet;
        fail(recovery, prof_file_read(file, from, recovery->packet, n));
        if (!recovery->error)
            fail(recovery, prof_file_write(recovery->file, from, recovery->packet, n));
    }
    recovery->size = to;
}

int prof_recover_copy(struct prof_remains *remains, const struct prof_file *output,
                      const struct prof_file *copy, const struct prof_patience *patience)
{
    struct prof_recovery *recovery = prof_recovery_new(remains, copy, patience);
    if (!recovery)
        return -ENOMEM;
    uint8_t preamble[PROF_PREAMBLE_BYTES];
    prof_preamble_write(preamble, 0);
    fail(recovery, prof_file_write(copy, 0, preamble, sizeof preamble));
    if (output && !remains->head.has_ring) {
        uint64_t size = measure_output(recovery, output);
        read_capture(recovery, output, PROF_PREAMBLE_BYTES, size);
        copy_bytes(recovery, output, PROF_PREAMBLE_BYTES, size);
    } else {
        add_window(recovery);
    }
    return finish(recovery);
}

int prof_recover_spool(struct prof_remains *remains, const struct prof_file *spool, uint64_t size,
                       const struct prof_patience *patience)
{
    struct prof_recovery *recovery = prof_recovery_new(remains, spool, patience);
    if (!recovery)
        return -ENOMEM;
    struct prof_info info = {0};
    uint64_t info_end = read_info(recovery, spool, &info);
    trim_from(recovery, info.begin_ns);
    struct received received = read_capture(recovery, spool, info_end, size);
    if (!info_end || !received.has_place)
        fail(recovery, -ENODATA);
    keep_first(recovery, size);
    find_segments(recovery);
    /* The viewer had fallen so far behind that the packets which it got last have been dropped. */
    if (remains->head.dropped_blocks > received.place.blocks) {
        received.place.blocks += received.blocks;
        received.n_counted = 0;
    }
    add_journal(recovery, received.place, received.n_counted);
    return finish(recovery);
}

uint64_t prof_recover_count(struct prof_remains *remains)
{
    struct prof_recovery *recovery = prof_recovery_new(remains, NULL, NULL);
    if (!recovery)
        return 0;
    const struct prof_head_piece *head = &remains->head;
    prof_recovery_add_tail(recovery);
    uint64_t blocks = recovery->blocks;
    prof_recovery_free(recovery);
    bool has_journal =
        prof_remains_stand_alone(remains) && head->journal_blocks > head->dropped_blocks;
    return blocks + (has_journal ? head->journal_blocks - head->dropped_blocks : 0);
}
