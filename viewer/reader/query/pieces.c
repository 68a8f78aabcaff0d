#include "reader/query/pieces.h"

enum {
    /* To each side. A wait has two pieces a second. */
    MOST_PIECES = 10000
};

/* How far from it the next piece may be. */
static gint64 find_slack_ns(ProfLane lane, const ProfSlice *slice)
{
    return lane == PROF_LANE_SAMPLES ? (slice->end_ns - slice->begin_ns) / MAX(slice->n_samples, 1)
                                     : 0;
}

gboolean prof_slice_join(ProfLane lane, ProfSlice *slice, const ProfSlice *next)
{
    if (slice->count != 1 || next->count != 1 || slice->descriptor != next->descriptor ||
        slice->depth != next->depth || next->begin_ns <= slice->begin_ns ||
        next->end_ns <= slice->end_ns ||
        next->begin_ns - slice->end_ns > find_slack_ns(lane, slice))
        return FALSE;
    if (lane == PROF_LANE_SAMPLES) {
        if (!slice->end_joint || slice->end_joint != next->begin_joint)
            return FALSE;
        slice->n_samples += next->n_samples;
        slice->end_joint = next->end_joint;
    } else if (strcmp(slice->name ? slice->name : "", next->name ? next->name : "") != 0) {
        return FALSE;
    }
    slice->end_ns = next->end_ns;
    slice->cut |= next->cut & PROF_CUT_END;
    slice->longest_ns = (float)(slice->end_ns - slice->begin_ns);
    return TRUE;
}

static void take_piece(const ProfSlice *piece, gboolean has_wanted G_GNUC_UNUSED, gpointer data)
{
    ProfPick *pick = data;
    ProfSlice own = pick->slice, earlier = *piece;
    own.name = pick->data;
    if (prof_slice_join(pick->lane, &own, piece))
        pick->slice = own;
    else if (prof_slice_join(pick->lane, &earlier, &own))
        pick->slice = earlier;
    pick->slice.name = NULL;
}

static void join_side(ProfCapture *capture, ProfTrack *track, ProfQuery *query, ProfPick *pick,
                      const gint64 *edge_ns)
{
    ProfRange reach = query->range;
    for (guint i = 0; i < MOST_PIECES && prof_range_touches(reach, *edge_ns, *edge_ns); i++) {
        gint64 before_ns = *edge_ns, slack_ns = find_slack_ns(pick->lane, &pick->slice);
        query->range = (ProfRange){before_ns - slack_ns, before_ns + slack_ns};
        prof_capture_query(capture, track, pick->lane, query, take_piece, pick);
        if (*edge_ns == before_ns)
            break;
    }
    query->range = reach;
}

void prof_capture_join_pick(ProfCapture *capture, ProfQuery query, ProfPick *pick)
{
    if (!pick->is_set || !prof_lane_has_pieces(pick->lane))
        return;
    ProfTrack *track = prof_capture_find_track(capture, pick->track);
    join_side(capture, track, &query, pick, &pick->slice.begin_ns);
    join_side(capture, track, &query, pick, &pick->slice.end_ns);
}
