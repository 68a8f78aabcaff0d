#include "os/directory.h"

#include "os/memory.h"
#include "os/parts.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static bool copy_path(const char *directory, void *path)
{
    return memcpy(path, directory, strlen(directory) + 1);
}

int prof_directory_find(enum prof_directory which, char *path)
{
    return prof_directory_try_places(which, copy_path, path) ? 0 : -EACCES;
}

struct filter {
    const char *directory, *suffix;
    prof_entry_visitor *visit;
    void *data;
    struct prof_directory_entry entry;
    char path[PROF_PATH_SIZE];
};

static bool visit_if_abandoned(const char *name, void *data)
{
    struct filter *filter = data;
    size_t length = strlen(name), suffix_length = strlen(filter->suffix);
    if (length <= suffix_length || length >= sizeof filter->entry.name ||
        strcmp(name + length - suffix_length, filter->suffix) != 0 ||
        prof_path_join(filter->path, filter->directory, name) != 0 ||
        !prof_os_describe(filter->path, &filter->entry) || prof_file_is_locked(filter->path))
        return false;
    memcpy(filter->entry.name, name, length + 1);
    return filter->visit(&filter->entry, filter->path, filter->data);
}

void prof_directory_visit_abandoned(const char *directory, const char *suffix,
                                    prof_entry_visitor *visit, void *data)
{
    PROF_AUTO_FREE struct filter *filter = prof_memory_new(sizeof *filter);
    if (!filter)
        return;
    filter->directory = directory;
    filter->suffix = suffix;
    filter->visit = visit;
    filter->data = data;
    prof_os_list_directory(directory, visit_if_abandoned, filter);
}

/* Each start looks at this many, and leaves at most one more, so the directory shrinks. */
enum {
    AT_ONCE = 256
};

struct search {
    size_t n;
    char path[PROF_PATH_SIZE];
    struct prof_directory_entry found[AT_ONCE];
};

static bool take_entry(const struct prof_directory_entry *entry,
                       const char *path __attribute__((unused)), void *data)
{
    struct search *search = data;
    search->found[search->n++] = *entry;
    return search->n == AT_ONCE;
}

static int newest_first(const void *left, const void *right)
{
    const struct prof_directory_entry *a = left, *b = right;
    return (a->changed_ns < b->changed_ns) - (a->changed_ns > b->changed_ns);
}

void prof_directory_prune(const char *directory, const char *suffix, unsigned most_files,
                          uint64_t most_bytes)
{
    PROF_AUTO_FREE struct search *search = prof_memory_new(sizeof *search);
    if (!search)
        return;
    prof_directory_visit_abandoned(directory, suffix, take_entry, search);
    qsort(search->found, search->n, sizeof *search->found, newest_first);

    uint64_t bytes = 0;
    for (size_t i = 0; i < search->n; i++) {
        bytes += search->found[i].stored_bytes;
        if ((i >= most_files || (i > 0 && bytes > most_bytes)) &&
            prof_path_join(search->path, directory, search->found[i].name) == 0)
            prof_file_remove(search->path);
    }
}
