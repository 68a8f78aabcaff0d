#include "parts.h"

#include "os/file.h"

static const guint8 separator[] = {0xa7, 'C', 'U', 'T'};

void parts_add_packet(GByteArray *input, guint8 kind, struct prof_bytes payload)
{
    g_byte_array_append(input, &kind, 1);
    g_byte_array_append(input, payload.at, (guint)prof_bytes_left(&payload));
    g_byte_array_append(input, separator, sizeof separator);
}

void parts_add_column(GByteArray *input, guint8 tag, struct prof_bytes column)
{
    g_byte_array_append(input, &(guint8){PART_COLUMN}, 1);
    parts_add_packet(input, tag, column);
}

void parts_add_stretch(GByteArray *input, guint32 offset, const guint8 *bytes, gsize size)
{
    guint8 start[1 + sizeof offset] = {PART_STRETCH};
    prof_put_u32(start + 1, offset);
    g_byte_array_append(input, start, sizeof start);
    g_byte_array_append(input, bytes, (guint)size);
    g_byte_array_append(input, separator, sizeof separator);
}

/* FALSE at the end of the input. */
static gboolean next_part(struct prof_bytes *input, guint8 *kind, struct prof_bytes *body)
{
    if (prof_bytes_left(input) == 0)
        return FALSE;
    *kind = *input->at++;
    const guint8 *end = memmem(input->at, prof_bytes_left(input), separator, sizeof separator);
    *body = (struct prof_bytes){input->at, end ? end : input->end, false};
    input->at = end ? end + sizeof separator : input->end;
    return TRUE;
}

static struct prof_file create(const char *path)
{
    struct prof_file file;
    prof_file_remove(path);
    if (prof_file_open(&file, path, PROF_FILE_CREATE_PRIVATE) != 0)
        g_error("cannot create %s", path);
    return file;
}

static void put(const struct prof_file *file, guint64 offset, const void *bytes, gsize size)
{
    int code = prof_file_write(file, offset, bytes, size);
    if (code)
        g_error("cannot write an input: %s", g_strerror(-code));
}

static void put_column(struct prof_packer *packer, struct prof_bytes body)
{
    guint8 tag = prof_bytes_left(&body) > 0 ? *body.at++ : PROF_COLUMN_LAST;
    if (tag == PROF_COLUMN_LAST)
        *packer->at++ = tag;
    else
        prof_packer_put_column(packer, tag, body.at, prof_bytes_left(&body));
}

void parts_write_capture(const guint8 *input, gsize size, guint32 writer, const char *path)
{
    static struct prof_packer *packer;
    if (!packer)
        packer = g_malloc(prof_packer_size());
    prof_packer_init(packer);
    struct prof_file file = create(path);
    guint8 preamble[PROF_PREAMBLE_BYTES], kind;
    prof_preamble_write(preamble, writer);
    put(&file, 0, preamble, sizeof preamble);

    guint64 offset = sizeof preamble;
    for (struct prof_bytes rest = {input, input + size, false}, body;
         next_part(&rest, &kind, &body);) {
        if (kind == PART_STRETCH ||
            prof_packer_used(packer) + prof_bytes_left(&body) > PROF_PAYLOAD_FULL_BYTES)
            continue;
        if (kind == PART_COLUMN) {
            put_column(packer, body);
            continue;
        }
        packer->at = prof_put_bytes(packer->at, body.at, prof_bytes_left(&body));
        gsize packet_bytes = prof_packer_seal(packer, kind, 0);
        put(&file, offset, packer->packet, packet_bytes);
        offset += packet_bytes;
    }
    prof_file_close(&file);
}

void parts_write_mapping(const guint8 *input, gsize size, const char *path)
{
    struct prof_file file = create(path);
    guint8 kind;
    for (struct prof_bytes rest = {input, input + size, false}, body;
         next_part(&rest, &kind, &body);)
        if (kind == PART_STRETCH && prof_bytes_left(&body) > sizeof(guint32))
            put(&file, prof_load_u32(body.at) % PART_OFFSET_LIMIT, body.at + sizeof(guint32),
                prof_bytes_left(&body) - sizeof(guint32));
    prof_file_close(&file);
}

void parts_write_raw(const guint8 *input, gsize size, const char *path)
{
    struct prof_file file = create(path);
    put(&file, 0, input, size);
    prof_file_close(&file);
}
