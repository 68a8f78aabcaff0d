/* The loadable extension: SELECT prof_open(path), or prof_open(path, prefix). */
#include "formats/import.h"
#include "reader/open/open.h"
#include "sql/sql.h"

#include <sqlite3ext.h>

SQLITE_EXTENSION_INIT1

static ProfCapture *load(const char *path, GError **error)
{
    g_autoptr(ProfCapture) capture = prof_capture_open(path, error);
    return capture && prof_capture_load(capture, NULL, error) ? g_steal_pointer(&capture) : NULL;
}

/* Statements that have been prepared would go on reading the tables that it replaced. */
static gboolean check_prefix(GHashTable *taken, const char *folded, GError **error)
{
    return !g_hash_table_contains(taken, folded) ||
           prof_fail(error, PROF_ERROR_QUESTION,
                     "a capture is open under those names already: give another prefix, as in "
                     "prof_open('b.prof', 'b_'), or use another connection");
}

/* Gives what the capture lacks, in words, or else NULL. */
static void open_capture(sqlite3_context *context, int n, sqlite3_value **values)
{
    const char *path = n > 0 ? (const char *)sqlite3_value_text(values[0]) : NULL,
               *prefix = n > 1 ? (const char *)sqlite3_value_text(values[1]) : "";
    if (!path || !prefix || n > 2) {
        sqlite3_result_error(context, "prof_open takes a path, and perhaps a prefix for its tables",
                             -1);
        return;
    }
    g_autoptr(GError) error = NULL;
    GHashTable *taken = sqlite3_user_data(context);
    g_autofree char *folded = g_ascii_strdown(prefix, -1);
    g_autoptr(ProfCapture) capture =
        check_prefix(taken, folded, &error) ? load(path, &error) : NULL;
    int code = capture ? prof_sql_add_tables(sqlite3_context_db_handle(context), capture, prefix)
                       : SQLITE_ERROR;
    if (code != SQLITE_OK) {
        sqlite3_result_error(context, error ? error->message : sqlite3_errstr(code), -1);
        return;
    }
    g_hash_table_add(taken, g_steal_pointer(&folded));
    PROF_CAPTURE_LOCKED(capture);
    g_auto(GStrv) warnings = prof_capture_dup_warnings(capture);
    if (*warnings)
        sqlite3_result_text(context, g_strjoinv(" ", warnings), -1, g_free);
}

/* SQLite makes this name from the file's. */
__attribute__((visibility("default"))) int sqlite3_profsqlite_init(sqlite3 *db, char **message,
                                                                   const sqlite3_api_routines *api);

int sqlite3_profsqlite_init(sqlite3 *db, char **message G_GNUC_UNUSED,
                            const sqlite3_api_routines *api)
{
    static gsize is_ready;
    if (g_once_init_enter(&is_ready)) {
        SQLITE_EXTENSION_INIT2(api)
        prof_import_register();
        g_once_init_leave(&is_ready, TRUE);
    }
    /* It reads files, so a view or a trigger in a stranger's database must not call it. */
    int code =
        sqlite3_create_function_v2(db, "prof_open", -1, SQLITE_UTF8 | SQLITE_DIRECTONLY,
                                   g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                                   open_capture, NULL, NULL, (void (*)(void *))g_hash_table_unref);
    return code == SQLITE_OK ? prof_sql_add_functions(db) : code;
}
