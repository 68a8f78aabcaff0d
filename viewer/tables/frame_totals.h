/* Figures for each frame. A block belongs to the frame in which it ends: to one of its own thread's
 * if that has any, and else to the latest to begin. Only the frames that a scan has not yet passed
 * take memory for their blocks. */
#pragma once

#include "reader/query/frames.h"
#include "tables/sheet.h"

/* A row's part. All zeros is empty. */
typedef struct {
    ProfSum mean_ns, most_ns;
    gint64 most_calls;
    double mean_calls;

    ProfSum sum_ns, frame_ns; /* the second of each is of the frame that is being settled */
    gint64 sum_calls, frame_calls;
    guint frame, entry; /* its latest entry; the first counts from 1 */
} ProfPerFrame;

typedef struct ProfFrameTotals ProfFrameTotals;

/* For the frames that lie wholly in the range. It fails if there are none, or far too many. */
ProfFrameTotals *prof_frame_totals_new(ProfCapture *capture, ProfRange range,
                                       const ProfProgress *progress, GError **error);

/* For some frames, which are in order. */
ProfFrameTotals *prof_frame_totals_new_for(const ProfFrame *frames, guint n);
void prof_frame_totals_free(ProfFrameTotals *totals);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ProfFrameTotals, prof_frame_totals_free)

/* The place among its frames of the one that a block belongs to, or G_MAXUINT. */
guint prof_frame_totals_find(ProfFrameTotals *totals, guint32 track, gint64 end_ns);

void prof_frame_totals_add(ProfFrameTotals *totals, ProfPerFrame *figures, guint32 track,
                           const struct prof_block *block);

/* Nothing more will be added that ends before this. */
void prof_frame_totals_settle(ProfFrameTotals *totals, gint64 time_ns);

/* Once all has been added: works out each row's figures, which are at `field` in it, and adds their
 * columns. */
void prof_frame_totals_finish(ProfFrameTotals *totals, ProfSheet *sheet, const GPtrArray *rows,
                              gsize field);
