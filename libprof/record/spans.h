/* Spans. The open ones are in a table, each in the lowest slot that was free, which is also its row
 * on the timeline. They are written to the shared stream as they begin, and again as they end. */
#pragma once

/* Writes the open ones again, for a reader that has just joined. The caller is inside. */
void prof_spans_repeat(void);

/* In a forked child. */
void prof_spans_forget(void);
