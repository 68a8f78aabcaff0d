/* The journal: every packet, in order. It is the flight recorder or the output file if
 * there is one, and else a ring of nameless segments in the cache directory. Saves and viewers tail
 * it with cursors, so none of them can hold up the program. What no cursor still needs is dropped.
 *
 * Every call takes the journal's lock, and may wait for the disk. */
#pragma once

#include "format/notes.h"
#include "os/file.h"

/* The ring's caps. Past them the oldest segment goes, and slow cursors are told. */
#define PROF_JOURNAL_KEPT_BYTES ((uint64_t)16 << 30)
#define PROF_JOURNAL_LAG_BYTES ((uint64_t)1 << 30)

/* A place between two packets. */
struct prof_journal_place {
    uint64_t offset;
    uint64_t blocks; /* in all the packets before it */
};

struct prof_journal_cursor {
    struct prof_journal_place place;
    uint64_t most_lag_bytes;
    struct prof_journal_cursor *next;
};

/* Returns 0 or -ENOMEM. */
int prof_journal_open(void);

/* Makes `file` the journal, starting it with a preamble and the info. Takes over the file, and
 * keeps `path`. Only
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

/* Appends the descriptors that are new or have changed. Adding records does that first. */
void prof_journal_add_descriptors(void);
void prof_journal_add_records(const uint8_t *packet, size_t size);
void prof_journal_add_mark(struct prof_mark mark);
void prof_journal_add_loss(struct prof_loss loss);

/* The negative errno of a failed write, once; else 0. */
int prof_journal_take_error(void);

/* Ends the output file as a whole capture, and takes no more packets. */
void prof_journal_close(void);

struct prof_journal_place prof_journal_end(void);

/* The cursor starts where `like` is, or at the end if that is NULL. */
void prof_journal_attach(struct prof_journal_cursor *cursor, const struct prof_journal_cursor *like,
                         uint64_t most_lag_bytes);

/* The cursor starts where the flight recorder has all from `time_ns` on. Returns that time, or the
 * beginning of its window if that is later. */
int64_t prof_journal_attach_at(struct prof_journal_cursor *cursor, int64_t time_ns);

void prof_journal_detach(struct prof_journal_cursor *cursor);

/* If what the cursor was to read next has been dropped, or could not be written, moves it past
 * that (but not past `until`), gives the number of blocks missed, and returns true. */
bool prof_journal_skip_gap(struct prof_journal_cursor *cursor, struct prof_journal_place until,
                           uint64_t *blocks);

/* Reads whole packets from before `until` into PROF_PACKET_MAX_BYTES, and moves the cursor.
 * Returns their size, which is 0 at `until` or at a gap, or else a negative errno. */
long prof_journal_read(struct prof_journal_cursor *cursor, struct prof_journal_place until,
                       uint8_t *bytes);

/* Around a fork. The child closes its copies of the files, and starts with no journal. */
void prof_journal_lock(void);
void prof_journal_unlock(void);
void prof_journal_forget(void);
