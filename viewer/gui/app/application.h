/* The application: its resources and style. */
#pragma once

#include <adwaita.h>

/* Each process is on its own, so that a command line's file opens in that command's window. */
AdwApplication *prof_application_new(void);
