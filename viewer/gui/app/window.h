/* The window: the start page or one session, and the commands that open, record, save and close. */
#pragma once

#include "gui/app/capture-page.h"

#include <adwaita.h>

#define PROF_TYPE_WINDOW prof_window_get_type()
G_DECLARE_FINAL_TYPE(ProfWindow, prof_window, PROF, WINDOW, AdwApplicationWindow)

/* `session` is NULL for the start page. It takes over the preset, which every capture gets; that
 * may be NULL. */
ProfWindow *prof_window_new(GtkApplication *application, ProfSession *session, ProfPreset *preset);

/* Each is NULL on the start page. */
ProfCapturePage *prof_window_get_page(ProfWindow *self);
ProfSession *prof_window_get_session(ProfWindow *self);
