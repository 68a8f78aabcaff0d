/* The file that PROF_OUTPUT names. Each call returns 0 or a negative errno. */
#pragma once

#include "format/packet.h"
#include "os/file.h"

/* Replaces `%p` by the process id, `%n` by `number`, and `%%` by `%`. */
int prof_output_expand(const char *pattern, unsigned number, char path[PROF_PATH_SIZE]);

/* Opens the file empty and locked. If it is in use, or this process wrote it before an exec, or it
 * `is_inherited` by a forked child under the same name, the new file goes beside it. `path` gets
 * the name that was used or failed. */
int prof_output_open(const char *pattern, bool is_inherited, char path[PROF_PATH_SIZE],
                     struct prof_file *file);

/* Writes the preamble and the info, and gives their size. They lead a later reader to the mapping,
 * and that leads to the file, at its absolute `path`. */
int prof_output_start(const struct prof_file *file, const char *path, struct prof_packer *packer,
                      int64_t begin_ns, uint64_t *size);
