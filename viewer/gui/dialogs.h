/* The questions that the window asks. Each answers through a function, unless it is dismissed. */
#pragma once

#include "capture/capture.h"

#include <adwaita.h>

/* `message` is an error's, which begins in lower case. */
void prof_tell_failure(GtkWindow *window, const char *heading, const char *message);

/* `path` is NULL if the user cancels. */
typedef void ProfPathFunc(GtkWindow *window, const char *path);

void prof_ask_file_to_open(GtkWindow *window, ProfPathFunc *answer);
void prof_ask_file_to_save(GtkWindow *window, const char *suggested_name, ProfPathFunc *answer);

/* `response` is "save", "discard" or "cancel". */
void prof_ask_about_unsaved(GtkWindow *window,
                            void (*answer)(GtkWindow *window, const char *response));

/* What made the capture. */
void prof_show_properties(GtkWindow *window, ProfCapture *capture);

void prof_show_about(GtkWindow *window);
