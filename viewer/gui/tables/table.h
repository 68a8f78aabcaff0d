/* Shows any report. The list's items stand for positions and not for rows, so an update moves no
 * widget, and a million rows cost no object each. */
#pragma once

#include "tables/listing.h"

#include <adwaita.h>

/* Signals: "chosen", when the user has chosen another row, or none; "activated", when a row that
 * cannot be opened gets Enter or a double click. */
#define PROF_TYPE_SHEET_TABLE prof_sheet_table_get_type()
G_DECLARE_FINAL_TYPE(ProfSheetTable, prof_sheet_table, PROF, SHEET_TABLE, AdwBin)

/* `report` may be NULL, and `empty_text` is shown if there are no rows. While reports have the same
 * columns, the order stays; the chosen row and the open ones stay by their keys. */
void prof_sheet_table_set_report(ProfSheetTable *self, ProfReport *report, const char *empty_text);

/* For another table: no rows, and nothing chosen. A tree will be open to this depth. */
void prof_sheet_table_reset(ProfSheetTable *self, guint open_depth);

void prof_sheet_table_set_filter(ProfSheetTable *self, const char *text);
void prof_sheet_table_set_hidden_columns(ProfSheetTable *self, GStrv titles);

/* As filtered and sorted, or NULL. */
ProfListing *prof_sheet_table_get_listing(ProfSheetTable *self);

/* NULL if none is chosen, or it is not listed. */
const ProfRow *prof_sheet_table_get_chosen(ProfSheetTable *self);

/* By its key, or 0 for none. This signals nothing. */
void prof_sheet_table_choose(ProfSheetTable *self, guint64 key);

/* Sorts by the next column that is shown or, with `reverses`, the other way. */
void prof_sheet_table_step_sort(ProfSheetTable *self, gboolean reverses);
