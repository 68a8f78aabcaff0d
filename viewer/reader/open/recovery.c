#include "reader/open/recovery.h"

#include "base/scratch.h"
#include "reader/model/capture-private.h"
#include "reader/open/spool.h"

#include <errno.h>

enum {
    /* Whoever has the turn may have been stopped. After this long, a reader makes a copy of its
     * own. */
    TURN_PATIENCE_US = 5 * G_USEC_PER_SEC,
    TURN_PERIOD_US = 10000,
};

ProfRemains *prof_capture_find_remains(ProfCapture *capture)
{
    g_autoptr(ProfDecoder) decoder = prof_decoder_new();
    struct prof_info info;
    if (!prof_capture_read_info(capture, decoder, &info, &(guint64){0}))
        return NULL;
    capture->mapping_id = info.mapping_id;
    g_autofree char *directory = g_path_get_dirname(capture->path);
    return prof_remains_find(&info, directory, capture->file.owner);
}

gboolean prof_output_is_live(const char *path)
{
    struct prof_file file;
    if (prof_file_open(&file, path, PROF_FILE_READ) != 0)
        return FALSE;
    g_autoptr(ProfCapture) capture = prof_capture_new(path, file, FALSE);
    if (prof_file_is_in_use(&file))
        return TRUE;
    g_autoptr(ProfRemains) remains =
        prof_has_end_packet(&file) ? NULL : prof_capture_find_remains(capture);
    return remains && prof_remains_are_in_use(remains);
}

static bool goes_on(void *progress)
{
    return prof_progress_go_on(progress, 0, 1, NULL);
}

static gboolean fail(const char *path, int code, const ProfProgress *progress, GError **error)
{
    return prof_progress_go_on(progress, 0, 1, error) &&
           prof_fail(error, PROF_ERROR_FILE,
                     "cannot recover %s: %s. Its records are kept, so try again when there is room",
                     path, g_strerror(-code));
}

static gboolean wait_for_turn(const struct prof_file *file, gboolean is_shared,
                              const ProfProgress *progress)
{
    gint64 until_us = g_get_monotonic_time() + TURN_PATIENCE_US;
    while (!prof_file_take_turn(file, is_shared)) {
        if (g_get_monotonic_time() > until_us || !goes_on((gpointer)progress))
            return FALSE;
        g_usleep(TURN_PERIOD_US);
    }
    return TRUE;
}

/* In the cache directory or, if that is full too, in memory. */
static int recover_in_copy(ProfCapture *capture, ProfRemains *remains,
                           const struct prof_patience *patience)
{
    struct prof_file copy = {0};
    int code = prof_open_scratch(&copy, NULL) ? 0 : -ENOSPC;
    code = code ? code : prof_recover_copy(remains, &capture->file, &copy, patience);
    if (code == -ENOSPC || code == -EDQUOT) {
        prof_file_close(&copy);
        code = prof_file_open_memory(&copy);
        code = code ? code : prof_recover_copy(remains, &capture->file, &copy, patience);
    }
    if (!code) {
        PROF_CAPTURE_CHANGING(capture);
        prof_file_close(&capture->file);
        capture->file = copy;
        capture->is_copy = TRUE;
    } else {
        prof_file_close(&copy);
    }
    return code;
}

/* `writer` is open if it has the turn. */
static int recover_output(ProfCapture *capture, const struct prof_file *writer,
                          const struct prof_patience *patience)
{
    g_autoptr(ProfRemains) remains = prof_capture_find_remains(capture);
    capture->is_being_written = remains && prof_remains_are_in_use(remains);
    /* The head may have been read while the program still ran. */
    if (!remains || capture->is_being_written || !prof_remains_refresh(remains))
        return 0;
    int code = writer->is_open ? prof_recover_for_good(remains, writer, patience) : -EROFS;
    if (code && code != -ENODATA && code != -ECANCELED && !prof_has_end_packet(&capture->file))
        code = recover_in_copy(capture, remains, patience);
    /* A file that lacks what its program had written is read as far as it goes. */
    return code == -ENODATA || prof_has_end_packet(&capture->file) ? 0 : code;
}

static int recover_in_turn(ProfCapture *capture, const ProfProgress *progress)
{
    struct prof_file writer = {0};
    gboolean may_write = prof_file_open(&writer, capture->path, PROF_FILE_UPDATE) == 0 &&
                         writer.device == capture->file.device &&
                         writer.inode == capture->file.inode;
    if (!wait_for_turn(may_write ? &writer : &capture->file, !may_write, progress) || !may_write)
        prof_file_close(&writer);
    int code =
        recover_output(capture, &writer, &(struct prof_patience){goes_on, (gpointer)progress});
    prof_file_end_turn(&capture->file);
    prof_file_close(&writer);
    return code;
}

/* Nearly every output is whole and has no remains, and is not even opened for writing. */
static gboolean is_settled(ProfCapture *capture)
{
    if (!prof_has_end_packet(&capture->file))
        return FALSE;
    g_autoptr(ProfRemains) remains = prof_capture_find_remains(capture);
    return !remains;
}

gboolean prof_capture_recover(ProfCapture *capture, const ProfProgress *progress, GError **error)
{
    g_autoptr(ProfRemains) remains = g_steal_pointer(&capture->remains);
    if (!remains && !capture->is_output)
        return TRUE;
    capture->is_output = FALSE;
    capture->is_being_written = !remains && prof_file_is_in_use(&capture->file);
    int code = 0;
    if (remains)
        code = prof_recover_copy(remains, NULL, &capture->file,
                                 &(struct prof_patience){goes_on, (gpointer)progress});
    else if (!capture->is_being_written && !is_settled(capture))
        code = recover_in_turn(capture, progress);
    if (code)
        return fail(remains ? remains->path : capture->path, code, progress, error);
    PROF_CAPTURE_CHANGING(capture);
    capture->size_bytes = prof_file_size(&capture->file);
    return TRUE;
}

ProfCapture *prof_capture_open_remains(const char *path, GError **error)
{
    g_autoptr(ProfRemains) remains = prof_remains_open(path);
    if (!remains)
        prof_fail_on_file(error, "read", path,
                          g_file_test(path, G_FILE_TEST_EXISTS) ? -ENODATA : -ENOENT);
    else if (prof_remains_are_in_use(remains))
        prof_fail(error, PROF_ERROR_FILE, "%s belongs to a program that is still running", path);
    else if (!prof_remains_stand_alone(remains) && prof_remains_have_output(remains))
        prof_fail(error, PROF_ERROR_FILE, "%s has only the last records of %s: open that", path,
                  remains->head.output_path);
    else if (!prof_remains_stand_alone(remains))
        prof_fail(error, PROF_ERROR_FILE, "%s has no records: nothing was being kept", path);
    else {
        ProfCapture *capture = prof_capture_new_spool(error);
        if (capture)
            capture->remains = g_steal_pointer(&remains);
        return capture;
    }
    return NULL;
}
