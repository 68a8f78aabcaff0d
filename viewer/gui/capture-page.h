/* The page that shows one session: overview, timeline and table. Its actions are "view.*". */
#pragma once

#include "gui/viewport.h"

#define PROF_TYPE_CAPTURE_PAGE prof_capture_page_get_type()
G_DECLARE_FINAL_TYPE(ProfCapturePage, prof_capture_page, PROF, CAPTURE_PAGE, GtkBox)

ProfCapturePage *prof_capture_page_new(ProfSession *session);
ProfViewport *prof_capture_page_get_viewport(ProfCapturePage *self);
