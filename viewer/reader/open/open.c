#include "reader/open/open.h"

#include "reader/model/capture-private.h"
#include "reader/open/parts.h"

static gboolean collect_parts(ProfCapture *capture, const ProfProgress *progress, GError **error)
{
    g_autoptr(ProfParts) parts = prof_parts_find(capture->path);
    struct prof_file copy = {0};
    capture->collect = NULL;
    if (parts && !prof_parts_collect(parts, &copy, progress, error))
        return FALSE;
    PROF_CAPTURE_CHANGING(capture);
    if (!copy.is_open)
        return prof_capture_take_path(capture, error);
    capture->file = copy;
    capture->size_bytes = prof_file_size(&copy);
    capture->is_copy = capture->is_being_written = TRUE;
    return TRUE;
}

ProfCapture *prof_capture_open(const char *path, GError **error)
{
    g_autoptr(ProfParts) parts = prof_parts_find(path);
    if (!parts)
        return prof_capture_open_file(path, error);
    ProfCapture *capture = prof_capture_new(path, (struct prof_file){.fd = -1}, FALSE);
    capture->collect = collect_parts;
    return capture;
}

gboolean prof_fill_with_merge(const struct prof_file *file, const char *path, gpointer data,
                              const ProfProgress *progress, GError **error)
{
    static const ProfOpener opener = {prof_capture_open, prof_capture_prepare};
    return prof_splice_merge(file, path, data, &opener, progress, error);
}

gboolean prof_capture_fill_with_merge(ProfCapture *spool, const ProfMerge *merge,
                                      const ProfProgress *progress, GError **error)
{
    if (!prof_fill_with_merge(&spool->file, spool->path, (gpointer)merge, progress, error))
        return FALSE;
    PROF_CAPTURE_CHANGING(spool);
    spool->size_bytes = prof_file_size(&spool->file);
    return TRUE;
}
