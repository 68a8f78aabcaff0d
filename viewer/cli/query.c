#include "cli/scope.h"
#include "formats/json.h"
#include "sql/sql.h"

#include <sqlite3.h>

enum {
    /* A table for people is aligned, and printed, this many rows at a time. */
    ROWS_AT_A_TIME = 1000,
    HELP_WIDTH = 92,
};

G_DEFINE_AUTOPTR_CLEANUP_FUNC(sqlite3, sqlite3_close)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sqlite3_stmt, sqlite3_finalize)

static gboolean as_json, as_csv;

static const GOptionEntry options[] = {
    {"json", 0, 0, G_OPTION_ARG_NONE, &as_json, "Print an array of objects", NULL},
    {"csv", 0, 0, G_OPTION_ARG_NONE, &as_csv, "Print CSV", NULL},
    {0},
};

/* No two are the same, since JSON would keep only one of them. */
static GStrv dup_headings(sqlite3_stmt *statement)
{
    int n = sqlite3_column_count(statement);
    GStrv headings = g_new0(char *, n + 1);
    for (int i = 0; i < n; i++) {
        g_autofree char *name = g_utf8_make_valid(sqlite3_column_name(statement, i), -1);
        char *heading = g_strdup(name);
        for (int copy = 1; g_strv_contains((const char *const *)headings, heading); copy++) {
            g_free(heading);
            heading = g_strdup_printf("%s:%d", name, copy);
        }
        headings[i] = heading;
    }
    return headings;
}

/* Returns what the datum's text is in, for g_free(). A blob is given in hexadecimal. */
static char *get_cell(sqlite3_stmt *statement, int column, ProfDatum *datum)
{
    char *own = NULL;
    struct prof_field blob = {.type = PROF_FIELD_BYTES};
    prof_datum_empty(datum, PROF_STYLE_INTEGER);
    switch (sqlite3_column_type(statement, column)) {
    case SQLITE_INTEGER:
        prof_datum_set_number(datum, sqlite3_column_int64(statement, column), PROF_STYLE_INTEGER);
        break;
    case SQLITE_FLOAT:
        prof_datum_set_number(datum, sqlite3_column_double(statement, column), PROF_STYLE_DOUBLE);
        break;
    case SQLITE_TEXT:
        own = g_utf8_make_valid((const char *)sqlite3_column_text(statement, column), -1);
        break;
    case SQLITE_BLOB:
        blob.data = sqlite3_column_blob(statement, column);
        blob.size_bytes = (size_t)sqlite3_column_bytes(statement, column);
        datum->field = &blob;
        own = prof_datum_dup_whole(datum);
        datum->field = NULL;
        break;
    default:
        break;
    }
    datum->text = own;
    return own;
}

/* These three print the rows, of which the first has been stepped to with that result. They return
 * the last step's. */

static int print_json(sqlite3_stmt *statement, GStrv headings, int code)
{
    yajl_gen json = prof_json_begin(stdout, TRUE);
    yajl_gen_array_open(json);
    for (; code == SQLITE_ROW && !ferror(stdout); code = sqlite3_step(statement)) {
        yajl_gen_map_open(json);
        for (int i = 0; headings[i]; i++) {
            ProfDatum datum;
            G_GNUC_UNUSED g_autofree char *own = get_cell(statement, i, &datum);
            prof_json_key(json, headings[i]);
            prof_json_datum(json, &datum);
        }
        yajl_gen_map_close(json);
    }
    /* What an error has cut short must not pass for whole. */
    if (code == SQLITE_DONE)
        yajl_gen_array_close(json);
    prof_json_finish(json);
    return code;
}

static int print_csv(sqlite3_stmt *statement, GStrv headings, int code)
{
    for (int i = 0; headings[i]; i++) {
        prof_print_csv_text(headings[i], stdout);
        putchar(headings[i + 1] ? ',' : '\n');
    }
    for (; code == SQLITE_ROW && !ferror(stdout); code = sqlite3_step(statement)) {
        for (int i = 0; headings[i]; i++) {
            ProfDatum datum;
            g_autofree char *text = get_cell(statement, i, &datum);
            if (text)
                prof_print_csv_text(text, stdout);
            else if (datum.has_number)
                (void)fputs(prof_words_exact(datum.number, datum.style).text, stdout);
            putchar(headings[i + 1] ? ',' : '\n');
        }
    }
    return code;
}

