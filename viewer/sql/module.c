/* Offers tables to SQLite. Each is a module of its own name, which needs no CREATE, so a
 * connection's database is left as it is. */
#include "sql/sql.h"
#include "sql/table.h"

#include <math.h>
#include <sqlite3ext.h>

SQLITE_EXTENSION_INIT3

typedef struct {
    sqlite3_vtab head;
    const ProfSqlTable *table;
    double n_rows;
    /* Or NULL. A subquery opens a cursor for each outer row, and goes on with what is decoded. */
    ProfSqlReading *spare;
} Table;

typedef struct {
    sqlite3_vtab_cursor head;
    ProfSqlReading *reading;
    ProfSqlConditions conditions;
    char *name; /* which those have */
    gboolean is_over;
} Cursor;

static const ProfSqlColumn *get_column(const ProfSqlTable *table, guint column)
{
    return &g_array_index(table->columns, ProfSqlColumn, column);
}

static int connect_table(sqlite3 *db, void *data, int argc G_GNUC_UNUSED,
                         const char *const *argv G_GNUC_UNUSED, sqlite3_vtab **made,
                         char **message G_GNUC_UNUSED)
{
    const ProfSqlTable *table = data;
    g_autoptr(GString) declaration = g_string_new("CREATE TABLE x(");
    for (guint i = 0; i < table->columns->len; i++)
        g_string_append_printf(declaration, "%s\"%s\" %s", i ? ", " : "",
                               get_column(table, i)->name, get_column(table, i)->type);
    int code = sqlite3_declare_vtab(db, g_string_append_c(declaration, ')')->str);
    if (code != SQLITE_OK)
        return code;
    PROF_CAPTURE_LOCKED(prof_sql_schema_ref(table->schema)->capture);
    *made = g_memdup2(&(Table){.table = table, .n_rows = (double)table->count(table) + 1},
                      sizeof(Table));
    return SQLITE_OK;
}

static void free_reading(ProfSqlReading *reading)
{
    if (reading && reading->table->reader->clear)
        reading->table->reader->clear(reading);
    g_free(reading);
}

static int disconnect_table(sqlite3_vtab *head)
{
    Table *own = (Table *)head;
    free_reading(own->spare);
    prof_sql_schema_unref(own->table->schema);
    g_free(own);
    return SQLITE_OK;
}

enum {
    FROM_BELOW = 1,
    FROM_ABOVE = 2,
    EXACTLY = FROM_BELOW | FROM_ABOVE,
};

/* 0 if the table gains nothing by it. */
static int find_sides(sqlite3_index_info *info, int i, ProfSqlRole role)
{
    int op = info->aConstraint[i].op;
    if (role == PROF_SQL_PLAIN || !info->aConstraint[i].usable)
        return 0;
    if (op == SQLITE_INDEX_CONSTRAINT_EQ)
        return role != PROF_SQL_NAME ||
                       sqlite3_stricmp(sqlite3_vtab_collation(info, i), "BINARY") == 0
                   ? EXACTLY
                   : 0;
    if (role != PROF_SQL_KEY && role != PROF_SQL_BEGIN && role != PROF_SQL_END)
        return 0;
    return op == SQLITE_INDEX_CONSTRAINT_GT || op == SQLITE_INDEX_CONSTRAINT_GE   ? FROM_BELOW
           : op == SQLITE_INDEX_CONSTRAINT_LT || op == SQLITE_INDEX_CONSTRAINT_LE ? FROM_ABOVE
                                                                                  : 0;
}

/* Records are read by the packet, so a site or a thread leaves out more rows than work. */
static void estimate(sqlite3_index_info *info, double n_rows, const int *sides, gboolean has_key)
{
    int time = sides[PROF_SQL_BEGIN] | sides[PROF_SQL_END];
    double read = has_key                  ? 1
                  : sides[PROF_SQL_PARENT] ? MIN(10, n_rows / 2)
                  : time == EXACTLY        ? sqrt(n_rows)
                  : time                   ? n_rows / 2
                                           : n_rows;
    int n_narrowings =
        (sides[PROF_SQL_THREAD] > 0) + (sides[PROF_SQL_SITE] > 0) + (sides[PROF_SQL_NAME] > 0);
    info->estimatedCost = 1 + read * pow(0.7, n_narrowings);
    info->estimatedRows = (sqlite3_int64)MIN(1 + read * pow(0.1, n_narrowings), 1e18);
}

/* A plan has two letters for each condition that it is to be given: its role, and its sides. */
static int plan(sqlite3_vtab *head, sqlite3_index_info *info)
{
    const Table *own = (Table *)head;
    g_autoptr(GString) letters = g_string_new(NULL);
    int all_sides[PROF_SQL_ROLES] = {0};
    gboolean has_key = FALSE;
    for (int i = 0; i < info->nConstraint; i++) {
        int column = info->aConstraint[i].iColumn;
        ProfSqlRole role =
            column < 0 ? PROF_SQL_PLAIN : get_column(own->table, (guint)column)->role;
        int sides = find_sides(info, i, role);
        if (!sides)
            continue;
        all_sides[role] |= sides;
        has_key |= role == PROF_SQL_KEY && sides == EXACTLY;
        g_string_append_printf(letters, "%c%d", 'a' + role, sides);
        info->aConstraintUsage[i].argvIndex = (int)letters->len / 2;
    }
    estimate(info, own->n_rows, all_sides, has_key);
    info->idxStr = sqlite3_mprintf("%s", letters->str);
    info->needToFreeIdxStr = TRUE;
    return info->idxStr ? SQLITE_OK : SQLITE_NOMEM;
}

