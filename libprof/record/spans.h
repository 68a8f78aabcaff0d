/* Spans. The open ones are in a table, each in the lowest slot that was free, which is also its row
 * on the timeline. They are written to the shared stream as they begin, and again as they end. */
#pragma once

#include <stdint.h>

/* Writes the open ones again, for a reader that has just joined. The caller is inside. */
void prof_spans_repeat(void);

/* The caller is inside, and is not draining. `name` may be NULL. */
void prof_spans_visit_open(void (*visit)(uint32_t descriptor, const char *name, int64_t begin_ns,
                                         int64_t now_ns));

/* In a forked child. */
void prof_spans_forget(void);
