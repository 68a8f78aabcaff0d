/* A capture: a file of packets, and what one pass over them has learnt. It holds nothing for each
 * block; query.h gets those from the file.
 *
 * One thread indexes while others read, so every field is read under PROF_CAPTURE_LOCKED(). */
#pragma once

#include "base/error.h"
#include "base/progress.h"
#include "reader/model/partition.h"
#include "reader/model/pyramid.h"
#include "reader/model/sample.h"

enum {
    /* The viewer's own: the main thread's top-level blocks. */
    PROF_DESCRIPTOR_TOP_LEVEL = PROF_DESCRIPTOR_FIRST_SITE - 1,
    PROF_CPU_STATES = PROF_DESCRIPTOR_WAITING - PROF_DESCRIPTOR_RUNNING + 1,
};

/* A status that a site had from some time on. */
typedef struct {
    gint64 since_ns; /* 0 for the one that it began with */
    enum prof_status status;
} ProfStatusChange;

/* The definition can be read without the lock, which is how reports are sorted and shown. Its texts
 * are valid UTF-8, and last as long as the capture. */
typedef struct {
    guint32 id;
    _Atomic guint32 line, color;
    const char *_Atomic name, *_Atomic function, *_Atomic file, *_Atomic group;
    _Atomic guint8 kind, status, unit; /* a counter may have inherited the last */
    _Atomic gint64 limit;
    _Atomic gboolean is_unreliable;

    ProfStats stats;
    gboolean has_series;
    guint8 own_unit;
    gint64 status_since_ns;
    GArray *statuses; /* ProfStatusChange, in any order; NULL while its status has not changed */
} ProfDescriptor;

/* Frames are marked, or else they are the main thread's top-level blocks. */
typedef enum {
    PROF_FRAMES_MARKED,
    PROF_FRAMES_TOP_LEVEL,
    PROF_FRAME_KINDS,
} ProfFrameKind;

/* A run that has frames, by which a frame is found from its number. */
typedef struct {
    guint64 before, count;
    guint packet;
} ProfFrameRun;

typedef struct {
    guint64 id;
    const char *program, *host; /* in the capture's `texts` */
    guint64 main_thread_id;
} ProfProcess;

typedef struct {
    guint32 id;
    enum prof_track_kind kind;
    guint64 os_id;
    guint32 process; /* see prof_capture_get_process() */
    char *name;      /* valid UTF-8 */
    gboolean has_ended, has_stray_end;
    guint n_folded;       /* how many, from this one on in order, are drawn as one; see below */
    gint64 frames_before; /* a frame's number in the records, less the one that users see */
    guint64 n_blocks, n_frames, n_events;
    ProfStats frames;                /* that it has marked */
    guint64 cpu_ns[PROF_CPU_STATES]; /* running, pre-empted, waiting */
    enum prof_switches_lack switches_lack;
    ProfPyramid pyramids[PROF_LANE_KINDS];
    guint n_rows[PROF_LANE_KINDS];
    GArray *frame_runs[PROF_FRAME_KINDS]; /* ProfFrameRun; NULL while there are none */

    /* What lacks its end, each of which may be NULL: the blocks open after its last record,
     * outermost first; blocks that were open where a stretch is missing; and open intervals, by
     * lane and slot. All are ProfSummary. */
    ProfSummary *open;
    GPtrArray *abandoned;
    GHashTable *open_intervals;
    gint64 last_ns; /* of its last record */
    guint n_pauses; /* that were over when that came; after another, nothing is known of it */
} ProfTrack;

/* The figures of a value or a counter. All zeros is empty. */
typedef struct {
    guint64 count, n_numbers;
    long double least, most, sum; /* of every number but NaN, in arrays too */
    guint32 types;                /* a bit for each enum prof_type that it has had */
    ProfSample *last;
} ProfSeriesStats;

/* Leaves the count and the last sample as they are. */
void prof_series_stats_add_numbers(ProfSeriesStats *stats, const struct prof_point *point);

/* One value, as far as it came from one variable, or one counter. */
typedef struct {
    ProfSeriesKey id;
    ProfDescriptor *site;
    ProfSeriesStats stats;
    GHashTable *pyramids; /* by track id */
    GPtrArray *parts;     /* the counters whose sum its plot shows, or NULL; see counters.h */
} ProfSeries;

#define PROF_SEVERAL_TRACKS G_MAXUINT32
#define PROF_SITE_BIT(id) ((guint64)1 << (id) % 64)

/* What tells a scan that it need not read a packet of records. */
typedef struct {
    guint64 offset;
    ProfRange range;     /* its runs' stretches of time, and their intervals */
    gint64 first_end_ns; /* no block in it ends earlier */
    guint64 sites;       /* PROF_SITE_BIT() of each block that ends in it, or is open */
    guint32 track;       /* or PROF_SEVERAL_TRACKS */
    guint32 lanes;       /* a bit for each ProfLaneKind that it has */
    guint32 n_runs;      /* that come before any damage which the index has counted */
} ProfPacket;

