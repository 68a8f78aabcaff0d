/* A capture of ours comes this way only if it has been compressed. */
#include "formats/format.h"

static gboolean recognises(const guint8 *bytes, gsize size)
{
    struct prof_preamble preamble;
    return prof_preamble_read(bytes, size, &preamble) == PROF_PREAMBLE_WHOLE;
}

static gboolean unpack(ProfInput *input, const struct prof_file *file,
                       const ProfProgress *writing G_GNUC_UNUSED, GError **error)
{
    for (gsize size = 1; size > 0; prof_input_skip(input, size)) {
        const guint8 *bytes = prof_input_peek(input, 1, &size);
        int code = prof_file_write(file, prof_input_tell(input), bytes, size);
        if (code)
            return prof_fail_on_file(error, "write", "a file in the cache directory", code);
    }
    return prof_input_check(input, error);
}

const ProfFormat prof_format_own = {"prof", ".prof", recognises, .import = unpack};
