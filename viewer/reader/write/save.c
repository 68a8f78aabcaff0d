#include "reader/write/save.h"

#include "os/replace.h"
#include "reader/model/bookmarks.h"
#include "reader/model/capture-private.h"
#include "reader/write/symbols.h"

#include <errno.h>

static gboolean begin_saving(struct prof_replacement *replacement, const char *path, GError **error)
{
    int code = prof_file_is_locked(path) ? -EBUSY : prof_replace_begin(replacement, path);
    if (code)
        prof_fail_on_file(error, "write", path, code);
    return code == 0;
}

gboolean prof_check_writable(const char *path, GError **error)
{
    struct prof_replacement replacement;
    if (!begin_saving(&replacement, path, error))
        return FALSE;
    prof_replace_cancel(&replacement);
    return TRUE;
}

gboolean prof_save_with(const char *path, ProfFillFunc *fill, gpointer data,
                        const ProfProgress *progress, GError **error)
{
    struct prof_replacement replacement;
    if (!begin_saving(&replacement, path, error))
        return FALSE;
    if (!fill(&replacement.file, path, data, progress, error)) {
        prof_replace_cancel(&replacement);
        return FALSE;
    }
    int code = prof_replace_finish(&replacement, 0);
    return !code || prof_fail_on_file(error, "write", path, code);
}

static gboolean fill_with_text(const struct prof_file *file, const char *path, gpointer text,
                               const ProfProgress *progress G_GNUC_UNUSED, GError **error)
{
    int code = prof_file_write(file, 0, text, strlen(text));
    return !code || prof_fail_on_file(error, "write", path, code);
}

gboolean prof_save_text(const char *path, const char *text, GError **error)
{
    return prof_save_with(path, fill_with_text, (gpointer)text, NULL, error);
}

typedef struct {
    ProfCapture *capture;
    ProfWriter *writer;
    guint64 size_bytes;
    const ProfProgress *progress;
} Copy;

static gboolean copy_bytes(const Copy *copy, guint64 from, guint64 to, GError **error)
{
    struct prof_packer *packer = prof_writer_get_packer(copy->writer);
    for (guint64 n; from < to && !prof_writer_has_failed(copy->writer); from += n) {
        n = MIN(to - from, sizeof packer->packet);
        if (!prof_progress_go_on(copy->progress, from, copy->size_bytes, error))
            return FALSE;
        int code = prof_file_read(&copy->capture->file, from, packer->packet, n);
        if (code)
            return prof_fail_on_file(error, "read", copy->capture->path, code);
        prof_writer_add(copy->writer, n);
    }
    return TRUE;
}

/* The bookmarks and any new symbols come right after the info, where a cut end cannot hide them. */
gboolean prof_fill_with_copy(const struct prof_file *file, const char *path, gpointer data,
                             const ProfProgress *progress, GError **error)
{
    ProfCapture *capture = data;
    g_autoptr(ProfDecoder) decoder = prof_decoder_new();
    struct prof_info info;
    guint64 info_end;
    gboolean has_info = prof_capture_read_info(capture, decoder, &info, &info_end);
    g_autoptr(ProfWriter) writer = prof_writer_new(file, has_info ? &info : NULL);

    prof_capture_lock(capture);
    g_autoptr(GPtrArray) bookmarks = prof_bookmarks_dup(capture, PROF_ALL_TIME, 0);
    gboolean is_growing = capture->figures.ending == PROF_ENDING_UNKNOWN,
             needs_end = is_growing && !capture->has_cut_input,
             has_died = capture->figures.has_died;
    Copy copy = {capture, writer, is_growing ? capture->figures.indexed_bytes : capture->size_bytes,
                 progress};
    guint64 first = has_info ? info_end : PROF_PREAMBLE_BYTES;
    guint64 skip_from = MAX(capture->bookmarks_offset, first),
            skip_to = MAX(capture->bookmarks_end, first);
    prof_capture_unlock(capture);

    prof_writer_add_bookmarks(writer, bookmarks);
    g_autoptr(GHashTable) addresses = prof_capture_dup_addresses(capture, progress, error);
    if (!addresses)
        return FALSE;
    prof_writer_add_symbols(writer, capture, addresses, TRUE);
    if (!prof_capture_check_file(capture, error) || !copy_bytes(&copy, first, skip_from, error) ||
        !copy_bytes(&copy, skip_to, copy.size_bytes, error))
        return FALSE;
    if (needs_end)
        prof_writer_add(writer, prof_end_pack(prof_writer_get_packer(writer), has_died));
    int code = prof_writer_finish(writer, &copy.size_bytes);
    return !code || prof_fail_on_file(error, "write", path, code);
}

gboolean prof_capture_save(ProfCapture *capture, const char *path, const ProfProgress *progress,
                           GError **error)
{
    return prof_save_with(path, prof_fill_with_copy, capture, progress, error);
}
