#include "reader/index/indexer.h"

#include "base/words.h"
#include "base/workers.h"
#include "reader/index/apply.h"
#include "reader/index/partitions.h"
#include "reader/model/bookmarks.h"
#include "reader/model/counters.h"
#include "reader/symbols/place.h"

enum {
    WINDOW_BYTES = 2 << 20,
    BATCH_PACKETS = 256,
    /* Digests wait in memory until their batch is done, and grow with the payloads. */
    BATCH_PAYLOAD_BYTES = 4 << 20,
    /* Below this, starting the other workers costs more than it saves. */
    PARALLEL_BYTES = 128 << 10,
};

typedef struct {
    guint64 offset;
    struct prof_header header; /* all zeros for bytes that are no packet */
    const guint8 *stored;
    ProfDigest digest;
} Packet;

struct ProfIndexer {
    ProfCapture *capture;
    guint64 offset;
    gboolean is_searching; /* for the next header, after one that was damaged */
    gboolean has_sought_cache;
    guint8 *window;

    Packet packets[BATCH_PACKETS];
    int n_packets;
    int next_packet; /* atomic: the workers share out the batch by it */

    guint n_workers;
    ProfDigester workers[PROF_MOST_WORKERS]; /* the first is the indexer's own thread's */
};

static void digest_packets(guint number, gpointer data)
{
    ProfIndexer *indexer = data;
    ProfDigester *worker = &indexer->workers[number];
    for (int i; (i = g_atomic_int_add(&indexer->next_packet, 1)) < indexer->n_packets;) {
        Packet *packet = &indexer->packets[i];
        if (packet->header.kind == PROF_PACKET_RECORDS)
            packet->digest = prof_digester_digest(worker, &packet->header, packet->stored,
                                                  packet->offset, indexer->capture);
    }
}

ProfIndexer *prof_indexer_new(ProfCapture *capture)
{
    ProfIndexer *indexer = g_new0(ProfIndexer, 1);
    indexer->capture = prof_capture_ref(capture);
    indexer->offset = PROF_PREAMBLE_BYTES;
    indexer->window = g_malloc(WINDOW_BYTES);
    indexer->n_workers = prof_workers_count();
    for (guint i = 0; i < indexer->n_workers; i++)
        prof_digester_init(&indexer->workers[i]);
    return indexer;
}

void prof_indexer_free(ProfIndexer *indexer)
{
    if (!indexer)
        return;
    for (guint i = 0; i < indexer->n_workers; i++)
        prof_digester_clear(&indexer->workers[i]);
    g_free(indexer->window);
    prof_capture_unref(indexer->capture);
    g_free(indexer);
}

/* Lists the packets at the start of the window, and returns how many bytes that covers. */
static gsize find_packets(ProfIndexer *indexer, gsize size)
{
    gsize at = 0, payload_bytes = 0;
    indexer->n_packets = 0;
    while (size - at >= PROF_HEADER_BYTES && indexer->n_packets < BATCH_PACKETS &&
           payload_bytes < BATCH_PAYLOAD_BYTES) {
        struct prof_header header;
        if (!prof_header_read(indexer->window + at, &header) || header.kind == 0) {
            if (!indexer->is_searching)
                indexer->packets[indexer->n_packets++] = (Packet){.offset = indexer->offset + at};
            indexer->is_searching = TRUE;
            at++;
            continue;
        }
        if (header.stored_bytes > size - at - PROF_HEADER_BYTES)
            break;
        indexer->is_searching = FALSE;
        indexer->packets[indexer->n_packets++] = (Packet){
            .offset = indexer->offset + at,
            .header = header,
            .stored = indexer->window + at + PROF_HEADER_BYTES,
        };
        at += PROF_HEADER_BYTES + header.stored_bytes;
        payload_bytes += header.payload_bytes;
        /* What follows either of these is read in its light. */
        if (header.kind == PROF_PACKET_INFO || header.kind == PROF_PACKET_END)
            break;
    }
    return at;
}

static void note_loss(ProfCapture *capture, struct prof_loss loss)
{
    g_array_append_vals(capture->timed_losses, &(ProfLoss){capture->figures.end_ns, loss}, 1);
}

static void note_damage(ProfCapture *capture, guint64 offset, guint64 n_blocks)
{
    if (capture->figures.n_damages < PROF_DAMAGES_KEPT)
        capture->figures.damage_offsets[capture->figures.n_damages] = offset;
    capture->figures.n_damages++;
    capture->figures.damaged_blocks += n_blocks;
    if (n_blocks > 0)
        note_loss(capture, (struct prof_loss){PROF_LOSS_DAMAGE, n_blocks});
}

