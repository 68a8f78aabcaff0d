/* Tables as text: aligned for people, or as CSV. Names stay text in a terminal and a spreadsheet.
 */
#pragma once

#include "tables/listing.h"

#include <stdio.h>

typedef struct ProfTextTable ProfTextTable;

/* `alignment` has an 'l' or an 'r' for each column. */
ProfTextTable *prof_text_table_new(const char *alignment);

/* Takes a string for each column. They may hold any bytes. */
void prof_text_table_add(ProfTextTable *table, const char *const *cells);

/* Prints the rows so far. Later ones may make a column wider. */
void prof_text_table_flush(ProfTextTable *table, FILE *to);

/* Prints the rest, and frees it. */
void prof_text_table_finish(ProfTextTable *table, FILE *to);

/* `columns` has a bit for each to print. */
void prof_listing_print(const ProfListing *listing, guint64 columns, FILE *to);

/* One field. */
void prof_print_csv_text(const char *text, FILE *to);

/* Every column that has a key, with exact figures. */
void prof_listing_print_csv(const ProfListing *listing, FILE *to);
