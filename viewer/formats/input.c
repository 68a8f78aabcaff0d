#include "formats/input.h"

#include "format/bytes.h"

#include <zstd.h>

enum {
    /* yajl reads a long text again from its start for each buffer that it is given. */
    BUFFER_BYTES = 4 << 20
};

typedef struct {
    gsize from, to;
    guint8 bytes[BUFFER_BYTES];
} Buffer;

struct ProfInput {
    const struct prof_file *file;
    const char *name;
    const ProfProgress *progress;
    guint64 read_bytes, size_bytes, offset;
    guint64 n_newlines; /* in what has been skipped */
    GConverter *gzip;
    gboolean is_between_members;
    ZSTD_DCtx *zstd;
    GError *error;
    Buffer packed, plain;
};

static void move_to_front(Buffer *buffer)
{
    memmove(buffer->bytes, buffer->bytes + buffer->from, buffer->to -= buffer->from);
    buffer->from = 0;
}

/* FALSE if there is no more. */
static gboolean read_more(ProfInput *input, Buffer *buffer)
{
    move_to_front(buffer);
    gsize size = (gsize)MIN(BUFFER_BYTES - buffer->to, input->size_bytes - input->read_bytes);
    int code = prof_file_read(input->file, input->read_bytes, buffer->bytes + buffer->to, size);
    if (code)
        return prof_fail_on_file(&input->error, "read", input->name, code);
    buffer->to += size;
    input->read_bytes += size;
    return size > 0;
}

ProfInput *prof_input_new(const struct prof_file *file, const char *name,
                          const ProfProgress *progress)
{
    ProfInput *input = g_new0(ProfInput, 1);
    input->file = file;
    input->name = name;
    input->progress = progress;
    input->size_bytes = prof_file_size(file);
    guint8 magic[4] = {0};
    prof_file_read(file, 0, magic, sizeof magic);
    if (memcmp(magic, "\x1f\x8b", 2) == 0)
        input->gzip = G_CONVERTER(g_zlib_decompressor_new(G_ZLIB_COMPRESSOR_FORMAT_GZIP));
    else if (prof_load_u32(magic) == ZSTD_MAGICNUMBER ||
             (prof_load_u32(magic) & ZSTD_MAGIC_SKIPPABLE_MASK) == ZSTD_MAGIC_SKIPPABLE_START)
        input->zstd = ZSTD_createDCtx();
    return input;
}

void prof_input_free(ProfInput *input)
{
    if (!input)
        return;
    g_clear_object(&input->gzip);
    ZSTD_freeDCtx(input->zstd);
    g_clear_error(&input->error);
    g_free(input);
}

/* These two return what is wrong with the bytes, or NULL. */

static const char *unpack_zstd(ProfInput *input)
{
    ZSTD_inBuffer in = {input->packed.bytes, input->packed.to, input->packed.from};
    ZSTD_outBuffer out = {input->plain.bytes, BUFFER_BYTES, input->plain.to};
    size_t result = ZSTD_decompressStream(input->zstd, &out, &in);
    input->packed.from = in.pos;
    input->plain.to = out.pos;
    return ZSTD_isError(result) ? ZSTD_getErrorName(result) : NULL;
}

static const char *unpack_gzip(ProfInput *input)
{
    Buffer *in = &input->packed, *out = &input->plain;
    /* Zeros may pad the file behind a member. */
    while (input->is_between_members && in->from < in->to && in->bytes[in->from] == 0)
        in->from++;
    input->is_between_members &= in->from == in->to;
    gsize n_read = 0, n_written = 0;
    g_autoptr(GError) error = NULL;
    GConverterResult result = g_converter_convert(
        input->gzip, in->bytes + in->from, in->to - in->from, out->bytes + out->to,
        BUFFER_BYTES - out->to, 0, &n_read, &n_written, &error);
    in->from += n_read;
    out->to += n_written;
    /* Files that were joined have several members. */
    if (result == G_CONVERTER_FINISHED) {
        g_converter_reset(input->gzip);
        input->is_between_members = TRUE;
    }
    return error && !g_error_matches(error, G_IO_ERROR, G_IO_ERROR_PARTIAL_INPUT)
               ? "it is not valid gzip"
               : NULL;
}

static gboolean unpack_more(ProfInput *input)
{
    move_to_front(&input->plain);
    gsize from = input->packed.from, to = input->plain.to;
    const char *fault = input->gzip ? unpack_gzip(input) : unpack_zstd(input);
    if (fault)
        return prof_fail(&input->error, PROF_ERROR_FORMAT, "cannot unpack %s: %s", input->name,
                         fault);
    return input->packed.from > from || input->plain.to > to || read_more(input, &input->packed);
}

const guint8 *prof_input_peek(ProfInput *input, gsize least, gsize *size)
{
    Buffer *plain = &input->plain;
    while (
        plain->to - plain->from < least && !input->error &&
        prof_progress_go_on(input->progress, input->read_bytes, input->size_bytes, &input->error) &&
        (input->gzip || input->zstd ? unpack_more(input) : read_more(input, plain))) {
    }
    *size = plain->to - plain->from;
    return plain->bytes + plain->from;
}

guint64 prof_input_find_line(const ProfInput *input, gsize ahead)
{
    guint64 line = 1 + input->n_newlines;
    const guint8 *at = input->plain.bytes + input->plain.from, *end = at + ahead;
    for (; at < end && (at = memchr(at, '\n', (gsize)(end - at))); at++)
        line++;
    return line;
}

void prof_input_skip(ProfInput *input, gsize size)
{
    input->n_newlines = prof_input_find_line(input, size) - 1;
    input->plain.from += size;
    input->offset += size;
}

const guint8 *prof_input_take(ProfInput *input, gsize size)
{
    gsize available;
    const guint8 *bytes = prof_input_peek(input, size, &available);
    if (available < size)
        return NULL;
    prof_input_skip(input, size);
    return bytes;
}

guint64 prof_input_tell(const ProfInput *input)
{
    return input->offset;
}

const char *prof_input_get_name(const ProfInput *input)
{
    return input->name;
}

gboolean prof_input_check(const ProfInput *input, GError **error)
{
    if (input->error)
        g_propagate_error(error, g_error_copy(input->error));
    return !input->error;
}
