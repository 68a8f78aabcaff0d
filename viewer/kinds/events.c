#include "kinds/kind.h"

const ProfKind prof_kind_events = {
    "event",
    "events",
    "Events",
    .hint = "Events are recorded with PROF_EVENT",
    .lanes = PROF_LANE_BIT(POINTS),
    .site_kind = PROF_KIND_EVENT,
    .fields = PROF_FIELDS(&prof_field_block_id, &prof_field_section, &prof_field_depth,
                          &prof_field_block, &prof_field_block_time),
};
