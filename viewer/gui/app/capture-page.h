/* The page that shows one session, or compares it with another: the timeline, the pane of tables
 * and the sidebar. While it is in a window, that has its actions as "view.*". */
#pragma once

#include "gui/timeline/viewport.h"

#define PROF_TYPE_CAPTURE_PAGE prof_capture_page_get_type()
G_DECLARE_FINAL_TYPE(ProfCapturePage, prof_capture_page, PROF, CAPTURE_PAGE, GtkBox)

ProfCapturePage *prof_capture_page_new(ProfSession *session);

/* That of the timeline that was last used, which the tables and the sidebar follow. */
ProfViewport *prof_capture_page_get_viewport(ProfCapturePage *self);

/* Shows another session below the page's own. NULL ends the comparison. The changes are from the
 * page's own to the other, unless that `is_earlier`. */
void prof_capture_page_compare(ProfCapturePage *self, ProfSession *other, gboolean is_earlier);

void prof_capture_page_apply_preset(ProfCapturePage *self, const ProfPreset *preset);

/* Whether a range or a picture is being saved, which leaving the page or another such save would
 * cancel. The second gives FALSE then, and says so. */
gboolean prof_capture_page_is_writing(ProfCapturePage *self);
gboolean prof_capture_page_check_saves(ProfCapturePage *self);
