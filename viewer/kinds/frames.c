/* The frames that any thread has marked. reader/query/frames.h has those that figures are for. */
#include "kinds/kind.h"

const ProfKind prof_kind_frames = {
    "frame",
    "frames",
    "Frames",
    .sql_name = "marked_frames",
    .hint = "Frames are marked with PROF_FRAME",
    .lanes = PROF_LANE_BIT(FRAMES),
    .fields = PROF_FIELDS(&prof_field_duration),
};
