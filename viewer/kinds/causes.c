/* What the sampler records. */
#include "kinds/kind.h"
#include "reader/model/symbols.h"

#define HINT "On Linux, these are recorded by prof record, or with PROF_CAUSES=samples,waits"

/* The innermost, or NULL. */
static const ProfCall *find_call(ProfCapture *capture, const ProfRecord *record)
{
    ProfStack stack;
    prof_capture_read_stack(capture, prof_general_find_stack(record->general, record->fields),
                            &stack);
    return record->lane == PROF_LANE_WAITS ? prof_calls_find_own(stack.calls, stack.n)
           : stack.n > 0                   ? stack.calls[0]
                                           : NULL;
}

PROF_FIELD_FUNC(get_function)
{
    const ProfCall *call = find_call(capture, record);
    datum->text = call ? call->function->site.name : NULL;
}

PROF_FIELD_FUNC(get_location)
{
    const ProfCall *call = find_call(capture, record);
    if (call && call->line)
        prof_datum_set_text(datum, "%s:%u", call->file, call->line);
}

PROF_FIELD_FUNC(get_module)
{
    const ProfCall *call = find_call(capture, record);
    datum->text = call ? call->function->module : NULL;
}

static const ProfField function = {"function", "Function", get_function, PROF_HOLDS_TEXT,
                                   .is_summary = TRUE},
                       location = {"location", NULL, get_location, .holds = PROF_HOLDS_TEXT},
                       module = {"module", NULL, get_module, .holds = PROF_HOLDS_TEXT};

const ProfKind prof_kind_samples = {
    .title = "Samples",
    .hint = HINT,
    .schema = PROF_SAMPLE_SCHEMA,
    .is_observed = TRUE,
    .fields = PROF_FIELDS(&function, &location, &module),
};

const ProfKind prof_kind_waits = {
    .title = "Waits",
    .hint = HINT,
    .schema = PROF_WAIT_SCHEMA,
    .is_observed = TRUE,
    .fields = PROF_FIELDS(&function, &location, &module),
};

const ProfKind prof_kind_faults = {
    .title = "Page Faults",
    .hint = HINT,
    .schema = PROF_FAULT_SCHEMA,
    .is_observed = TRUE,
};
