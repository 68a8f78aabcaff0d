/* The sidebar's page that shows the selected site in its source file. */
#pragma once

#include "gui/timeline/viewport.h"

#define PROF_TYPE_SOURCE_PAGE prof_source_page_get_type()
G_DECLARE_FINAL_TYPE(ProfSourcePage, prof_source_page, PROF, SOURCE_PAGE, GtkBox)

void prof_source_page_set_viewport(ProfSourcePage *self, ProfViewport *viewport);