static int open_cursor(sqlite3_vtab *head, sqlite3_vtab_cursor **made)
{
    Table *own = (Table *)head;
    Cursor *cursor = g_new0(Cursor, 1);
    cursor->reading =
        own->spare ? g_steal_pointer(&own->spare) : g_malloc0(own->table->reader->size_bytes);
    cursor->reading->table = own->table;
    *made = &cursor->head;
    return SQLITE_OK;
}

static int close_cursor(sqlite3_vtab_cursor *head)
{
    Cursor *cursor = (Cursor *)head;
    Table *own = (Table *)head->pVtab;
    free_reading(own->spare);
    own->spare = cursor->reading;
    g_free(cursor->name);
    g_free(cursor);
    return SQLITE_OK;
}

static int step(sqlite3_vtab_cursor *head)
{
    Cursor *cursor = (Cursor *)head;
    GError *error = NULL;
    cursor->is_over = !cursor->reading->table->reader->next(cursor->reading, &error);
    if (G_LIKELY(!error))
        return SQLITE_OK;
    sqlite3_free(head->pVtab->zErrMsg);
    head->pVtab->zErrMsg = sqlite3_mprintf("%s", error->message);
    g_error_free(error);
    return SQLITE_ERROR;
}

/* What is no number says nothing, since SQLite has rules of its own for comparing those. */
static void narrow(ProfSqlLimits *limits, int sides, sqlite3_value *value)
{
    int type = sqlite3_value_type(value);
    if (type != SQLITE_INTEGER && type != SQLITE_FLOAT)
        return;
    /* SQLite rounds toward zero, which loses no whole number on either side. */
    gint64 number = sqlite3_value_int64(value);
    limits->least = sides & FROM_BELOW ? MAX(limits->least, number) : limits->least;
    limits->most = sides & FROM_ABOVE ? MIN(limits->most, number) : limits->most;
}

static int begin(sqlite3_vtab_cursor *head, int number G_GNUC_UNUSED, const char *letters, int n,
                 sqlite3_value **values)
{
    Cursor *cursor = (Cursor *)head;
    ProfSqlConditions *conditions = &cursor->conditions;
    g_clear_pointer(&cursor->name, g_free);
    cursor->is_over = FALSE;
    for (int role = 0; role < PROF_SQL_ROLES; role++)
        conditions->limits[role] = (ProfSqlLimits){G_MININT64, G_MAXINT64};
    for (int i = 0; i < n; i++, letters += 2) {
        ProfSqlLimits *limits = &conditions->limits[letters[0] - 'a'];
        if (letters[0] - 'a' != PROF_SQL_NAME)
            narrow(limits, letters[1] - '0', values[i]);
        else if (!cursor->name && sqlite3_value_type(values[i]) == SQLITE_TEXT)
            cursor->name = g_strdup((const char *)sqlite3_value_text(values[i]));
        cursor->is_over |=
            sqlite3_value_type(values[i]) == SQLITE_NULL || limits->least > limits->most;
    }
    conditions->name = cursor->name;
    if (cursor->is_over)
        return SQLITE_OK;
    cursor->reading->table->reader->select(cursor->reading, conditions);
    return step(head);
}

static int is_over(sqlite3_vtab_cursor *head)
{
    return ((Cursor *)head)->is_over;
}

static void give_data(sqlite3_context *context, const ProfDatum *datum)
{
    if (datum->field && datum->field->type != PROF_FIELD_STACK)
        sqlite3_result_blob(context, datum->field->data, (int)datum->field->size_bytes,
                            SQLITE_TRANSIENT);
    else
        sqlite3_result_text(context, prof_datum_dup_whole(datum), -1, g_free);
}

static int give_column(sqlite3_vtab_cursor *head, sqlite3_context *context, int column)
{
    ProfSqlReading *reading = ((Cursor *)head)->reading;
    ProfDatum datum;
    prof_datum_empty(&datum, PROF_STYLE_INTEGER);
    reading->table->reader->get(reading, (guint)column, &datum);
    if (datum.has_number && datum.style != PROF_STYLE_FLOAT && datum.style != PROF_STYLE_DOUBLE &&
        datum.number <= G_MAXINT64)
        sqlite3_result_int64(context, (gint64)datum.number);
    else if (datum.has_number)
        sqlite3_result_double(context, (double)datum.number);
    else if (datum.array || datum.field)
        give_data(context, &datum);
    else if (datum.text)
        sqlite3_result_text(context, datum.text, -1, SQLITE_TRANSIENT);
    return SQLITE_OK;
}

static int give_row_id(sqlite3_vtab_cursor *head, sqlite3_int64 *id)
{
    *id = ((Cursor *)head)->reading->row_id;
    return SQLITE_OK;
}

static void release_table(void *table)
{
    prof_sql_schema_unref(((ProfSqlTable *)table)->schema);
}

int prof_sql_add_tables(sqlite3 *db, ProfCapture *capture, const char *prefix)
{
    static const sqlite3_module module = {
        .xConnect = connect_table,
        .xBestIndex = plan,
        .xDisconnect = disconnect_table,
        .xOpen = open_cursor,
        .xClose = close_cursor,
        .xFilter = begin,
        .xNext = step,
        .xEof = is_over,
        .xColumn = give_column,
        .xRowid = give_row_id,
    };
    g_autoptr(ProfSqlSchema) schema = prof_sql_schema_new(capture);
    int code = SQLITE_OK;
    for (guint i = 0; code == SQLITE_OK && i < schema->tables->len; i++) {
        ProfSqlTable *table = &g_array_index(prof_sql_schema_ref(schema)->tables, ProfSqlTable, i);
        g_autofree char *name = g_strconcat(prefix, table->name, NULL);
        code = sqlite3_create_module_v2(db, name, &module, table, release_table);
    }
    return code;
}
