/* The sidebar's page that explains the chosen frame. */
#pragma once

#include "gui/timeline/viewport.h"

#define PROF_TYPE_FRAME_PAGE prof_frame_page_get_type()
G_DECLARE_FINAL_TYPE(ProfFramePage, prof_frame_page, PROF, FRAME_PAGE, GtkBox)

void prof_frame_page_set_viewport(ProfFramePage *self, ProfViewport *viewport);
