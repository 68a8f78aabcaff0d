/* The journal: every packet, in order. It is the flight recorder or the output file if there is
 * one, and else a ring of segments in the cache directory. Saves and viewers tail it with cursors,
 * so none of them can hold up the program. What no cursor still needs is dropped. The rest outlives
 * a death, and the mapping's head leads to it.
 *
 * Every call takes the journal's lock, and may wait for the disk. */
#pragma once

#include "collect/segment.h"
#include "format/notes.h"
#include "os/file.h"

/* The ring's caps. Past them the oldest segment goes, and slow cursors are told. */
#define PROF_JOURNAL_KEPT_BYTES ((uint64_t)16 << 30)
#define PROF_JOURNAL_LAG_BYTES ((uint64_t)1 << 30)

struct prof_journal_cursor {
    struct prof_journal_place place;
    uint64_t most_lag_bytes;
    uint64_t last_read; /* the offset at which that began. A viewer may not have had it all */
    int64_t from_ns;    /* the beginning of its capture */
    uint64_t early_end; /* packets before this offset may hold what was over by then */
    struct prof_journal_cursor *next;
};

/* Returns 0 or -ENOMEM. */
int prof_journal_open(void);

/* Makes `file` the journal, starting it with a preamble and the info. Takes over the file. Only
 * before the first cursor. Returns 0 or a negative errno. */
int prof_journal_set_output(struct prof_file file, const char *path, int64_t begin_ns);

/* Makes the journal a flight recorder, which keeps at most `bytes`, and with a `window_ns` no more
 * than that needs. Returns 0 or a negative errno. */
int prof_journal_set_ring(uint64_t bytes, int64_t window_ns);

/* Ages the flight recorder. True if the state is to be repeated, since a segment has begun. */
bool prof_journal_tick(void);

/* For a flight recorder: a window that begins after this has nothing from before it. */
int prof_journal_begin_segment(void);

/* Makes sure that the next packet has a segment to go to. Returns 0 or a negative errno. */
int prof_journal_prepare(void);

/* Appends the descriptors that are new or have changed. Adding records does that first. Their
 * `earliest_ns` is as prof_run_earliest_ns() has it. */
void prof_journal_add_descriptors(void);
void prof_journal_add_records(const uint8_t *packet, size_t size, int64_t earliest_ns);
void prof_journal_add_mark(struct prof_mark mark);
void prof_journal_add_loss(struct prof_loss loss);

/* The negative errno of a failed write, once; else 0. */
int prof_journal_take_error(void);

/* Ends the output file as a whole capture, and takes no more packets. */
void prof_journal_close(void);

/* At exit: the first leaves every segment for a later reader, and the second removes their files.
 */
void prof_journal_keep_all(void);
void prof_journal_remove(void);

struct prof_journal_place prof_journal_end(void);

/* The cursor starts as a copy of `like` or, if that is NULL, at the end and for a capture that
 * begins at `time_ns`. */
void prof_journal_attach(struct prof_journal_cursor *cursor, const struct prof_journal_cursor *like,
                         int64_t time_ns, uint64_t most_lag_bytes);

/* The cursor starts where the flight recorder has all from `time_ns` on. Returns that time, or the
 * beginning of its window if that is later. */
int64_t prof_journal_attach_at(struct prof_journal_cursor *cursor, int64_t time_ns);

void prof_journal_detach(struct prof_journal_cursor *cursor);

/* If what the cursor was to read next has been dropped, or could not be written, moves it past
 * that (but not past `until`), gives the number of blocks missed, and returns true. */
bool prof_journal_skip_gap(struct prof_journal_cursor *cursor, struct prof_journal_place until,
                           uint64_t *blocks);

/* Where the cursor is, as a reader of a dead program's journal can find it. */
struct prof_place prof_journal_locate(const struct prof_journal_cursor *cursor);

/* Reads whole packets from before `until` into PROF_PACKET_MAX_BYTES, and moves the cursor. If the
 * next may hold what was over before the cursor's time, it reads that one alone, and sets
 * `*is_early`. Returns their size, which is 0 at `until` or at a gap, or else a negative errno. */
long prof_journal_read(struct prof_journal_cursor *cursor, struct prof_journal_place until,
                       uint8_t *bytes, bool *is_early);

/* A prof_unmapped_copier, for a caller who holds the lock. */
int prof_journal_copy_ring(const struct prof_file *from, const struct prof_file *to);

/* Around a fork or a move. The child closes its copies of the files, and starts with no journal. */
void prof_journal_lock(void);
void prof_journal_unlock(void);
void prof_journal_forget(void);