static int print_table(sqlite3_stmt *statement, GStrv headings, int code)
{
    guint n = g_strv_length(headings);
    g_autofree char *alignment = g_strnfill(n, 'l');
    ProfTextTable *table = prof_text_table_new(alignment);
    prof_text_table_add(table, (const char *const *)headings);
    for (guint64 n_rows = 1; code == SQLITE_ROW && !ferror(stdout);
         code = sqlite3_step(statement), n_rows++) {
        g_auto(GStrv) cells = g_new0(char *, n + 1);
        for (guint i = 0; i < n; i++) {
            ProfDatum datum;
            char *text = get_cell(statement, (int)i, &datum);
            cells[i] =
                text ? text
                     : g_strdup(datum.has_number ? prof_words_exact(datum.number, datum.style).text
                                                 : "");
            if (datum.has_number && n_rows <= ROWS_AT_A_TIME)
                alignment[i] = 'r';
        }
        prof_text_table_add(table, (const char *const *)cells);
        if (n_rows % ROWS_AT_A_TIME == 0)
            prof_text_table_flush(table, stdout);
    }
    prof_text_table_finish(table, stdout);
    return code;
}

static int say_failure(sqlite3 *db)
{
    prof_say("%s", sqlite3_errmsg(db));
    return PROF_EXIT_FAILED;
}

/* With one statement, nothing can undo what keeps it from writing. */
static int answer(sqlite3 *db, const char *sql)
{
    g_autoptr(sqlite3_stmt) statement = NULL, another = NULL;
    sqlite3_limit(db, SQLITE_LIMIT_ATTACHED, 0);
    if (sqlite3_exec(db, "PRAGMA query_only = 1", NULL, NULL, NULL) != SQLITE_OK ||
        sqlite3_prepare_v2(db, sql, -1, &statement, &sql) != SQLITE_OK)
        return say_failure(db);
    while (*sql && !another)
        if (sqlite3_prepare_v2(db, sql, -1, &another, &sql) != SQLITE_OK)
            return say_failure(db);
    if (!statement || another || !sqlite3_stmt_readonly(statement) ||
        sqlite3_column_count(statement) == 0) {
        prof_say(!statement || another ? "give one SQL statement" : "a query can only read");
        return PROF_EXIT_FAILED;
    }

    g_auto(GStrv) headings = dup_headings(statement);
    int code = sqlite3_step(statement);
    if (code == SQLITE_ROW || code == SQLITE_DONE)
        code = (as_json ? print_json : as_csv ? print_csv : print_table)(statement, headings, code);
    return code == SQLITE_ROW || code == SQLITE_DONE ? PROF_EXIT_OK : say_failure(db);
}

static char *dup_schema(ProfCapture *capture)
{
    g_auto(GStrv) tables = prof_sql_dup_schema(capture);
    GString *text = g_string_new(NULL);
    for (char **table = tables; *table; table++) {
        g_auto(GStrv) words = g_strsplit(*table, " ", -1);
        gsize line = text->len;
        for (char **word = words; *word; word++) {
            gboolean breaks = word > words && text->len - line + strlen(*word) >= HELP_WIDTH;
            line = breaks ? text->len + 1 : line;
            g_string_append_printf(text, "%s%s",
                                   breaks         ? "\n      "
                                   : word > words ? " "
                                                  : "  ",
                                   *word);
        }
        g_string_append_c(text, '\n');
    }
    return g_string_free(text, FALSE);
}

static int run(const ProfCommand *command, char **operands)
{
    if (as_json && as_csv)
        return prof_say_usage(command, "give --json or --csv, not both");
    g_autoptr(ProfCapture) capture = prof_load_aloud(operands[0]);
    g_auto(ProfScope) scope = PROF_WHOLE_SCOPE;
    if (!capture || !prof_resolve_scope(capture, &scope))
        return PROF_EXIT_FAILED;
    prof_show_status(NULL);
    if (!operands[1]) {
        g_autofree char *schema = dup_schema(capture);
        (void)fputs(schema, stdout);
        return PROF_EXIT_OK;
    }
    g_autoptr(sqlite3) db = NULL;
    return sqlite3_open_v2(":memory:", &db, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL) ==
                       SQLITE_OK &&
                   prof_sql_add_functions(db) == SQLITE_OK &&
                   prof_sql_add_tables(db, capture, "") == SQLITE_OK
               ? answer(db, operands[1])
               : say_failure(db);
}

static char *dup_tables(void)
{
    return dup_schema(NULL);
}

const ProfCommand prof_query_command = {
    .name = "query",
    .operands = "FILE [SQL] [--json | --csv]",
    .summary = "Answer a question in SQL",
    .details =
        "The SQL is SQLite's, with percentile(x, p) beside its aggregates. Times are nanoseconds\n"
        "from the beginning of the capture. With no SQL, it lists the file's tables, which may be\n"
        "more than these:\n\n" PROF_LIST "\nFor example:\n\n"
        "  prof query run.prof \"SELECT name, percentile(duration_ns, 99) FROM blocks GROUP BY "
        "name\"",
    .dup_list = dup_tables,
    .options = {options, prof_frames_options},
    .fewest_operands = 1,
    .most_operands = 2,
    .run = run,
};
