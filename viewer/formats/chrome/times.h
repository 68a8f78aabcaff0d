/* A trace's times, which are decimal microseconds. */
#pragma once

#include <glib.h>

/* Exactly, and rounded half up. FALSE if it is no number, or is beyond a capture's times. */
gboolean prof_parse_microseconds(const char *text, gint64 *ns);

/* Why that has failed for the text of a key, as a clause. */
char *prof_explain_time(const char *key, const char *text);
