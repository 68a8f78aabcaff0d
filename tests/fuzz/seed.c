/* Turns captures and mappings into parts, on the standard output: fuzz-seed FILE... */
#include "parts.h"

#include "format/chunk.h"
#include "reader/model/decoder.h"

#include <stdio.h>

enum {
    /* Fewer zeros than this stay in a stretch, so that the fields among them can be changed. */
    GAP_BYTES = 128
};

/* As parts of their own, a run's columns can change in length and still be read. */
static void add_columns(GByteArray *parts, struct prof_bytes *payload)
{
    while (prof_bytes_left(payload) > 0 && !payload->failed) {
        guint8 tag = (guint8)prof_get_varint(payload);
        struct prof_bytes nothing = {payload->at, payload->at, false};
        parts_add_column(parts, tag, tag == PROF_COLUMN_LAST ? nothing : prof_get_slice(payload));
    }
}

static void add_capture(GByteArray *parts, const guint8 *bytes, gsize size)
{
    g_autoptr(ProfDecoder) decoder = prof_decoder_new();
    struct prof_header header;
    gsize at = PROF_PREAMBLE_BYTES;
    gsize end = size < at ? 0 : at + prof_packets_measure(bytes + at, size - at, &(guint64){0});
    for (; at < end && prof_header_read(bytes + at, &header);
         at += PROF_HEADER_BYTES + header.stored_bytes) {
        struct prof_bytes payload =
            prof_decoder_unpack(decoder, &header, bytes + at + PROF_HEADER_BYTES);
        if (header.kind == PROF_PACKET_RECORDS)
            add_columns(parts, &payload);
        parts_add_packet(parts, (guint8)header.kind, payload);
    }
}

static void add_stretches(GByteArray *parts, const guint8 *bytes, gsize from, gsize to)
{
    for (gsize begin = from; begin < to; begin++) {
        if (bytes[begin] == 0)
            continue;
        gsize end = begin + 1;
        for (gsize at = end; at < to && at - end < GAP_BYTES; at++)
            end = bytes[at] ? at + 1 : end;
        parts_add_stretch(parts, (guint32)begin, bytes + begin, end - begin);
        begin = end;
    }
}

/* Free chunks are left out, but for the size that leads to the next piece. */
static void add_mapping(GByteArray *parts, const guint8 *bytes, gsize size)
{
    struct prof_chunk chunk;
    for (gsize at = 0; size - at >= sizeof chunk; at += chunk.piece.size_bytes) {
        memcpy(&chunk, bytes + at, sizeof chunk);
        if (chunk.piece.size_bytes == 0 || chunk.piece.size_bytes > size - at)
            break;
        gboolean is_free = chunk.piece.kind == PROF_PIECE_CHUNK && chunk.track == 0;
        add_stretches(parts, bytes, at,
                      at + (is_free ? sizeof chunk.piece : chunk.piece.size_bytes));
    }
    if (size > 0)
        parts_add_stretch(parts, (guint32)size - 1, bytes + size - 1, 1);
}

int main(int argc, char **argv)
{
    g_autoptr(GByteArray) parts = g_byte_array_new();
    for (int i = 1; i < argc; i++) {
        g_autoptr(GError) error = NULL;
        g_autofree char *bytes = NULL;
        gsize size;
        if (!g_file_get_contents(argv[i], &bytes, &size, &error)) {
            g_printerr("%s\n", error->message);
            return 1;
        }
        if (g_str_has_suffix(argv[i], PROF_MAPPING_SUFFIX))
            add_mapping(parts, (guint8 *)bytes, size);
        else
            add_capture(parts, (guint8 *)bytes, size);
    }
    return parts->len == 0 || fwrite(parts->data, parts->len, 1, stdout) != 1;
}
