/* A capture: a file of packets, and what one pass over them has learnt. It holds nothing for each
 * block; query.h gets those from the file.
 *
 * One thread indexes while others read, so every field is read under PROF_CAPTURE_LOCKED(). */
#pragma once

#include "capture/error.h"
#include "capture/lane.h"
#include "capture/stats.h"

typedef struct {
    guint32 id;
    guint32 line;
    guint32 color;
    char *name, *file; /* valid UTF-8 */
    ProfStats stats;
} ProfDescriptor;

typedef struct {
    guint32 id;
    guint64 os_id;
    char *name; /* valid UTF-8 */
    gboolean has_ended;
    guint n_depths;
    guint64 n_blocks, n_frames;
    gint64 last_ns; /* of its last record */
    ProfLane lanes[PROF_LANE_KINDS];

    /* Blocks whose ends are missing: those open after its last record, outermost first, and those
     * that were open where a stretch is missing. Either may be NULL. */
    ProfSummary *open;
    GPtrArray *abandoned;
} ProfTrack;

typedef struct {
    gint64 from_ns, to_ns;
} ProfRange;

typedef enum {
    PROF_ENDING_UNKNOWN, /* more may come */
    PROF_ENDING_WHOLE,
    PROF_ENDING_CUT,
} ProfEnding;

enum {
    PROF_DAMAGES_KEPT = 8
};

typedef struct {
    GRecMutex lock;
    char *path;
    gboolean is_spool; /* the file is ours, and goes with the capture */
    struct prof_file file;
    guint64 size_bytes, indexed_bytes;
    guint64 generation; /* changes whenever anything else does */

    char *program; /* NULL if the capture does not say */
    guint64 process_id;
    gint64 wall_time_ns;
    gint64 cutoff_ns; /* what began before this is cut */
    gint64 begin_ns, end_ns;
    gboolean is_paused;
    GArray *pauses; /* ProfRange; the last is open while `is_paused` */

    GPtrArray *descriptors; /* by id, with NULL for ids that it has not met */
    GPtrArray *tracks;      /* see prof_capture_get_tracks() */
    GHashTable *tracks_by_id;
    gboolean are_tracks_sorted;
    ProfTrack *frame_track; /* the one with the most frames, or NULL */

    guint64 n_blocks, n_unfinished;
    guint64 losses[PROF_LOSS_CAUSES];
    guint64 n_damages, damaged_blocks, damage_offsets[PROF_DAMAGES_KEPT];
    char *failure; /* why the program stopped recording, or NULL */
    ProfEnding ending;
    gboolean is_being_written;

    /* For queries. */
    ProfDetails details;
    ProfDecoder *decoder;
    ProfFolder *folder;
} ProfCapture;

/* Takes over the open file. Nothing is indexed yet. */
ProfCapture *prof_capture_new(const char *path, struct prof_file file, gboolean is_spool);
ProfCapture *prof_capture_ref(ProfCapture *capture);
void prof_capture_unref(ProfCapture *capture);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ProfCapture, prof_capture_unref)

/* Holds the lock until the scope ends. */
#define PROF_CAPTURE_LOCKED(capture) \
    G_GNUC_UNUSED g_autoptr(GRecMutexLocker) locker = g_rec_mutex_locker_new(&(capture)->lock)

/* Never NULL: an id whose descriptor was in a damaged packet gets a stand-in. */
ProfDescriptor *prof_capture_get_descriptor(ProfCapture *capture, guint32 id);
void prof_capture_define(ProfCapture *capture, const struct prof_descriptor *definition);

/* The descriptors of sites that have a finished block. The array is the caller's. */
GPtrArray *prof_capture_dup_sites(ProfCapture *capture);

/* The main thread first, then by name. */
GPtrArray *prof_capture_get_tracks(ProfCapture *capture);

/* NULL if there is none, unless `create`. */
ProfTrack *prof_capture_get_track(ProfCapture *capture, guint32 id, gboolean create);

guint64 prof_capture_count_lost(const ProfCapture *capture);
gboolean prof_capture_is_empty(const ProfCapture *capture);
gboolean prof_capture_is_complete(const ProfCapture *capture);

/* A sentence for each thing that is missing from the capture. */
GStrv prof_capture_dup_warnings(const ProfCapture *capture);

/* "name.c:12", or with `is_full` the whole path. "" for stalls and frames. */
char *prof_descriptor_dup_location(const ProfDescriptor *descriptor, gboolean is_full);
