/* A short list in the sidebar, under a heading. Its widgets are used again, so that an update keeps
 * the focus and costs little. It hides itself while it is empty. */
#pragma once

#include "reader/query/pick.h"

#include <gtk/gtk.h>

/* Signal: "chosen" (const ProfListRow *), for a click or Enter. The texts are not in it. */
#define PROF_TYPE_ROW_LIST prof_row_list_get_type()
G_DECLARE_FINAL_TYPE(ProfRowList, prof_row_list, PROF, ROW_LIST, GtkBox)

/* The texts may hold any bytes. */
typedef struct {
    const char *title, *detail, *figure;
    const ProfDescriptor *site; /* for its colour; may be NULL */
    ProfPlace place;            /* its time is 0 if the row leads to no one place */
    double share;               /* how long a bar it gets, from 0 to 1 */
} ProfListRow;

ProfRowList *prof_row_list_new(void);

/* Rows are added between these two. */
void prof_row_list_begin(ProfRowList *self, const char *heading);
void prof_row_list_add(ProfRowList *self, const ProfListRow *row);
void prof_row_list_end(ProfRowList *self);
