/* The program may be built with a sanitizer that this library is not built with. */
#pragma once

#include <stdbool.h>

/* Whether it has one that cannot follow a fork while other threads run. */
bool prof_sanitizer_minds_threads(void);

/* Whether it has one that may end a forked child for starting a thread. */
bool prof_sanitizer_forbids_threads_in_child(void);

/* ThreadSanitizer sees our calls of libc, but not the atomics that order them. Between these two it
 * is told to look away, so that we neither seem to race nor hide the program's own races. */
void prof_sanitizer_look_away(void);
void prof_sanitizer_look_back(void);

/* LeakSanitizer does not look for pointers in our pages. */
void prof_sanitizer_excuse(const void *heap_memory);
