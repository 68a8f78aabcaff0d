#include "reader/write/writer.h"

#include "reader/model/bookmarks.h"

#include <errno.h>

/* A packet is decoded whole, so this bounds what a small query costs. */
enum {
    PACKET_RECORDS = PROF_RUN_MAX_RECORDS / 2,
    /* Which leaves this much room in a payload, and more. */
    MOST_UNKNOWN_BYTES = 256 << 10,
};

struct ProfWriter {
    const struct prof_file *file;
    guint64 size_bytes;
    int code;
    struct prof_packer *records, *descriptors;
    GHashTable *tracks; /* that have a run in the packet */
    guint32 n_blocks, n_records;

    struct prof_bytes kept; /* a run whose unknown columns go with this one, or nothing */
    struct prof_run_writer run;
    struct prof_track_writer state;
    struct prof_run_columns columns;
};

static struct prof_packer *new_packer(void)
{
    struct prof_packer *packer = g_malloc(prof_packer_size());
    prof_packer_init(packer);
    return packer;
}

static void append(ProfWriter *writer, const void *bytes, gsize size)
{
    if (!writer->code)
        writer->code = prof_file_write(writer->file, writer->size_bytes, bytes, size);
    writer->size_bytes += size;
}

ProfWriter *prof_writer_new(const struct prof_file *file, const struct prof_info *info)
{
    ProfWriter *writer = g_new0(ProfWriter, 1);
    writer->file = file;
    writer->records = new_packer();
    writer->descriptors = new_packer();
    writer->tracks = g_hash_table_new(NULL, NULL);
    guint8 preamble[PROF_PREAMBLE_BYTES];
    prof_preamble_write(preamble, 0);
    append(writer, preamble, sizeof preamble);
    if (info)
        prof_writer_add(writer, prof_info_pack(writer->records, info));
    return writer;
}

void prof_writer_free(ProfWriter *writer)
{
    if (!writer)
        return;
    g_hash_table_unref(writer->tracks);
    g_free(writer->records);
    g_free(writer->descriptors);
    g_free(writer);
}

static void flush_descriptors(ProfWriter *writer)
{
    if (prof_packer_used(writer->descriptors) > 0)
        append(writer, writer->descriptors->packet,
               prof_packer_seal(writer->descriptors, PROF_PACKET_DESCRIPTORS, 0));
}

static void flush(ProfWriter *writer)
{
    flush_descriptors(writer);
    if (prof_packer_used(writer->records) > 0)
        prof_writer_add(writer,
                        prof_packer_seal(writer->records, PROF_PACKET_RECORDS, writer->n_blocks));
    g_hash_table_remove_all(writer->tracks);
    writer->n_blocks = writer->n_records = 0;
}

int prof_writer_finish(ProfWriter *writer, guint64 *size_bytes)
{
    flush(writer);
    *size_bytes = writer->size_bytes;
    return writer->code;
}

gboolean prof_writer_has_failed(const ProfWriter *writer)
{
    return writer->code != 0;
}

void prof_writer_define(ProfWriter *writer, const struct prof_descriptor *descriptor)
{
    char texts[3][PROF_TEXT_MAX_BYTES + 1], group[PROF_SHORT_TEXT_SIZE];
    struct prof_descriptor fitted = *descriptor;
    const char **const fields[] = {&fitted.name, &fitted.function, &fitted.file, &fitted.group};
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++) {
        char *copy = i < 3 ? texts[i] : group;
        size_t size = i < 3 ? sizeof texts[i] : sizeof group;
        if (strlen(*fields[i]) >= size) {
            prof_text_copy(copy, size, *fields[i]);
            *fields[i] = copy;
        }
    }
    writer->descriptors->at = prof_descriptor_put(writer->descriptors->at, &fitted);
    if (prof_packer_used(writer->descriptors) >= PROF_PAYLOAD_FULL_BYTES)
        flush_descriptors(writer);
}

struct prof_packer *prof_writer_get_packer(ProfWriter *writer)
{
    flush(writer);
    return writer->records;
}

void prof_writer_add(ProfWriter *writer, gsize packet_bytes)
{
    append(writer, writer->records->packet, packet_bytes);
}

int prof_writer_copy_packet(ProfWriter *writer, const struct prof_file *file, guint64 offset)
{
    guint8 *packet = prof_writer_get_packer(writer)->packet;
    struct prof_header header;
    int code = prof_file_read(file, offset, packet, PROF_HEADER_BYTES);
    if (code || !prof_header_read(packet, &header))
        return code ? code : -EIO;
    code = prof_file_read(file, offset, packet, PROF_HEADER_BYTES + header.stored_bytes);
    if (!code)
        prof_writer_add(writer, PROF_HEADER_BYTES + header.stored_bytes);
    return code;
}

