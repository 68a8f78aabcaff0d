#include "capture/file.h"

#include "capture/indexer.h"
#include "capture/words.h"
#include "os/replace.h"

#include <errno.h>

static gboolean check_preamble(const struct prof_file *file, const char *path, GError **error)
{
    guint8 bytes[PROF_PREAMBLE_BYTES];
    gsize size = (gsize)MIN(prof_file_size(file), sizeof bytes);
    int code = prof_file_read(file, 0, bytes, size);
    if (code)
        return prof_fail_on_file(error, "read", path, code);

    struct prof_preamble preamble;
    enum prof_preamble_status status = prof_preamble_read(bytes, size, &preamble);
    if (status != PROF_PREAMBLE_FOREIGN)
        return status == PROF_PREAMBLE_CUT || prof_check_version(preamble.version, path, error);

    g_autofree char *name = prof_printable(path);
    gboolean is_converted = size >= 8 && memmem(bytes, 8, "PROF", 4) && !g_ascii_isprint(bytes[0]);
    g_set_error(error, PROF_ERROR, PROF_ERROR_FORMAT, "%s is not a prof capture: %s", name,
                is_converted ? "it seems to have been altered by being copied as text"
                             : "it does not begin as one does");
    return FALSE;
}

ProfCapture *prof_capture_open(const char *path, GError **error)
{
    struct prof_file file;
    int code = prof_file_open(&file, path, PROF_FILE_READ);
    if (code) {
        prof_fail_on_file(error, "open", path, code);
        return NULL;
    }
    g_autoptr(ProfCapture) capture = prof_capture_new(path, file, FALSE);
    capture->is_being_written = prof_file_is_locked(path);
    return check_preamble(&file, path, error) ? g_steal_pointer(&capture) : NULL;
}

gboolean prof_progress_go_on(const ProfProgress *progress, guint64 done, guint64 all,
                             GError **error)
{
    if (progress && progress->report)
        progress->report((double)done / (double)all, progress->data);
    return !progress || !g_cancellable_set_error_if_cancelled(progress->cancellable, error);
}

gboolean prof_capture_load(ProfCapture *capture, const ProfProgress *progress, GError **error)
{
    g_autoptr(ProfIndexer) indexer = prof_indexer_new(capture);
    for (int step; (step = prof_indexer_step(indexer, capture->size_bytes, error)) != 0;)
        if (step < 0 ||
            !prof_progress_go_on(progress, capture->indexed_bytes, capture->size_bytes, error))
            return FALSE;
    prof_indexer_finish(indexer);
    return TRUE;
}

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

static gboolean copy(ProfCapture *capture, const struct prof_file *to, const char *path,
                     const ProfProgress *progress, GError **error)
{
    g_rec_mutex_lock(&capture->lock);
    gboolean needs_end = capture->ending == PROF_ENDING_UNKNOWN;
    guint64 size =
        needs_end ? MAX(capture->indexed_bytes, PROF_PREAMBLE_BYTES) : capture->size_bytes;
    g_rec_mutex_unlock(&capture->lock);

    g_autofree struct prof_packer *packer = g_malloc(prof_packer_size());
    prof_packer_init(packer);
    int code = 0;
    for (guint64 done = 0, n; !code && done < size; done += n) {
        n = MIN(size - done, sizeof packer->packet);
        if (!prof_progress_go_on(progress, done, size, error))
            return FALSE;
        if ((code = prof_file_read(&capture->file, done, packer->packet, n)))
            return prof_fail_on_file(error, "read", capture->path, code);
        code = prof_file_write(to, done, packer->packet, n);
    }
    if (!code && needs_end)
        code =
            prof_file_write(to, size, packer->packet, prof_packer_seal(packer, PROF_PACKET_END, 0));
    return !code || prof_fail_on_file(error, "write", path, code);
}

gboolean prof_capture_save(ProfCapture *capture, const char *path, const ProfProgress *progress,
                           GError **error)
{
    struct prof_replacement replacement;
    if (!begin_saving(&replacement, path, error))
        return FALSE;
    if (!copy(capture, &replacement.file, path, progress, error)) {
        prof_replace_cancel(&replacement);
        return FALSE;
    }
    int code = prof_replace_commit(&replacement, true);
    prof_file_close(&replacement.file);
    return !code || prof_fail_on_file(error, "write", path, code);
}
