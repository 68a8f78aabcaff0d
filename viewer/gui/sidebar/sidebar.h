/* The details beside the timeline: a frame explained, a site in depth or in its source, and the
 * chosen bookmark. It turns to the page for whatever has just been selected. */
#pragma once

#include "gui/timeline/viewport.h"

#define PROF_TYPE_SIDEBAR prof_sidebar_get_type()
G_DECLARE_FINAL_TYPE(ProfSidebar, prof_sidebar, PROF, SIDEBAR, GtkBox)

/* Once, before it is shown. */
void prof_sidebar_add_actions(ProfSidebar *self, GActionMap *actions);

/* Only the window's own capture is saved, so the bookmarks of another cannot be changed. */
void prof_sidebar_set_viewport(ProfSidebar *self, ProfViewport *viewport, gboolean is_editable);

void prof_sidebar_focus_note(ProfSidebar *self);
