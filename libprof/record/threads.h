/* The threads that have recorded something. Each is a track of the capture.
 *
 *     live --(the thread exits)--> ended --(a sweep has drained it)--> spare, for the next thread
 */
#pragma once

#include "format/run_writer.h"
#include "os/thread.h"
#include "record/chunk.h"
#include "record/timebase.h"

/* Where draining stands. Belongs to whoever has taken the thread's `drain_turn`. */
struct prof_drain_state {
    struct prof_chunk *oldest; /* the first chunk that has not been given back */
    struct prof_chunk *chunk;  /* holds the next record */
    uint32_t index;
    uint64_t ticks;
    struct prof_timebase timebase;
    struct prof_thread *same_packet; /* the next thread with a run in the unsealed packet */
    int64_t named_at_ns;             /* when the system was last asked for the thread's name */
    char track_name[PROF_SHORT_TEXT_SIZE];
    uint32_t text_length;
    struct prof_track_writer writer;
    char text[PROF_TEXT_MAX_BYTES + 1]; /* the name for the next begin */
};

/* Most of this is never touched, and so costs nothing. */
struct prof_thread {
    /* Set before the thread is listed. */
    uint32_t id;
    uint64_t os_id;
    struct prof_chunk *own[2]; /* two, so that a quiet thread never has to borrow */

    /* Under the list's lock. */
    struct prof_thread *next;
    bool has_own_name; /* else it follows the system's */
    char name[PROF_SHORT_TEXT_SIZE];

    _Atomic bool renamed, ended;
    struct prof_semaphore drain_turn;
    struct prof_drain_state drain;
};

/* Lists the calling thread, writing to `own[0]`. `name` may be NULL. NULL if there is no memory. */
struct prof_thread *prof_threads_add(const char *name, uint64_t ticks);

/* With `own`, the name is the program's choice, and the system's no longer replaces it. */
void prof_thread_rename(struct prof_thread *thread, const char *name, bool own);

/* Asks the system for the thread's name, unless the program has given one. */
void prof_thread_follow_os_name(struct prof_thread *thread);

/* Copies the name if it has changed since the last call, and says whether it had. */
bool prof_thread_take_name(struct prof_thread *thread, char name[PROF_SHORT_TEXT_SIZE]);

/* The thread's last call. Returns how many ended threads now wait for a sweep. */
uint32_t prof_thread_end(struct prof_thread *thread);
bool prof_thread_has_ended(struct prof_thread *thread);

/* For one sweep at a time, which may follow `next` from here with no lock. */
struct prof_thread *prof_threads_first(void);

/* For that same sweep: unlists the threads whose last run is in the journal. */
void prof_threads_recycle(void);

/* Gives a drained chunk back to the pool, or to its thread. */
void prof_chunk_release(struct prof_chunk *chunk);

void prof_threads_forget(void);
