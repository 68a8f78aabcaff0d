#include "os/replace.h"

#include "os/parts.h"
#include "os/process.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

int prof_replace_begin(struct prof_replacement *replacement, const char *path)
{
    char name[PROF_RANDOM_NAME_SIZE];
    int error = prof_os_resolve(path, replacement->path);
    if (!error)
        error = prof_random_name(name);
    if (error)
        return error;

    int directory_length = (int)(strrchr(replacement->path, '/') + 1 - replacement->path);
    if (snprintf(replacement->draft_path, PROF_PATH_SIZE, "%.*s.prof-%s", directory_length,
                 replacement->path, name) >= PROF_PATH_SIZE)
        return -ENAMETOOLONG;

    error = prof_file_create_like(&replacement->file, replacement->draft_path, replacement->path);
    if (!error)
        prof_file_lock(&replacement->file, replacement->draft_path);
    return error;
}

int prof_replace_commit(struct prof_replacement *replacement, bool durable)
{
    int error =
        prof_os_rename(&replacement->file, replacement->draft_path, replacement->path, durable);
    if (error)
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
