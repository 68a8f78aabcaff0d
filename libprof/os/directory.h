/* A user's private directories. Each kind has several places, since any one may be missing, full or
 * another user's. A program takes the first that will do, and a reader looks in all. */
#pragma once

#include "os/file.h"

enum prof_directory {
    PROF_DIRECTORY_RUNTIME, /* mappings and listings: in memory, if that can be had */
    PROF_DIRECTORY_CACHE,   /* journals and spools: a disk */
};

/* Is lent a directory's path, and returns true to end the search. */
typedef bool prof_place_visitor(const char *directory, void *data);

/* Makes each place in turn, best first. One that belongs to somebody else is never used. Returns
 * whether the visitor ended the search. */
bool prof_directory_try_places(enum prof_directory which, prof_place_visitor *visit, void *data);

/* The same for the places that are there already, for this user or for that one. */
#define PROF_THIS_USER UINT64_MAX
bool prof_directory_visit_places(enum prof_directory which, uint64_t user,
                                 prof_place_visitor *visit, void *data);

/* Writes the first place's path to a buffer of PROF_PATH_SIZE. Returns 0 or a negative errno. */
int prof_directory_find(enum prof_directory which, char *path);

/* Whether a file of that user's may be taken for one of ours. */
bool prof_directory_is_this_user(uint64_t user);

struct prof_directory_entry {
    char name[256];
    int64_t changed_ns; /* since the Unix epoch */
    uint64_t stored_bytes;
};

/* Is lent the entry and its whole path, and returns true to end the search. */
typedef bool prof_entry_visitor(const struct prof_directory_entry *entry, const char *path,
                                void *data);

/* Visits the files that end in `suffix` and are not locked. An owner locks its file before it
 * writes, so empty ones are left out. */
void prof_directory_visit_abandoned(const char *directory, const char *suffix,
                                    prof_entry_visitor *visit, void *data);

/* Removes the oldest of those, until the rest is within both caps. The newest stays whatever its
 * size, if any may. */
void prof_directory_prune(const char *directory, const char *suffix, unsigned most_files,
                          uint64_t most_bytes);
