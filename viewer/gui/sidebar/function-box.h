/* What the site page has for a sampled function: its estimates, its callers and callees, and the
 * way to time it exactly. It hides itself while the site is anything else. */
#pragma once

#include "gui/timeline/viewport.h"

#define PROF_TYPE_FUNCTION_BOX prof_function_box_get_type()
G_DECLARE_FINAL_TYPE(ProfFunctionBox, prof_function_box, PROF, FUNCTION_BOX, GtkBox)

void prof_function_box_set_viewport(ProfFunctionBox *self, ProfViewport *viewport);
