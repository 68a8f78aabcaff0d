/* The stretches between a thread's context switches. Each is named for the thread's state. */
#include "kinds/kind.h"

PROF_FIELD_FUNC(get_core)
{
    if (record->number > 0)
        prof_datum_set_number(datum, record->number - 1, PROF_STYLE_INTEGER);
}

static const ProfField core = {"core", "Core", get_core, .holds = PROF_HOLDS_NUMBER};

const ProfKind prof_kind_switches = {
    "switch",
    "switches",
    "Switches",
    .lanes = PROF_LANE_BIT(CPU),
    .fields = PROF_FIELDS(&prof_field_duration, &core),
};
