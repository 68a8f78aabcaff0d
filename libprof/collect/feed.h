/* A feed turns stretches of the journal into a capture that stands alone: a preamble, the state,
 * the packets without what was over before its beginning, and a close. A save writes one to a file,
 * and the server sends one to each viewer.
 *
 *     idle --begin--> following --pause--> finishing --(all is read)--> idle --close--> closed
 *
 * A feed belongs to one thread. */
#pragma once

#include "collect/budgets.h"
#include "collect/journal.h"

struct prof_feed;

/* NULL if there is no memory. One that `is_live` says now and then how far it has come, so that its
 * viewer can go on from there after a death. */
struct prof_feed *prof_feed_new(bool is_live);
void prof_feed_free(struct prof_feed *feed);

/* Follows the journal from where `from` is, or from its end if that is NULL. The feed is idle. */
void prof_feed_begin(struct prof_feed *feed, const struct prof_journal_cursor *from,
                     int64_t time_ns, uint64_t most_lag_bytes);

/* The same, from the flight recorder's window, or from `time_ns` if that is later. The `reason` is
 * lent until the feed is freed. Returns the capture's beginning. */
int64_t prof_feed_begin_in_window(struct prof_feed *feed, int64_t time_ns,
                                  const struct prof_overrun *reason);

/* Goes no further than the journal's present end. */
void prof_feed_pause(struct prof_feed *feed, int64_t time_ns);

/* Ends the capture once the feed is idle: as whole, or with the negative errno that stopped it. */
void prof_feed_close(struct prof_feed *feed, int error);

bool prof_feed_is_idle(const struct prof_feed *feed);
bool prof_feed_is_closed(const struct prof_feed *feed);

/* Lends the next bytes of the capture. Returns their size, 0 if there are none for now, or a
 * negative errno. */
long prof_feed_next(struct prof_feed *feed, const uint8_t **bytes);

/* Writes all that there is for now at `*offset`, and moves that on. Returns 0 or a negative errno.
 */
int prof_feed_write(struct prof_feed *feed, const struct prof_file *file, uint64_t *offset);