/* For headers and loss packets, which have the counts. */
static void note_uncounted_damage(ProfCapture *capture, guint64 offset)
{
    note_damage(capture, offset, 0);
    note_loss(capture, PROF_UNCOUNTED_LOSS);
    capture->figures.has_uncounted_damage = TRUE;
}

static void name_process(ProfCapture *capture, const struct prof_process *process)
{
    g_array_set_size(capture->processes, MAX(capture->processes->len, process->number + 1));
    g_array_index(capture->processes, ProfProcess, process->number) =
        (ProfProcess){process->id, prof_capture_keep_text(capture, process->program),
                      prof_capture_keep_text(capture, process->host),
                      process->main_thread_id ? process->main_thread_id : process->id};
    capture->are_tracks_sorted = FALSE;
}

/* Each of these returns FALSE if the payload is malformed. */

static gboolean apply_info(ProfCapture *capture, struct prof_bytes *payload)
{
    struct prof_info info;
    if (!prof_info_read(payload, &info) || capture->facts[0] || capture->tracks->len > 0)
        return FALSE;
    for (int fact = 0; fact < PROF_FACTS; fact++)
        capture->facts[fact] = g_utf8_make_valid(info.facts[fact], -1);
    capture->figures.process_id = info.process_id;
    name_process(capture, &(struct prof_process){0, info.process_id, info.facts[PROF_FACT_PROGRAM],
                                                 info.facts[PROF_FACT_HOST], info.main_thread_id});
    capture->figures.main_thread_id = prof_capture_get_process(capture, 0).main_thread_id;
    capture->figures.wall_time_ns = info.wall_time_ns;
    capture->figures.origin = info.origin;
    capture->figures.overrun = info.overrun;
    capture->figures.cutoff_ns = capture->figures.begin_ns = capture->figures.end_ns =
        info.begin_ns;
    return TRUE;
}

static gboolean apply_descriptors(ProfCapture *capture, struct prof_bytes *payload)
{
    while (prof_bytes_left(payload) > 0) {
        struct prof_descriptor descriptor;
        if (!prof_descriptor_read(payload, &descriptor))
            return FALSE;
        prof_capture_define(capture, &descriptor);
    }
    return TRUE;
}

static gboolean apply_mark(ProfCapture *capture, struct prof_bytes *payload)
{
    struct prof_mark mark;
    if (!prof_mark_read(payload, &mark))
        return FALSE;
    if (capture->figures.is_paused && !mark.recording)
        return TRUE;
    if (capture->figures.is_paused)
        g_array_index(capture->pauses, ProfRange, capture->pauses->len - 1).to_ns = mark.time_ns;
    if (!mark.recording)
        g_array_append_vals(capture->pauses, &(ProfRange){mark.time_ns, PROF_TIME_LIMIT_NS}, 1);
    capture->figures.is_paused = !mark.recording;
    prof_capture_reach(capture, mark.time_ns);
    return TRUE;
}

static gboolean apply_loss(ProfCapture *capture, struct prof_bytes *payload)
{
    struct prof_loss loss;
    if (!prof_loss_read(payload, &loss))
        return FALSE;
    capture->figures.losses[loss.cause] += loss.count;
    capture->figures.has_uncounted_loss |= prof_loss_is_uncounted(loss);
    note_loss(capture, loss);
    return TRUE;
}

static gboolean apply_failure(ProfCapture *capture, struct prof_bytes *payload)
{
    const char *cause;
    if (!prof_failure_read(payload, &cause))
        return FALSE;
    g_free(capture->failure);
    capture->failure = prof_printable(cause);
    return TRUE;
}

static gboolean apply_end(ProfCapture *capture, struct prof_bytes *payload)
{
    bool has_died;
    if (!prof_end_read(payload, &has_died))
        return FALSE;
    capture->figures.ending = PROF_ENDING_WHOLE;
    capture->figures.has_died = has_died;
    return TRUE;
}

static gboolean apply_process(ProfCapture *capture, struct prof_bytes *payload)
{
    struct prof_process process;
    if (!prof_process_read(payload, &process))
        return FALSE;
    name_process(capture, &process);
    return TRUE;
}

/* They are read again when a stack is first shown. */
static void note_symbols(ProfCapture *capture, struct prof_bytes payload, guint64 offset)
{
    ProfCodePlace place = {0};
    while (prof_bytes_left(&payload) > 0 && prof_code_place_read(&payload, &place)) {
    }
    if (payload.failed)
        note_damage(capture, offset, 0);
    else
        g_array_append_val(capture->symbol_packets, offset);
}

