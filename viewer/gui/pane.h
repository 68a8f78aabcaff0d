/* The pane under the timeline: one table at a time, for blocks, events, values and so on. Its
 * chosen row is what the timeline lights, and what the status menu acts on. */
#pragma once

#include "gui/viewport.h"

#define PROF_TYPE_PANE prof_pane_get_type()
G_DECLARE_FINAL_TYPE(ProfPane, prof_pane, PROF, PANE, GtkBox)

/* Once, before it is shown. */
void prof_pane_bind(ProfPane *self, ProfSession *session, ProfViewport *viewport);

void prof_pane_focus_filter(ProfPane *self);
