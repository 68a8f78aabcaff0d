/* Finds the source files that a capture names, which may have been built elsewhere. */
#pragma once

#include <glib.h>

/* A map is a list of "FROM=TO": a path that begins with the folder FROM is looked for under TO.
 * Otherwise a relative path is tried, less any "../" at its start, from the present directory, from
 * the capture's, and from those above that. NULL if there is no such regular file. */
char *prof_source_find(const char *file, const char *const *map, const char *capture_path);

/* The entry of a map that leads from `file` to `found`, and its neighbours to theirs. */
char *prof_source_dup_mapping(const char *file, const char *found);
