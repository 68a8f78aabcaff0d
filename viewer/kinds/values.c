/* Values, and the totals of counters. */
#include "kinds/kind.h"

PROF_FIELD_FUNC(get_value)
{
    prof_datum_set_point(datum, record->point, record->site->unit);
}

PROF_FIELD_FUNC(get_type)
{
    prof_datum_set_text(datum, "%s", prof_point_type_name(record->point).text);
}

PROF_FIELD_FUNC(get_variable)
{
    if (record->point->key)
        prof_datum_set_number(datum, record->point->key, PROF_STYLE_INTEGER);
}

PROF_FIELD_FUNC(get_cut)
{
    if (record->point->is_cut)
        prof_datum_set_number(datum, TRUE, PROF_STYLE_BOOL);
}

static const ProfField value = {"value", "Value", get_value, PROF_HOLDS_EITHER, .is_summary = TRUE};
static const ProfField type = {"type", NULL, get_type, .holds = PROF_HOLDS_TEXT};
static const ProfField variable = {"variable", NULL, get_variable, .holds = PROF_HOLDS_NUMBER};
static const ProfField cut = {"cut", NULL, get_cut, .holds = PROF_HOLDS_NUMBER};

static gboolean has_point(const ProfKind *kind, const ProfRecord *record)
{
    return record->point->kind == kind->site_kind;
}

const ProfKind prof_kind_values = {
    "value",
    "values",
    "Values",
    .sql_name = "block_values", /* SQL has that word already */
    .hint = "Values are recorded with PROF_VALUE",
    .lanes = PROF_LANE_BIT(SERIES),
    .has = has_point,
    .site_kind = PROF_KIND_VALUE,
    .fields =
        PROF_FIELDS(&prof_field_block_id, &prof_field_section, &prof_field_depth, &prof_field_block,
                    &prof_field_block_time, &type, &variable, &cut, &value),
};

const ProfKind prof_kind_counters = {
    "counter",
    "counters",
    "Counters",
    .hint = "Counters are kept with PROF_COUNTER_ADD and PROF_COUNTER_SET",
    .lanes = PROF_LANE_BIT(SERIES),
    .has = has_point,
    .site_kind = PROF_KIND_COUNTER,
    .fields = PROF_FIELDS(&prof_field_block_id, &prof_field_depth, &prof_field_block,
                          &prof_field_block_time, &type, &value),
};
