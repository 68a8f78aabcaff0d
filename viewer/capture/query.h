/* Finds the spans in a stretch of time, at a cost that follows the pixels and not the blocks.
 * The caller holds the capture's lock. */
#pragma once

#include "capture/capture.h"

#define PROF_NO_BUDGET G_MAXINT64

typedef struct {
    ProfRange range;
    double pixel_ns;   /* folds are no wider than two of these; 0 for single blocks only */
    guint32 wanted;    /* the descriptor to point out, or PROF_NO_DESCRIPTOR */
    gint64 budget_us;  /* for decoding, which uses it up; or PROF_NO_BUDGET */
    gboolean is_rough; /* set if the budget left something coarser than was asked for */
} ProfQuery;

/* `has_wanted` says whether the span is, or folds in, a block of the wanted descriptor.
 * The span is lent for the call. */
typedef void ProfSpanFunc(const ProfSpan *span, gboolean has_wanted, gpointer data);

/* Calls `func` for the spans that touch the range, unfinished blocks included. */
void prof_capture_query(ProfCapture *capture, ProfTrack *track, ProfLaneKind kind, ProfQuery *query,
                        ProfSpanFunc *func, gpointer data);

/* A single block or frame that needs no lock to be kept. `span.name` is not used. */
typedef struct {
    gboolean is_set;
    guint32 track;
    ProfSpan span;
    char name[PROF_TEXT_MAX_BYTES + 1]; /* made at run time, or "" */
} ProfPick;

/* The longest at one depth among those that touch the range: the one that a pixel shows. */
void prof_capture_pick(ProfCapture *capture, ProfTrack *track, ProfLaneKind kind, guint depth,
                       ProfRange range, ProfPick *pick);
