/* What there is to say about a picked thing. */
#pragma once

#include "reader/model/stack.h"
#include "reader/query/pick.h"

/* All of it is printable. */
typedef struct {
    char *title;
    GPtrArray *labels, *values;
    char *note;           /* where it is in the source, and whether it is cut; may be "" */
    const ProfCall *call; /* of a wait: where the program made it; or NULL */
} ProfFacts;

ProfFacts *prof_facts_new(ProfCapture *capture, const ProfPick *pick);
ProfFacts *prof_facts_new_for_site(const ProfDescriptor *site);
void prof_facts_free(ProfFacts *facts);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ProfFacts, prof_facts_free)

char *prof_facts_dup_line(const ProfFacts *facts);

/* What to call a slice that is no fold. `name` is its run-time name, or NULL. */
char *prof_slice_dup_title(ProfCapture *capture, const ProfSlice *slice, const char *name);

/* Its name, and the address of its variable if it has one. */
char *prof_series_dup_title(const ProfSeries *series);
