/* Looks up addresses in one module's files. One thread at a time. */
#pragma once

#include "reader/symbols/files.h"
#include "reader/symbols/place.h"

typedef struct ProfResolver ProfResolver;

/* Takes over the files, of which there is at least one. */
ProfResolver *prof_resolver_new(ProfModuleFiles files);
void prof_resolver_free(ProfResolver *resolver);

/* Fills in the place, whose address is set. It has no frames if nothing is known. The texts last as
 * long as the resolver. */
void prof_resolver_resolve(ProfResolver *resolver, ProfCodePlace *place);