/* Blocks or points that are missing, and about when that was, unless it is damage. */
typedef struct {
    gint64 time_ns;
    struct prof_loss loss;
} ProfLoss;

typedef enum {
    PROF_ENDING_UNKNOWN, /* more may come */
    PROF_ENDING_WHOLE,
    PROF_ENDING_CUT,
} ProfEnding;

enum {
    PROF_DAMAGES_KEPT = 8,
    /* A run that would pass one of these counts as damaged. */
    PROF_MOST_TRACKS = 2000000,
    PROF_MOST_SERIES = 1000000,
    PROF_MOST_SERIES_PYRAMIDS = 4000000, /* a series has one for each track that recorded it */
};

/* A field that the indexer fills in must also be kept by index/store.c. */
typedef struct ProfCapture {
    GRecMutex lock;
    char *path;
    gboolean is_spool; /* the file is ours, and goes with the capture */
    gboolean is_copy; /* the file is a scratch one, in which the one at `path` has been completed */

    /* What is still to be done before it is indexed. See prof_capture_prepare(). */
    gboolean is_output;           /* a program streamed into it, and may have died */
    struct prof_remains *remains; /* that it is to be made from, or NULL */
    /* Gives it its file, from the parts of a `prof record` that was killed. Or NULL. */
    gboolean (*collect)(struct ProfCapture *capture, const ProfProgress *progress, GError **error);

    guint64 mapping_id;
    gboolean is_being_written;
    gboolean is_imported;           /* `path` names a foreign file, and `file` is a scratch one */
    struct prof_file file, foreign; /* the second is open until it has been converted */
    guint64 size_bytes;
    _Atomic guint64 stamp; /* of a file that was at rest when it was loaded, or 0 */
    guint64 generation;    /* changes whenever anything else does */

    /* The first packet that was indexed and could not be read again, or 0, and why. */
    guint64 unreadable_offset;
    int unreadable_code;

    /* Plain figures, from here to `facts`. */
    guint64 indexed_bytes;
    guint64 process_id, main_thread_id;
    gint64 wall_time_ns;
    gint64 cutoff_ns; /* what began before this is cut */
    gint64 begin_ns, end_ns;
    struct prof_cut_origin origin;
    gboolean is_paused, has_died;
    ProfEnding ending;
    guint n_series_pyramids;
    guint64 bookmarks_offset, bookmarks_end; /* of their packet, which a save replaces */
    guint64 n_blocks, n_unfinished, n_records, n_abandoned;
    guint64 losses[PROF_LOSS_CAUSES];
    guint64 n_damages, damaged_blocks, damage_offsets[PROF_DAMAGES_KEPT];
    /* Damage has taken counts with it: here, and in a capture that this one was made from. */
    gboolean has_uncounted_damage, has_uncounted_loss;

    char *facts[PROF_FACTS]; /* NULL if the capture does not say */
    char *failure;           /* why the program stopped recording, or NULL */
    GArray *pauses;          /* ProfRange; the last is open while `is_paused` */
    GArray *timed_losses;    /* ProfLoss, for a range that is saved; damage is among them */
    GArray *processes;       /* ProfProcess, by number; more than one only if it was merged */
    GPtrArray *bookmarks;    /* see bookmarks.h */
    guint64 bookmark_edits;
    GStringChunk *texts;

    GPtrArray *descriptors; /* by id, with NULL for ids that it has not met */
    GPtrArray *tracks;      /* see prof_capture_get_tracks() */
    GHashTable *tracks_by_id;
    gboolean are_tracks_sorted;
    ProfTrack *frame_track, *main_track; /* the first has the most frame marks; each may be NULL */
    GPtrArray *series;
    GHashTable *series_by_id;
    GPtrArray *plots; /* see counters.h */
    GHashTable
        *branches; /* by path: the ProfSeries of those that are no counters, with their sites */
    gboolean are_plots_listed, has_new_counters;

    GArray *packets;          /* ProfPacket */
    GHashTable *last_packets; /* by track id: the number of the packet that has its last run */
    GArray *partitions;       /* ProfPartition */
    ProfIndexCache *cache;    /* or NULL */
    guint64
        cached_from_bytes; /* a smaller file is indexed too quickly to be worth an index cache */

    /* For queries. */
    ProfSummaryCache summaries;
    ProfDecoder *decoder;
    ProfDownsampler *downsampler;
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

/* The same, for a caller that does not hold the lock. */
const ProfDescriptor *prof_capture_find_site(ProfCapture *capture, guint32 id);

void prof_capture_define(ProfCapture *capture, const struct prof_descriptor *definition);

/* For a long loop under the lock, which lets other threads in every few milliseconds. `since_us`
 * starts as 0. */
void prof_capture_breathe(ProfCapture *capture, gint64 *since_us);

/* A copy that is valid UTF-8, and lasts as long as the capture. */
const char *prof_capture_keep_text(ProfCapture *capture, const char *text);

/* One that the capture has not named has id 0, and empty texts. */
ProfProcess prof_capture_get_process(const ProfCapture *capture, guint32 number);

/* Where the frames are: those that are marked, or else the main thread's top-level blocks. */
typedef struct {
    ProfTrack *track; /* NULL if there are none */
    ProfLaneKind lane;
    const ProfStats *stats;
} ProfFrames;

ProfFrames prof_capture_get_frames(ProfCapture *capture);

/* NULL if there is none, unless `create`. */
ProfSeries *prof_capture_find_series(ProfCapture *capture, ProfSeriesKey id, gboolean create);

guint prof_series_key_hash(gconstpointer key);
gboolean prof_series_key_equal(gconstpointer a, gconstpointer b);

/* For each process: the main thread, the queues, the other threads and the fibers, each by name,
 * and then the shared track. Where more than a few of one name have ended, those come together, to
 * be drawn as one. */
GPtrArray *prof_capture_get_tracks(ProfCapture *capture);

/* NULL if there is none, unless `create`. */
ProfTrack *prof_capture_get_track(ProfCapture *capture, guint32 id, gboolean create);

/* These two read only what the info packet gave, and need no lock. */
static inline gint64 prof_capture_cutoff_for(const ProfCapture *capture,
                                             const struct prof_track *track)
{
    return MAX(capture->cutoff_ns, track->cutoff_ns);
}

static inline gboolean prof_capture_is_main_thread(const ProfCapture *capture,
                                                   const struct prof_track *track)
{
    /* A capture from easy_profiler may have no process id, and has this name instead. */
    return track->process == 0 && (capture->main_thread_id ? track->os_id == capture->main_thread_id
                                                           : strcmp(track->name, "Main") == 0);
}

/* Whether this was the frames' track in the capture that a range was cut from. */
static inline gboolean prof_track_had_the_frames(const ProfTrack *track, const ProfCapture *capture)
{
    return capture->origin.budget_ns && track->os_id == capture->origin.frame_thread_id;
}

/* The number of a track's first whole frame, less 1. */
static inline guint64 prof_track_count_earlier_frames(const ProfTrack *track,
                                                      const ProfCapture *capture)
{
    return prof_track_had_the_frames(track, capture) ? capture->origin.frames_before : 0;
}

/* The moment that the times which users see and give count from. */
static inline gint64 prof_capture_get_origin_ns(const ProfCapture *capture)
{
    return capture->begin_ns - capture->origin.lead_ns;
}

/* Whether its points count as updates. The collector's samples of counters do not, and are on a
 * shared track with no name. An import gives a name to the one that has its counters. */
static inline gboolean prof_track_has_updates(const struct prof_track *track)
{
    return track->kind != PROF_TRACK_SHARED || *track->name;
}

/* How long what is open on a track is known to have lasted. */
gint64 prof_track_known_until(const ProfTrack *track, const ProfCapture *capture);

/* "thread", "fiber" or "GPU queue". */
const char *prof_track_name_kind(const ProfTrack *track);

/* The shared track is "Spans". */
const char *prof_track_get_name(const ProfTrack *track);

/* Its name and, in a merged capture, its process. */
char *prof_track_dup_title(const ProfTrack *track, const ProfCapture *capture);

/* Reads the first packet, and gives where that ends. The texts are lent from the decoder. */
gboolean prof_capture_read_info(ProfCapture *capture, ProfDecoder *decoder, struct prof_info *info,
                                guint64 *end);

/* Changes whenever the file is written to. */
guint64 prof_capture_read_stamp(const ProfCapture *capture);

/* Fails if the file has been overwritten, so that the index no longer says what is in it. */
gboolean prof_capture_check_file(const ProfCapture *capture, GError **error);

/* For whatever fails to read again what was indexed. `code` is as ProfDecoder has it. */
void prof_capture_note_unreadable(ProfCapture *capture, guint64 offset, int code);

/* Fails once that has happened, since any answer may lack records from then on. Takes the lock. */
gboolean prof_capture_check_reads(ProfCapture *capture, GError **error);

guint64 prof_capture_count_lost(const ProfCapture *capture);
gboolean prof_capture_may_have_lost_more(const ProfCapture *capture);
gboolean prof_capture_is_empty(const ProfCapture *capture);
gboolean prof_capture_is_complete(const ProfCapture *capture);

/* Whether it was cut or merged from a capture that is damaged. */
gboolean prof_capture_has_inherited_damage(const ProfCapture *capture);

/* A sentence for each thing that is missing from the capture. */
GStrv prof_capture_dup_warnings(const ProfCapture *capture);

/* "name.c:12", or with `is_full` the whole path. "" for stalls and frames. */
char *prof_descriptor_dup_location(const ProfDescriptor *descriptor, gboolean is_full);

/* Why a track has no context switches, as a clause. NULL if it has, or nothing is known. */
const char *prof_track_explain_switches(const ProfTrack *track);

extern const char *const prof_fact_titles[PROF_FACTS];

/* For people, or else as ISO 8601 in UTC. "" if the capture does not say. */
char *prof_capture_dup_start_time(const ProfCapture *capture, gboolean is_local);
