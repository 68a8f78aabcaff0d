#include "reader/open/file.h"

#include "base/scratch.h"
#include "base/words.h"
#include "reader/index/load.h"
#include "reader/model/capture-private.h"
#include "reader/open/recovery.h"

static const ProfImporter *importer;

void prof_set_importer(const ProfImporter *given)
{
    importer = given;
}

const ProfImporter *prof_get_importer(void)
{
    return importer;
}

static gboolean begin_import(ProfCapture *capture, GError **error)
{
    capture->is_imported = TRUE;
    capture->is_being_written = FALSE;
    capture->foreign = capture->file;
    capture->file = (struct prof_file){0};
    return prof_open_scratch(&capture->file, error);
}

static gboolean check_preamble(ProfCapture *capture, GError **error)
{
    const struct prof_file *file = &capture->file;
    const char *path = capture->path;
    guint8 bytes[PROF_PREAMBLE_BYTES];
    gsize size = (gsize)MIN(prof_file_size(file), sizeof bytes);
    int code = prof_file_read(file, 0, bytes, size);
    if (code)
        return prof_fail_on_file(error, "read", path, code);

    struct prof_preamble preamble;
    enum prof_preamble_status status = prof_preamble_read(bytes, size, &preamble);
    capture->is_output = status == PROF_PREAMBLE_WHOLE && preamble.writer != 0;
    if (status != PROF_PREAMBLE_FOREIGN)
        return status == PROF_PREAMBLE_CUT || prof_check_version(preamble.version, path, error);

    if (!capture->is_imported && importer && importer->recognises(file))
        return begin_import(capture, error);
    g_autofree char *name = prof_printable(path);
    gboolean is_converted = size >= 8 && memmem(bytes, 8, "PROF", 4) && !g_ascii_isprint(bytes[0]);
    g_set_error(error, PROF_ERROR, PROF_ERROR_FORMAT, "%s is not a prof capture: %s", name,
                is_converted ? "it seems to have been altered by being copied as text"
                : size >= 2 &&
                        (memcmp(bytes, "\xff\xfe", 2) == 0 || memcmp(bytes, "\xfe\xff", 2) == 0)
                    ? "it is text in UTF-16, and a trace must be in UTF-8"
                    : "it does not begin as one does, nor as easy_profiler's or a Chrome trace");
    return FALSE;
}

gboolean prof_capture_take_path(ProfCapture *capture, GError **error)
{
    int code = prof_file_open(&capture->file, capture->path, PROF_FILE_READ);
    if (code)
        return prof_fail_on_file(error, "open", capture->path, code);
    capture->size_bytes = prof_file_size(&capture->file);
    capture->is_being_written = prof_file_is_in_use(&capture->file);
    return check_preamble(capture, error);
}

ProfCapture *prof_capture_open_file(const char *path, GError **error)
{
    g_autoptr(ProfCapture) capture = prof_capture_new(path, (struct prof_file){.fd = -1}, FALSE);
    return prof_capture_take_path(capture, error) ? g_steal_pointer(&capture) : NULL;
}

static gboolean import(ProfCapture *capture, const ProfProgress *progress, GError **error)
{
    gboolean is_converted =
        importer->convert(&capture->foreign, capture->path, &capture->file, progress, error);
    prof_file_close(&capture->foreign);
    PROF_CAPTURE_CHANGING(capture);
    capture->size_bytes = prof_file_size(&capture->file);
    return is_converted && check_preamble(capture, error);
}

gboolean prof_capture_prepare(ProfCapture *capture, const ProfProgress *progress, GError **error)
{
    return (!capture->collect || capture->collect(capture, progress, error)) &&
           (!capture->foreign.is_open || import(capture, progress, error)) &&
           prof_capture_recover(capture, progress, error);
}

gboolean prof_capture_load(ProfCapture *capture, const ProfProgress *whole, GError **error)
{
    /* Converting takes far longer than indexing. */
    ProfProgress converting = prof_progress_part(whole, 0, 1),
                 rest = prof_progress_part(whole, 9, 10);
    converting.after += (1 - converting.before - converting.after) / 10;
    const ProfProgress *progress = capture->foreign.is_open || capture->collect ? &rest : whole;
    return prof_capture_prepare(capture, &converting, error) &&
           prof_capture_index(capture, progress, error);
}
