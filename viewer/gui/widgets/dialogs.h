/* The questions that the window asks. Each answers through a function, unless it is dismissed. */
#pragma once

#include "reader/model/capture.h"

#include <adwaita.h>

/* `message` is an error's, which begins in lower case. */
void prof_tell_failure(GtkWindow *window, const char *heading, const char *message);

typedef struct {
    const char *title;
    const char *suggested_name; /* NULL asks for a file to open */
    const char *pattern;        /* of captures, or NULL for any file */
    gboolean takes_several;
} ProfFileQuestion;

/* `owner` is a widget, which gets no answer once it has left its window. `paths` is NULL if the
 * user cancels. */
typedef void ProfPathsFunc(gpointer owner, const char *const *paths);
void prof_ask_file(gpointer owner, const ProfFileQuestion *question, ProfPathsFunc *answer);

void prof_ask_name(gpointer owner, const char *heading, const char *body, const char *suggestion,
                   void (*answer)(gpointer owner, const char *name));

/* `response` is "save", "discard" or "cancel". */
void prof_ask_about_unsaved(GtkWindow *window,
                            void (*answer)(GtkWindow *window, const char *response));

/* What made the capture. */
void prof_show_properties(GtkWindow *window, ProfCapture *capture);

void prof_show_about(GtkWindow *window);

/* As a question's pattern: all that can be opened. */
#define PROF_OPENED_FILES "*.prof *.json *.cpuprofile *.gz *.zst"
