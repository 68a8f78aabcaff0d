#include "reader/index/load.h"

#include "reader/index/guard.h"
#include "reader/index/indexer.h"
#include "reader/index/store.h"

static gboolean index_all(ProfIndexer *indexer, ProfCapture *capture, const ProfProgress *progress,
                          GError **error)
{
    ProfGuard guard;
    if (!prof_guard_init(&guard, error))
        return FALSE;
    for (int step; (step = prof_indexer_step(indexer, capture->size_bytes, error)) != 0;)
        if (step < 0 || !prof_guard_check(&guard, capture, progress, error) ||
            !prof_progress_go_on(progress, capture->figures.indexed_bytes, capture->size_bytes,
                                 error))
            return FALSE;
    return TRUE;
}

gboolean prof_capture_index(ProfCapture *capture, const ProfProgress *progress, GError **error)
{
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
