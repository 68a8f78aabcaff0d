/* The window: the start page or one session, and the commands that open, record, save and close. */
#pragma once

#include "gui/session.h"

#include <adwaita.h>

#define PROF_TYPE_WINDOW prof_window_get_type()
G_DECLARE_FINAL_TYPE(ProfWindow, prof_window, PROF, WINDOW, AdwApplicationWindow)

/* `session` is NULL for the start page. */
ProfWindow *prof_window_new(GtkApplication *application, ProfSession *session);

/* NULL on the start page. */
ProfSession *prof_window_get_session(ProfWindow *self);
