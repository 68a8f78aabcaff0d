/* What each system's folder gives to the source files in this one, and to nothing else. Those that
 * return an int give 0 or a negative errno. */
#pragma once

#include "os/directory.h"

/* Whether the system itself would keep time by the CPU's counter. */
bool prof_os_trusts_counter(void);

/* As the two functions of a struct prof_allocator. */
void *prof_os_map_pages(size_t size, void *user);
void prof_os_unmap_pages(void *memory, size_t size, void *user);

void prof_os_print_error(const char *line);

/* Calls `visit` with each name in the directory until that returns true, and says whether it did.
 */
bool prof_os_list_directory(const char *path, bool (*visit)(const char *name, void *data),
                            void *data);

/* Fills in all but the name. False if the file is not there, or is empty. */
bool prof_os_describe(const char *path, struct prof_directory_entry *entry);

/* Finds the whole path of the file that `path` leads to, or would make, with "/" before its name.
 * If there is such a file, it must be one that we may write. */
int prof_os_resolve(const char *path, char real_path[PROF_PATH_SIZE]);

/* With `durable`, the file's bytes reach the disk first. */
int prof_os_rename(const struct prof_file *file, const char *from, const char *to, bool durable);
