/* Opens the file that PROF_OUTPUT names. */
#pragma once

#include "os/file.h"

/* Replaces `%p` in `pattern` by the process id and `%%` by `%`, and opens that file empty and
 * locked. If it is in use, or this process wrote it before an exec, the new file goes beside it.
 * `path` gets the name that was used or failed. Returns 0 or a negative errno. */
int prof_output_open(const char *pattern, char path[PROF_PATH_SIZE], struct prof_file *file);