void prof_writer_add_bookmarks(ProfWriter *writer, const GPtrArray *bookmarks)
{
    G_STATIC_ASSERT(PROF_BOOKMARK_LIMIT * (PROF_BOOKMARK_NOTE_SIZE + 20) <= PROF_PAYLOAD_MAX_BYTES);
    if (bookmarks->len == 0)
        return;
    struct prof_packer *packer = prof_writer_get_packer(writer);
    for (guint i = 0; i < MIN(bookmarks->len, PROF_BOOKMARK_LIMIT); i++) {
        const ProfBookmark *bookmark = bookmarks->pdata[i];
        packer->at =
            prof_bookmark_put(packer->at, &(struct prof_bookmark){bookmark->time_ns,
                                                                  bookmark->color, bookmark->note});
    }
    prof_writer_add(writer, prof_packer_seal(packer, PROF_PACKET_BOOKMARKS, 0));
}

void prof_writer_begin_run(ProfWriter *writer, const struct prof_track *track,
                           const struct prof_open_block *open, guint32 depth)
{
    prof_track_writer_restore(&writer->state, track, open, depth);
    writer->run = prof_run_open(&writer->state, &writer->columns, 0);
}

void prof_writer_keep_columns(ProfWriter *writer, const struct prof_run *source)
{
    writer->kept = source->whole;
}

/* A run's columns may be in any order, so these go first. */
static void put_kept_columns(ProfWriter *writer)
{
    gsize room = MOST_UNKNOWN_BYTES;
    for (struct prof_bytes *kept = &writer->kept; prof_bytes_left(kept) > 1;) {
        const guint8 *column = kept->at;
        guint64 tag = prof_get_varint(kept);
        prof_get_slice(kept);
        gsize size = (gsize)(kept->at - column);
        if (tag >= PROF_COLUMNS && size <= room) {
            writer->records->at = prof_put_bytes(writer->records->at, column, size);
            room -= size;
        }
    }
}

gboolean prof_writer_is_run_full(const ProfWriter *writer)
{
    return prof_run_records(&writer->run) >= PACKET_RECORDS || !prof_run_has_room(&writer->run);
}

struct prof_run_writer *prof_writer_get_run(ProfWriter *writer)
{
    if (G_UNLIKELY(prof_writer_is_run_full(writer))) {
        prof_writer_end_run(writer, FALSE);
        writer->run = prof_run_open(&writer->state, &writer->columns, 0);
    }
    return &writer->run;
}

void prof_writer_restart_run(ProfWriter *writer, gint64 from_ns)
{
    prof_run_discard(writer->run);
    writer->run = prof_run_open(&writer->state, &writer->columns, from_ns);
}

void prof_writer_abandon_blocks(ProfWriter *writer, guint32 n, gint64 time_ns)
{
    prof_run_put(prof_writer_get_run(writer), PROF_CODE_NOTHING, time_ns);
    prof_writer_end_run(writer, FALSE);
    struct prof_open_block *outermost = &writer->state.open[writer->state.depth -= n];
    if (writer->state.depth > 0)
        outermost[-1].children_ns += writer->state.track.now_ns - outermost->begin_ns;
    writer->run = prof_run_open(&writer->state, &writer->columns, 0);
}

void prof_writer_set_cutoff(ProfWriter *writer, gint64 cutoff_ns)
{
    if (writer->state.track.cutoff_ns == cutoff_ns)
        return;
    prof_writer_end_run(writer, FALSE);
    writer->state.track.cutoff_ns = cutoff_ns;
    writer->run = prof_run_open(&writer->state, &writer->columns, 0);
}

void prof_writer_end_run(ProfWriter *writer, gboolean has_ended)
{
    gpointer id = GUINT_TO_POINTER(writer->state.track.id);
    if (g_hash_table_contains(writer->tracks, id))
        flush(writer);
    g_hash_table_add(writer->tracks, id);
    writer->state.track.ended = has_ended;
    writer->n_blocks += writer->run.blocks;
    writer->n_records += prof_run_records(&writer->run);
    put_kept_columns(writer);
    prof_run_close(writer->run, writer->records, NULL);
    if (writer->n_records >= PACKET_RECORDS ||
        prof_packer_used(writer->records) >= PROF_PAYLOAD_FULL_BYTES)
        flush(writer);
}
