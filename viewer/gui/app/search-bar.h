/* Searches as the user types, lights the matches, and steps through them. */
#pragma once

#include "gui/timeline/viewport.h"

#include <adwaita.h>

#define PROF_TYPE_SEARCH_BAR prof_search_bar_get_type()
G_DECLARE_FINAL_TYPE(ProfSearchBar, prof_search_bar, PROF, SEARCH_BAR, AdwBin)

/* Once, before it is shown. */
void prof_search_bar_add_actions(ProfSearchBar *self, GActionMap *actions);

void prof_search_bar_set_viewport(ProfSearchBar *self, ProfViewport *viewport);
