/* The block-descriptor table. Its selected row is the viewport's highlight. */
#pragma once

#include "gui/viewport.h"

#include <adwaita.h>

#define PROF_TYPE_SITE_TABLE prof_site_table_get_type()
G_DECLARE_FINAL_TYPE(ProfSiteTable, prof_site_table, PROF, SITE_TABLE, AdwBin)

/* Once, before it is shown. */
void prof_site_table_bind(ProfSiteTable *self, ProfViewport *viewport);

/* Shows the rows whose name or location has the text, in either case. */
void prof_site_table_set_filter(ProfSiteTable *self, const char *text);
