/* Finds a trace's events in its JSON. */
#pragma once

#include "formats/chrome/samples.h"

/* FALSE ends the reading. */
typedef gboolean ProfEventFunc(const ProfEvent *event, gpointer data, GError **error);

/* Gives `samples` those that are outside the events, whose texts are the gatherer's. Adds what is
 * no event, or cannot be parsed, to the list `omissions`. */
gboolean prof_parse_events(ProfInput *input, ProfGatherer *gatherer, ProfSamples *samples,
                           ProfEventFunc *func, gpointer data, GString *omissions, GError **error);
