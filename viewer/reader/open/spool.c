#include "reader/open/spool.h"

#include "os/directory.h"
#include "reader/model/capture-private.h"

#define ABANDONED_SPOOLS_MOST_BYTES ((guint64)16 << 30)
enum {
    ABANDONED_SPOOLS_KEPT = 4
};

ProfCapture *prof_capture_new_spool(GError **error)
{
    char directory[PROF_PATH_SIZE];
    int code = prof_directory_find(PROF_DIRECTORY_CACHE, directory);
    if (code) {
        prof_fail_on_file(error, "use", "a cache directory", code);
        return NULL;
    }
    prof_directory_prune(directory, PROF_SPOOL_SUFFIX, ABANDONED_SPOOLS_KEPT,
                         ABANDONED_SPOOLS_MOST_BYTES);

    g_autofree char *name = g_uuid_string_random();
    g_autofree char *path = g_strconcat(directory, "/", name, PROF_SPOOL_SUFFIX, NULL);
    struct prof_file file;
    code = prof_file_open(&file, path, PROF_FILE_CREATE_PRIVATE);
    if (code) {
        prof_fail_on_file(error, "write", path, code);
        return NULL;
    }
    prof_file_lock(&file, path);
    return prof_capture_new(path, file, TRUE);
}

void prof_capture_adopt_file(ProfCapture *capture)
{
    if (prof_file_lock(&capture->file, capture->path) == 0)
        capture->is_spool = TRUE;
}

void prof_capture_keep_file(ProfCapture *capture)
{
    capture->is_spool = FALSE;
}
