/* The program's own recording: what prof_start(), PROF_OUTPUT or the flight recorder asks for, and
 * prof_save() writes. One caller at a time. Each call returns 0 or a negative errno. */
#pragma once

#include "os/file.h"

int prof_kept_start(void);
int prof_kept_stop(void);
int prof_kept_save(const char *path);
int prof_kept_clear(void);

#define PROF_RING_LEAST_BYTES ((uint64_t)1 << 20)
#define PROF_RING_MOST_BYTES ((uint64_t)16 << 30)

/* Starts the flight recorder, as prof_ring() says. */
int prof_kept_start_ring(int64_t window_ns, uint64_t bytes);

/* For any thread. */
bool prof_kept_has_ring(void);

/* Starts for good, with the journal in the file that `pattern` names, before any other recording.
 * With a flight recorder, the file gets its last window instead. `*path` is lent the file's name.
 */
int prof_kept_start_to_file(const char *pattern, bool is_inherited, const char **path);

/* At exit, before the collector closes. */
int prof_kept_finish(const char **path);

void prof_kept_forget(void);
