/* The bar under the timeline: history, what is shown, presets, the selection and the zoom. */
#pragma once

#include "gui/tables/pane.h"

#define PROF_TYPE_VIEW_BAR prof_view_bar_get_type()
G_DECLARE_FINAL_TYPE(ProfViewBar, prof_view_bar, PROF, VIEW_BAR, GtkBox)

/* Once, before it is shown. Presets have the pane's columns. Both are lent. */
void prof_view_bar_add_actions(ProfViewBar *self, GActionMap *actions, ProfPane *pane);

void prof_view_bar_set_viewport(ProfViewBar *self, ProfViewport *viewport, gboolean is_comparing);

/* NULL goes back to how a capture first looks. */
void prof_view_bar_apply_preset(ProfViewBar *self, const ProfPreset *preset);
