/* Reads a capture's runs again from the file, for what the index cannot answer. All cores decode,
 * but they take turns to hand over a run, so what takes it needs no care for threads. */
#pragma once

#include "base/progress.h"
#include "reader/model/capture.h"

/* A run accounts for its track's time from the last record of the run before to its own last. So
 * that runs account for all of it, a *tail* follows a track's last: it has no records, lasts for as
 * long as what is open is known to, and has the intervals that are still open as its blocks. */
typedef struct {
    const struct prof_run *source; /* NULL for a tail */
    const struct prof_run_contents *contents;
    ProfRange covers;
    gint64 cutoff_ns;  /* what began before this is cut; what ended before it is still there */
    gint64 settled_ns; /* with PROF_BY_TIME: no block that ends before this is still to come */
    guint packet;
} ProfRun;

typedef void ProfRunFunc(const ProfRun *run, gpointer data);

/* All zeros reads everything, in any order. The filters only save work: other runs may come too,
 * though never those of other tracks. */
typedef struct {
    const ProfRange *ranges; /* in order, and apart */
    guint n_ranges;
    GHashTable *tracks; /* a set of ids */
    guint32 lanes;      /* as ProfPacket has these two */
    guint64 sites;
    const GArray *packets; /* their numbers, in order */
    guint first_packet, end_packet;
    const GByteArray *is_known; /* by packet: its runs are not wanted, though their tails are */
    gboolean with_tails;
    enum {
        PROF_IN_ANY_ORDER,
        PROF_BY_TIME, /* roughly */
        PROF_IN_FILE_ORDER,
    } order;
} ProfScan;

/* The caller does not hold the lock, and nor does `func`. FALSE if it is cancelled, or the file no
 * longer gives what was indexed. */
gboolean prof_capture_scan(ProfCapture *capture, const ProfScan *scan, ProfRunFunc *func,
                           gpointer data, const ProfProgress *progress, GError **error);

/* Goes through a run's nested blocks, with each before its children and later ones first. Those
 * that are open at its end last until then, and have `is_open`. Start with {run}. */
typedef struct {
    const ProfRun *run;
    guint32 n_open, n_finished;
    guint32 n_nested; /* of the finished ones, which are in all lanes */
    struct prof_block open;
} ProfNesting;

static inline const struct prof_block *prof_nesting_next(ProfNesting *nesting)
{
    const struct prof_run_contents *contents = nesting->run->contents;
    if (G_UNLIKELY(nesting->n_open < contents->n_open)) {
        const struct prof_open_block *open = &contents->open[nesting->n_open];
        nesting->open =
            (struct prof_block){open->begin_ns,           contents->track.now_ns,
                                .name = open->name,       .descriptor = open->descriptor,
                                .section = open->section, .depth = nesting->n_open++,
                                .is_open = true};
        return &nesting->open;
    }
    while (nesting->n_finished < contents->n_blocks) {
        const struct prof_block *block =
            &contents->blocks[contents->n_blocks - ++nesting->n_finished];
        if (G_LIKELY(block->lane == PROF_LANE_BLOCKS)) {
            nesting->n_nested++;
            return block;
        }
    }
    return NULL;
}

#define PROF_FOR_EACH_BLOCK(block, run)                                                   \
    for (const struct prof_block *(block) = (run)->contents->blocks,                      \
                                 *const blocks_end = (block) + (run)->contents->n_blocks; \
         (block) < blocks_end; (block)++)

#define PROF_FOR_EACH_POINT(placed, run)                                                          \
    for (const struct prof_placed_point *(placed) = (run)->contents->points,                      \
                                        *const points_end = (placed) + (run)->contents->n_points; \
         (placed) < points_end; (placed)++)
