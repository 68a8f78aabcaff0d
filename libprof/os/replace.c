#include "os/replace.h"

#include "os/process.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Finds the file that `path` leads to, and its permissions, or -1 for those if there is none. */
static int inspect(const char *path, char *real_path, int *permissions)
{
    *permissions = -1;
    if (!realpath(path, real_path)) {
        if (errno != ENOENT || !*path)
            return -errno;
        return snprintf(real_path, PROF_PATH_SIZE, "%s", path) < PROF_PATH_SIZE ? 0 : -ENAMETOOLONG;
    }
    struct stat status;
    if (stat(real_path, &status) != 0)
        return -errno;
    if (!S_ISREG(status.st_mode))
        return S_ISDIR(status.st_mode) ? -EISDIR : -ESPIPE;
    *permissions = (int)(status.st_mode & 0777);
    return eaccess(real_path, W_OK) == 0 ? 0 : -errno;
}

int prof_replace_begin(struct prof_replacement *replacement, const char *path)
{
    int permissions;
    char name[PROF_RANDOM_NAME_SIZE];
    int error = inspect(path, replacement->path, &permissions);
    if (!error)
        error = prof_random_name(name);
    if (error)
        return error;

    const char *slash = strrchr(replacement->path, '/');
    int directory_length = slash ? (int)(slash + 1 - replacement->path) : 0;
    if (snprintf(replacement->draft_path, PROF_PATH_SIZE, "%.*s.prof-%s", directory_length,
                 replacement->path, name) >= PROF_PATH_SIZE)
        return -ENAMETOOLONG;

    error = prof_file_open(&replacement->file, replacement->draft_path,
                           permissions < 0 ? PROF_FILE_CREATE : PROF_FILE_CREATE_PRIVATE);
    if (error)
        return error;
    if (permissions >= 0)
        fchmod(replacement->file.fd, (mode_t)permissions);
    prof_file_lock(&replacement->file, replacement->draft_path);
    return 0;
}

int prof_replace_commit(struct prof_replacement *replacement, bool durable)
{
    if ((!durable || fsync(replacement->file.fd) == 0) &&
        rename(replacement->draft_path, replacement->path) == 0)
        return 0;
    int error = -errno;
    prof_replace_cancel(replacement);
    return error;
}

void prof_replace_cancel(struct prof_replacement *replacement)
{
    prof_file_remove(replacement->draft_path);
    prof_file_close(&replacement->file);
}

int prof_replace_finish(struct prof_replacement *replacement, int error)
{
    if (error)
        prof_replace_cancel(replacement);
    else
        error = prof_replace_commit(replacement, true);
    prof_file_unlock(&replacement->file);
    prof_file_close(&replacement->file);
    return error;
}
