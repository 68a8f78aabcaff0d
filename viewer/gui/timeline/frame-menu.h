/* The button on the strip whose menu chooses what the frames are. */
#pragma once

#include "gui/timeline/viewport.h"
#include "gui/widgets/busy.h"

#define PROF_TYPE_FRAME_MENU prof_frame_menu_get_type()
G_DECLARE_FINAL_TYPE(ProfFrameMenu, prof_frame_menu, PROF, FRAME_MENU, GtkBox)

/* Once. */
void prof_frame_menu_bind(ProfFrameMenu *self, ProfViewport *viewport);

void prof_frame_menu_open(ProfFrameMenu *self);
