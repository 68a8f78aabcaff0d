#include "formats/import.h"

#include "formats/chrome/chrome.h"
#include "formats/easy/easy.h"
#include "reader/open/file.h"

enum {
    SNIFFED_BYTES = 1 << 16
};

/* A capture of ours that has been compressed. */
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

static ProfImportFunc *sniff(ProfInput *input)
{
    gsize size;
    const guint8 *bytes = prof_input_peek(input, SNIFFED_BYTES, &size);
    struct prof_preamble preamble;
    if (prof_preamble_read(bytes, size, &preamble) == PROF_PREAMBLE_WHOLE)
        return unpack;
    return prof_is_easy(bytes, size)                         ? prof_import_easy
           : prof_is_chrome(bytes, MIN(size, SNIFFED_BYTES)) ? prof_import_chrome
                                                             : NULL;
}

static gboolean recognises(const struct prof_file *file)
{
    g_autoptr(ProfInput) input = prof_input_new(file, "", NULL);
    return sniff(input) != NULL;
}

static gboolean convert(const struct prof_file *from, const char *path, const struct prof_file *to,
                        const ProfProgress *progress, GError **error)
{
    ProfProgress reading = prof_progress_part(progress, 0, 2),
                 writing = prof_progress_part(progress, 1, 2);
    g_autoptr(ProfInput) input = prof_input_new(from, path, &reading);
    ProfImportFunc *import = sniff(input);
    return prof_input_check(input, error) &&
           (import
                ? import(input, to, &writing, error)
                : prof_fail(error, PROF_ERROR_FORMAT, "%s has changed since it was opened", path));
}

void prof_import_register(void)
{
    static const ProfImporter importer = {recognises, convert, prof_bridge_easy};
    prof_set_importer(&importer);
}
