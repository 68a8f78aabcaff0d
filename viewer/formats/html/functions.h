/* What a page says of a sampled function: its lines, and whether it can be timed exactly. */
#pragma once

#include "formats/json.h"
#include "reader/model/stack.h"
#include "reader/query/scope.h"

/* Whether a site, which may be NULL, is a function in a module, and not one such as "(kernel)". */
static inline gboolean prof_page_has_details(const ProfDescriptor *site)
{
    return prof_site_as_function(site) && *prof_site_as_function(site)->module;
}

/* Adds "functions", by their sites' ids, to the object that is open: just `only`, or with
 * PROF_NO_DESCRIPTOR all that are in a stack. The caller does not hold the lock. */
gboolean prof_page_add_functions(yajl_gen json, ProfCapture *capture, const ProfScope *scope,
                                 guint32 only, const ProfProgress *progress, GError **error);
