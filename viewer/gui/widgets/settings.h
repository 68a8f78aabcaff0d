/* What the window remembers from one run to the next. */
#pragma once

#include <gtk/gtk.h>

/* Sets an integer or a boolean property to what it was, and remembers it from now on. */
void prof_remember_property(gpointer object, const char *property, const char *key);

/* The same for a divider, once the user has moved it. */
void prof_remember_divider(GtkPaned *paned, const char *key);

/* NULL if there is none. */
GStrv prof_recall_list(const char *key);
void prof_remember_list(const char *key, GStrv list);

/* Writes what has changed. The next to recall something reads the file again. */
void prof_settings_flush(void);

/* The map for source files: what the command line gave, and then what the user has pointed out. */
void prof_set_source_map(GStrv entries);
void prof_extend_source_map(const char *entry);
GStrv prof_dup_source_map(void);
