/* A long wait is recorded in pieces, and a sampled function's box ends where its run does. They are
 * joined again to be shown. The caller holds the lock. */
#pragma once

#include "reader/query/pick.h"

static inline gboolean prof_lane_has_pieces(ProfLane lane)
{
    return lane == PROF_LANE_WAITS || lane == PROF_LANE_SAMPLES;
}

/* Extends the first over the second, if that is its next piece. */
gboolean prof_slice_join(ProfLane lane, ProfSlice *slice, const ProfSlice *next);

/* Extends a pick over its other pieces, as far as the query's range and its budget reach. */
void prof_capture_join_pick(ProfCapture *capture, ProfQuery query, ProfPick *pick);
