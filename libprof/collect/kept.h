/* The program's own recording: what prof_start() asks for and prof_save() writes.
 * One caller at a time. Each call returns 0 or a negative errno. */
#pragma once

#include "os/file.h"

int prof_kept_start(void);
int prof_kept_stop(void);
int prof_kept_save(const char *path);
int prof_kept_clear(void);

/* Starts for good, with the journal in the file that `pattern` names. Before any other recording.
 * `*path` is lent the name of the file. */
int prof_kept_start_to_file(const char *pattern, const char **path);

void prof_kept_forget(void);
