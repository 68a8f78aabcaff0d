#include "capture/file.h"

#include "capture/index/guard.h"
#include "capture/index/indexer.h"
#include "capture/index/store.h"
#include "capture/live/parts.h"
#include "capture/live/programs.h"
#include "capture/live/recovery.h"
#include "capture/words.h"

#define SPOOL_SUFFIX ".live.prof"
#define ABANDONED_SPOOLS_MOST_BYTES ((guint64)16 << 30)
enum {
    ABANDONED_SPOOLS_KEPT = 4
};

static const ProfImporter *importer;

void prof_set_importer(const ProfImporter *given)
{
    importer = given;
}

const ProfImporter *prof_get_importer(void)
{
    return importer;
}

gboolean prof_open_scratch(struct prof_file *file, GError **error)
{
    char directory[PROF_PATH_SIZE];
    int code = prof_directory_find(PROF_DIRECTORY_CACHE, directory);
    code = code ? code : prof_file_open_nameless(file, directory);
    return !code || prof_fail_on_file(error, "use", "a cache directory", code);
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

static gboolean open_file(ProfCapture *capture, GError **error)
{
    int code = prof_file_open(&capture->file, capture->path, PROF_FILE_READ);
    if (code)
        return prof_fail_on_file(error, "open", capture->path, code);
    capture->size_bytes = prof_file_size(&capture->file);
    capture->is_being_written = prof_file_is_in_use(&capture->file);
    return check_preamble(capture, error);
}

ProfCapture *prof_capture_open(const char *path, GError **error)
{
    g_autoptr(ProfCapture) capture = prof_capture_new(path, (struct prof_file){.fd = -1}, FALSE);
    capture->parts = prof_parts_find(path);
    return capture->parts || open_file(capture, error) ? g_steal_pointer(&capture) : NULL;
}

static gboolean collect_parts(ProfCapture *capture, const ProfProgress *progress, GError **error)
{
    g_autoptr(ProfParts) parts = g_steal_pointer(&capture->parts);
    struct prof_file copy = {0};
    if (!prof_parts_collect(parts, &copy, progress, error))
        return FALSE;
    PROF_CAPTURE_LOCKED(capture);
    if (!copy.is_open)
        return open_file(capture, error);
    capture->file = copy;
    capture->size_bytes = prof_file_size(&copy);
    capture->is_copy = capture->is_being_written = TRUE;
    return TRUE;
}

static gboolean import(ProfCapture *capture, const ProfProgress *progress, GError **error)
{
    gboolean is_converted =
        importer->convert(&capture->foreign, capture->path, &capture->file, progress, error);
    prof_file_close(&capture->foreign);
    PROF_CAPTURE_LOCKED(capture);
    capture->size_bytes = prof_file_size(&capture->file);
    return is_converted && check_preamble(capture, error);
}

gboolean prof_capture_prepare(ProfCapture *capture, const ProfProgress *progress, GError **error)
{
    return (!capture->parts || collect_parts(capture, progress, error)) &&
           (!capture->foreign.is_open || import(capture, progress, error)) &&
           prof_capture_recover(capture, progress, error);
}

ProfCapture *prof_capture_new_spool(GError **error)
{
    char directory[PROF_PATH_SIZE];
    int code = prof_directory_find(PROF_DIRECTORY_CACHE, directory);
    if (code) {
        prof_fail_on_file(error, "use", "a cache directory", code);
        return NULL;
    }
    prof_directory_prune(directory, SPOOL_SUFFIX, ABANDONED_SPOOLS_KEPT,
                         ABANDONED_SPOOLS_MOST_BYTES);

    g_autofree char *name = g_uuid_string_random();
    g_autofree char *path = g_strconcat(directory, "/", name, SPOOL_SUFFIX, NULL);
    struct prof_file file;
    code = prof_file_open(&file, path, PROF_FILE_CREATE_PRIVATE);
    if (code) {
        prof_fail_on_file(error, "write", path, code);
        return NULL;
    }
    prof_file_lock(&file, path);
    return prof_capture_new(path, file, TRUE);
}

GStrv prof_list_abandoned_spools(void)
{
    return prof_list_own_files(PROF_DIRECTORY_CACHE, SPOOL_SUFFIX, FALSE);
}

gboolean prof_capture_read_info(ProfCapture *capture, ProfDecoder *decoder, struct prof_info *info,
                                guint64 *end)
{
    guint8 bytes[PROF_HEADER_BYTES];
    struct prof_header header;
    if (prof_file_read(&capture->file, PROF_PREAMBLE_BYTES, bytes, sizeof bytes) != 0 ||
        !prof_header_read(bytes, &header) || header.kind != PROF_PACKET_INFO)
        return FALSE;
    *end = PROF_PREAMBLE_BYTES + PROF_HEADER_BYTES + header.stored_bytes;
    struct prof_cursor payload = prof_decoder_read(decoder, &capture->file, PROF_PREAMBLE_BYTES);
    return prof_info_read(&payload, info);
}

static gboolean index_all(ProfIndexer *indexer, ProfCapture *capture, const ProfProgress *progress,
                          GError **error)
{
    ProfGuard guard;
    if (!prof_guard_init(&guard, error))
        return FALSE;
    for (int step; (step = prof_indexer_step(indexer, capture->size_bytes, error)) != 0;)
        if (step < 0 || !prof_guard_check(&guard, capture, progress, error) ||
            !prof_progress_go_on(progress, capture->indexed_bytes, capture->size_bytes, error))
            return FALSE;
    return TRUE;
}

gboolean prof_capture_load(ProfCapture *capture, const ProfProgress *whole, GError **error)
{
    /* Converting takes far longer than indexing. */
    ProfProgress converting = prof_progress_part(whole, 0, 1),
                 rest = prof_progress_part(whole, 9, 10);
    converting.after += (1 - converting.before - converting.after) / 10;
    const ProfProgress *progress = capture->foreign.is_open || capture->parts ? &rest : whole;
    if (!prof_capture_prepare(capture, &converting, error))
        return FALSE;
    guint64 key = prof_index_key(capture);
    gboolean is_at_rest = !capture->is_copy && !capture->is_imported &&
                          !capture->is_being_written &&
                          capture->size_bytes == prof_file_size(&capture->file);
    capture->stamp = is_at_rest && !capture->is_spool ? prof_capture_read_stamp(capture) : 0;
    if (is_at_rest && prof_index_restore(capture, key))
        return TRUE;
    g_autoptr(ProfIndexer) indexer = prof_indexer_new(capture);
    if (!index_all(indexer, capture, progress, error))
        return FALSE;
    prof_indexer_finish(indexer);
    if (is_at_rest && key == prof_index_key(capture))
        prof_index_store(capture, key);
    return TRUE;
}
