/* Gives a capture's records one at a time. It takes the same memory however many there are, and
 * reads only the packets that the index leads it to. Any number of cursors can be at work, each on
 * one thread. The caller does not hold the lock. */
#pragma once

#include "reader/query/record.h"
#include "reader/query/scope.h"

/* All zeros selects every record that has both its ends in the capture. */
typedef struct {
    const ProfScope *scope; /* lent; may be NULL */
    guint32 lanes;          /* a set of PROF_LANE_BIT() */
    guint64 sites;          /* as ProfScan has these three, they only save work */
    guint first_packet, end_packet;

    gboolean is_touching; /* what lasts need only touch the scope's range, and not lie inside it */
    gboolean with_cut;    /* what is cut comes too. The scope has no range */
    gboolean with_arguments;
    /* Each track's records are in the order in which they ended. With this, those nested blocks
     * that end in one packet come backward instead, and so each before its children. */
    gboolean is_outer_first;
} ProfSelection;

typedef struct ProfCursor ProfCursor;

/* The capture and the progress are lent. */
ProfCursor *prof_cursor_new(ProfCapture *capture, const ProfSelection *selection,
                            const ProfProgress *progress);
void prof_cursor_free(ProfCursor *cursor);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ProfCursor, prof_cursor_free)

/* Begins again. The last few packets stay decoded, so many small selections cost little. */
void prof_cursor_select(ProfCursor *cursor, const ProfSelection *selection);

/* Lent until the next call. NULL after the last, or once something has gone wrong. */
const ProfRecord *prof_cursor_next(ProfCursor *cursor);

/* The block that has an id, though it be cut, or NULL. One with no end lasts for ever here. The
 * selection is then over. */
const ProfRecord *prof_cursor_find(ProfCursor *cursor, gint64 id);

/* Selects what is in the block that has an id, at any depth, by a selection's lanes and sites.
 * Others may come too. FALSE if there is no such block. */
gboolean prof_cursor_select_inside(ProfCursor *cursor, gint64 id, ProfSelection selection);

/* FALSE if records are missing because it was cancelled, or the file no longer gives what was
 * indexed, or a match was given up on. */
gboolean prof_cursor_check(const ProfCursor *cursor, GError **error);
