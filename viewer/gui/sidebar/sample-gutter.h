/* The column beside the source that counts the samples on each line, with those in what the line
 * calls. It hides itself while there are none. */
#pragma once

#include <gtksourceview/gtksource.h>

#define PROF_TYPE_SAMPLE_GUTTER prof_sample_gutter_get_type()
G_DECLARE_FINAL_TYPE(ProfSampleGutter, prof_sample_gutter, PROF, SAMPLE_GUTTER,
                     GtkSourceGutterRendererText)

/* Takes over what prof_capture_dup_line_samples() has given, or NULL. */
void prof_sample_gutter_set_lines(ProfSampleGutter *self, GHashTable *lines);

/* Lines count from 1. */
gint64 prof_sample_gutter_count(ProfSampleGutter *self, guint line);
