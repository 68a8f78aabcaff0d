/* Stretches of time that do not nest: spans, and a thread's sections. */
#include "kinds/kind.h"

const ProfKind prof_kind_spans = {
    "span",
    "spans",
    "Spans",
    .hint = "Spans are recorded with PROF_SPAN_BEGIN",
    .lanes = PROF_LANE_BIT(SPANS),
    .site_kind = PROF_KIND_SPAN,
    .fields = PROF_FIELDS(&prof_field_duration),
};

const ProfKind prof_kind_sections = {
    "section",
    "sections",
    "Sections",
    .hint = "Sections are marked with PROF_SECTION",
    .lanes = PROF_LANE_BIT(SECTIONS),
    .site_kind = PROF_KIND_SECTION,
    .fields = PROF_FIELDS(&prof_field_duration),
};
