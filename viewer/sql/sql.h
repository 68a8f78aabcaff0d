/* SQL over a capture, on SQLite's virtual tables. */
#pragma once

#include "reader/model/capture.h"

typedef struct sqlite3 sqlite3;

/* Gives a connection a capture's tables, with `prefix` before each name. They keep the capture
 * until it closes. Returns SQLite's code. */
int prof_sql_add_tables(sqlite3 *db, ProfCapture *capture, const char *prefix);

/* percentile(x, p). Returns SQLite's code. */
int prof_sql_add_functions(sqlite3 *db);

/* "name(column, column)" for each table. With NULL, for those that every capture has. */
GStrv prof_sql_dup_schema(ProfCapture *capture);
