/* Finds a trace's events in its JSON. */
#pragma once

#include "formats/chrome/object.h"

/* FALSE ends the reading. */
typedef gboolean ProfEventFunc(const ProfEvent *event, gpointer data, GError **error);

/* Adds what is no event, or cannot be parsed, to the list `omissions`. */
gboolean prof_parse_events(ProfInput *input, ProfEventFunc *func, gpointer data, GString *omissions,
                           GError **error);
