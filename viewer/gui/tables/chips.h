/* Says what the tables are narrowed to, with a button to let go of each part. */
#pragma once

#include "gui/timeline/viewport.h"

#define PROF_TYPE_CHIPS prof_chips_get_type()
G_DECLARE_FINAL_TYPE(ProfChips, prof_chips, PROF, CHIPS, GtkBox)

/* `scope` is the part of the viewport's that the table follows. */
void prof_chips_show(ProfChips *self, ProfViewport *viewport, const ProfScope *scope);
