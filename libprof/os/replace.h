/* Replaces a file whole or not at all. Each call returns 0 or a negative errno. */
#pragma once

#include "os/file.h"

struct prof_replacement {
    struct prof_file file; /* write the new contents here */
    char path[PROF_PATH_SIZE];
    char draft_path[PROF_PATH_SIZE];
};

/* Creates a file with the permissions of `model`, or the usual ones if there is none. */
int prof_file_create_like(struct prof_file *file, const char *path, const char *model);

/* Opens a locked draft beside `path`. Links are followed, and an earlier file's permissions are
 * kept. Drafts that others have abandoned there are removed. */
int prof_replace_begin(struct prof_replacement *replacement, const char *path);

/* Puts the draft in place and leaves it open. With `durable`, its bytes reach the disk first.
 * A failure cancels. On Windows, a file that someone has open may refuse to be replaced. */
int prof_replace_commit(struct prof_replacement *replacement, bool durable);

/* Closes and removes the draft. */
void prof_replace_cancel(struct prof_replacement *replacement);

/* Commits durably and closes or, if the writing ended in an `error`, cancels and returns that. */
int prof_replace_finish(struct prof_replacement *replacement, int error);
