/* The sites of a capture that is made from others. Sites that are alike in several become one. */
#pragma once

#include "reader/write/writer.h"

typedef struct ProfSiteUnion ProfSiteUnion;

/* The writer is lent. */
ProfSiteUnion *prof_site_union_new(ProfWriter *writer);
void prof_site_union_free(ProfSiteUnion *sites);

/* One of the captures that it is made from. */
typedef struct {
    ProfCapture *capture;
    gint64 shift_ns;       /* is added to every time, and is not negative */
    guint32 first_process; /* the number that its process 0 gets */
} ProfInputCapture;

/* The new id of a site, or PROF_NO_DESCRIPTOR if there is none left. Its definition is written if
 * it is new, or `has_changed`. */
guint32 prof_site_union_add(ProfSiteUnion *sites, const ProfInputCapture *input,
                            const ProfDescriptor *site, gboolean has_changed);
