/* The sidebar's page on what is selected, and on its site in depth. */
#pragma once

#include "gui/timeline/viewport.h"

#define PROF_TYPE_SITE_PAGE prof_site_page_get_type()
G_DECLARE_FINAL_TYPE(ProfSitePage, prof_site_page, PROF, SITE_PAGE, GtkBox)

void prof_site_page_set_viewport(ProfSitePage *self, ProfViewport *viewport);
