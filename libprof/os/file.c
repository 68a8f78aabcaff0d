#include "os/file.h"

#include "os/memory.h"
#include "os/process.h"

#include <errno.h>
#include <stdio.h>

int prof_file_open_nameless(struct prof_file *file, const char *directory)
{
    char name[PROF_RANDOM_NAME_SIZE];
    PROF_AUTO_FREE char *path = prof_memory_new(PROF_PATH_SIZE);
    int error = path ? prof_random_name(name) : -ENOMEM;
    if (!error)
        error = prof_path_join(path, directory, name);
    if (!error)
        error = prof_file_open(file, path, PROF_FILE_CREATE_PRIVATE);
    if (!error)
        prof_file_remove(path);
    return error;
}

bool prof_file_is_locked(const char *path)
{
    struct prof_file file;
    bool is_locked = prof_file_open(&file, path, PROF_FILE_READ) == 0 && prof_file_is_in_use(&file);
    prof_file_close(&file);
    return is_locked;
}

int prof_path_join(char *path, const char *directory, const char *name)
{
    return snprintf(path, PROF_PATH_SIZE, "%s/%s", directory, name) < PROF_PATH_SIZE
               ? 0
               : -ENAMETOOLONG;
}
