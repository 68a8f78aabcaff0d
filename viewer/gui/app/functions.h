/* The popover in which a running program's functions are found, and switched on and off. */
#pragma once

#include "view/session.h"

#include <gtk/gtk.h>

#define PROF_TYPE_FUNCTIONS prof_functions_get_type()
G_DECLARE_FINAL_TYPE(ProfFunctions, prof_functions, PROF, FUNCTIONS, GtkPopover)

/* The first counts. Any later one is only compared with it. */
void prof_functions_set_session(ProfFunctions *self, ProfSession *session);

/* Has the program trace just what these patterns say. Nothing happens if they are NULL, or it is
 * not running. */
void prof_functions_set_patterns(ProfFunctions *self, GStrv patterns);

/* Has it trace this too, and says in a toast how that went. */
void prof_functions_add_pattern(ProfFunctions *self, const char *pattern);

/* The program's, as they were last seen; NULL if there are none. Lent. */
GStrv prof_functions_get_patterns(ProfFunctions *self);