static void apply(ProfIndexer *indexer, Packet *packet)
{
    static gboolean (*const appliers[])(ProfCapture *, struct prof_bytes *) = {
        [PROF_PACKET_INFO] = apply_info,       [PROF_PACKET_DESCRIPTORS] = apply_descriptors,
        [PROF_PACKET_MARK] = apply_mark,       [PROF_PACKET_LOSS] = apply_loss,
        [PROF_PACKET_FAILURE] = apply_failure, [PROF_PACKET_END] = apply_end,
        [PROF_PACKET_PROCESS] = apply_process, [PROF_PACKET_BOOKMARKS] = prof_bookmarks_read,
    };
    ProfCapture *capture = indexer->capture;
    const struct prof_header *header = &packet->header;
    if (header->kind == 0) {
        note_uncounted_damage(capture, packet->offset);
    } else if (header->kind == PROF_PACKET_RECORDS) {
        prof_digest_apply(&packet->digest, capture, packet->offset,
                          indexer->workers[0].downsampler);
        if (packet->digest.is_damaged)
            note_damage(capture, packet->offset,
                        header->blocks - MIN(header->blocks, packet->digest.n_blocks));
        prof_digest_clear(&packet->digest);
    } else if (header->kind < G_N_ELEMENTS(appliers)) {
        struct prof_bytes payload =
            prof_decoder_unpack(indexer->workers[0].decoder, header, packet->stored);
        gboolean is_damaged = payload.failed || !appliers[header->kind](capture, &payload);
        if (is_damaged && header->kind == PROF_PACKET_LOSS)
            note_uncounted_damage(capture, packet->offset);
        else if (is_damaged)
            note_damage(capture, packet->offset, 0);
    } else if (header->kind == PROF_PACKET_SYMBOLS) {
        note_symbols(capture,
                     prof_decoder_unpack(indexer->workers[0].decoder, header, packet->stored),
                     packet->offset);
    } else if (header->kind >= PROF_PACKET_KINDS) {
        g_array_append_val(capture->unknown_packets, packet->offset);
        capture->figures.n_unknown++;
    }
    if (header->kind == PROF_PACKET_END)
        capture->figures.end_offset = packet->offset;
    if (header->kind == PROF_PACKET_BOOKMARKS) {
        capture->bookmarks_offset = packet->offset;
        capture->bookmarks_end = packet->offset + PROF_HEADER_BYTES + header->stored_bytes;
    }
}

int prof_indexer_step(ProfIndexer *indexer, guint64 size_bytes, GError **error)
{
    ProfCapture *capture = indexer->capture;
    if (capture->figures.ending != PROF_ENDING_UNKNOWN || size_bytes <= indexer->offset)
        return 0;
    gsize size = (gsize)MIN(size_bytes - indexer->offset, WINDOW_BYTES);
    int code = prof_file_read(&capture->file, indexer->offset, indexer->window, size);
    if (code) {
        prof_fail_on_file(error, "read", capture->path, code);
        return -1;
    }
    size = find_packets(indexer, size);

    guint n_workers = size >= PARALLEL_BYTES ? indexer->n_workers : 1;
    indexer->next_packet = 0;
    prof_workers_run(n_workers, digest_packets, indexer);

    PROF_CAPTURE_CHANGING(capture);
    if (!indexer->has_sought_cache && size_bytes >= capture->cached_from_bytes) {
        indexer->has_sought_cache = TRUE;
        capture->cache = prof_index_cache_new();
    }
    for (int i = 0; i < indexer->n_packets; i++)
        apply(indexer, &indexer->packets[i]);
    for (guint i = 0; i < n_workers; i++)
        prof_digester_apply(&indexer->workers[i], capture);
    prof_partitions_settle(capture);
    if (capture->has_new_counters)
        prof_capture_inherit_units(capture);
    capture->has_new_counters = FALSE;
    indexer->offset += size;
    capture->figures.indexed_bytes = indexer->offset;
    capture->size_bytes = size_bytes;
    capture->generation += size > 0;
    return size > 0;
}

void prof_indexer_finish(ProfIndexer *indexer)
{
    ProfCapture *capture = indexer->capture;
    PROF_CAPTURE_CHANGING(capture);
    if (capture->figures.ending != PROF_ENDING_WHOLE)
        capture->figures.ending = PROF_ENDING_CUT;
    else if (indexer->offset < capture->size_bytes)
        note_damage(capture, indexer->offset, 0);
    capture->generation++;
}
