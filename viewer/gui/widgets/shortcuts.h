/* Every key, in one table, from which the shortcuts window is made too. */
#pragma once

#include <gtk/gtk.h>

typedef struct {
    const char *title;
    const char *keys;   /* apart by spaces; the window shows those before a "|" */
    const char *action; /* detailed; NULL for the heading of a group */
} ProfShortcut;

/* It ends with a NULL title. */
extern const ProfShortcut prof_shortcuts[];

/* For a window, and for each timeline in it. Keys reach their actions unless the focus has a use
 * for them, as an entry has for letters. */
void prof_add_shortcuts(GtkWidget *widget);

void prof_show_shortcuts(GtkWindow *window);
