#include "os/directory.h"

#include "os/memory.h"
#include "os/process.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static int make_private(char *path, const char *parent, const char *name)
{
    if (!parent || parent[0] != '/')
        return -ENOENT;
    int error = prof_path_join(path, parent, name);
    if (error)
        return error;

    struct stat status;
    if ((mkdir(path, 0700) != 0 && errno != EEXIST) || lstat(path, &status) != 0)
        return -errno;
    if (!S_ISDIR(status.st_mode) || status.st_uid != geteuid())
        return -EACCES;
    if ((status.st_mode & 0777) != 0700 && chmod(path, 0700) != 0)
        return -errno;
    return eaccess(path, W_OK) == 0 ? 0 : -errno;
}

static int make_cache(char *path)
{
    char fallback[PROF_PATH_SIZE];
    const char *parent = prof_environment("XDG_CACHE_HOME");
    const char *home = prof_environment("HOME");
    if (!parent && home && prof_path_join(fallback, home, ".cache") == 0)
        parent = fallback;
    if (parent && parent[0] == '/')
        mkdir(parent, 0700);
    return make_private(path, parent, "prof");
}

int prof_directory_find(enum prof_directory which, char *path)
{
    int error = which == PROF_DIRECTORY_CACHE
                    ? make_cache(path)
                    : make_private(path, prof_environment("XDG_RUNTIME_DIR"), "prof");
    if (!error)
        return 0;

    char name[32];
    (void)snprintf(name, sizeof name, "prof-%u", (unsigned)geteuid());
    if (which == PROF_DIRECTORY_MEMORY)
        return make_private(path, "/dev/shm", name);
    if (make_private(path, prof_environment("TMPDIR"), name) == 0)
        return 0;
    return make_private(path, "/tmp", name);
}

struct remains {
    char name[NAME_MAX + 1];
    struct timespec time;
    uint64_t bytes;
};

static int newest_first(const void *left, const void *right)
{
    const struct timespec *a = &((const struct remains *)left)->time;
    const struct timespec *b = &((const struct remains *)right)->time;
    if (a->tv_sec != b->tv_sec)
        return a->tv_sec > b->tv_sec ? -1 : 1;
    return (a->tv_nsec < b->tv_nsec) - (a->tv_nsec > b->tv_nsec);
}

static bool is_abandoned(const char *directory, const char *name, const char *suffix,
                         struct stat *status)
{
    char path[PROF_PATH_SIZE];
    size_t length = strlen(name);
    /* An owner locks its file before it writes, so an empty one may be about to be locked. */
    return length > strlen(suffix) && strcmp(name + length - strlen(suffix), suffix) == 0 &&
           prof_path_join(path, directory, name) == 0 && lstat(path, status) == 0 &&
           status->st_size > 0 && !prof_file_is_locked(path);
}

void prof_directory_prune(const char *path, const char *suffix, unsigned most_files,
                          uint64_t most_bytes)
{
    /* Each start looks at this many, and leaves at most one more, so the directory shrinks. */
    enum {
        AT_ONCE = 256
    };
    struct remains *found = prof_memory_new(AT_ONCE * sizeof *found);
    DIR *directory = found ? opendir(path) : NULL;
    if (!directory)
        goto free_found;

    size_t n = 0;
    for (struct dirent *entry; n < AT_ONCE && (entry = readdir(directory));) {
        struct stat status;
        if (is_abandoned(path, entry->d_name, suffix, &status)) {
            stpcpy(found[n].name, entry->d_name);
            found[n].time = status.st_mtim;
            found[n++].bytes = (uint64_t)status.st_blocks * 512;
        }
    }
    qsort(found, n, sizeof *found, newest_first);

    uint64_t bytes = 0;
    for (size_t i = 0; i < n; i++) {
        bytes += found[i].bytes;
        if (i >= most_files || (i > 0 && bytes > most_bytes))
            unlinkat(dirfd(directory), found[i].name, 0);
    }
    closedir(directory);
free_found:
    prof_memory_free(found);
}
