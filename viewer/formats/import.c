#include "formats/import.h"

#include "formats/easy/easy.h"
#include "formats/format.h"
#include "reader/open/file.h"

enum {
    SNIFFED_BYTES = 1 << 16
};

static ProfImportFunc *sniff(ProfInput *input)
{
    gsize size;
    const guint8 *bytes = prof_input_peek(input, SNIFFED_BYTES, &size);
    for (const ProfFormat *const *format = prof_formats; *format; format++)
        if ((*format)->recognises && (*format)->recognises(bytes, MIN(size, SNIFFED_BYTES)))
            return (*format)->import;
    return NULL;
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
