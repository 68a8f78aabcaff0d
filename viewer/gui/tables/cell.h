/* The widgets in a table's cells. */
#pragma once

#include "tables/sheet.h"

#include <gtk/gtk.h>

/* The first of a row that has a name also gets a swatch and, in a tree, an arrow. */
GtkWidget *prof_cell_new(const ProfSheet *sheet, int column);
void prof_cell_fill(GtkWidget *cell, const ProfSheet *sheet, const ProfRow *row, int column,
                    gboolean is_open);

/* NULL if it has none. */
GtkWidget *prof_cell_get_arrow(GtkWidget *cell);
