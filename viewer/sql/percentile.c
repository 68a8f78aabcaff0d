/* percentile(x, p): the least x that p percent of them do not exceed. */
#include "sql/sql.h"
#include "tables/spread.h"

#include <math.h>
#include <sqlite3ext.h>

SQLITE_EXTENSION_INIT3

enum {
    MOST_EXACT = 1000000
};

/* All zeros at first. */
typedef struct {
    GArray *numbers; /* until there are too many to keep */
    ProfSpread spread;
    double percent, least, most;
    gboolean has_any, has_fraction;
} Group;

static gboolean is_number(sqlite3_value *value)
{
    int type = sqlite3_value_numeric_type(value);
    return type == SQLITE_INTEGER || type == SQLITE_FLOAT;
}

static void add_number(Group *group, double number)
{
    group->least = group->has_any ? MIN(group->least, number) : number;
    group->most = group->has_any ? MAX(group->most, number) : number;
    if (!group->has_any)
        group->numbers = g_array_new(FALSE, FALSE, sizeof number);
    group->has_any = TRUE;
    if (group->numbers && group->numbers->len == MOST_EXACT) {
        for (guint i = 0; i < MOST_EXACT; i++)
            prof_spread_add(&group->spread, g_array_index(group->numbers, double, i));
        g_clear_pointer(&group->numbers, g_array_unref);
    }
    if (group->numbers)
        g_array_append_val(group->numbers, number);
    else
        prof_spread_add(&group->spread, number);
}

static void add(sqlite3_context *context, int n G_GNUC_UNUSED, sqlite3_value **values)
{
    Group *group = sqlite3_aggregate_context(context, sizeof *group);
    double percent = is_number(values[1]) ? sqlite3_value_double(values[1]) : NAN;
    if (!group) {
        sqlite3_result_error_nomem(context);
    } else if (!(percent >= 0 && percent <= 100) || (group->has_any && percent != group->percent)) {
        sqlite3_result_error(context, "percentile(x, p) takes one p from 0 to 100 for all rows",
                             -1);
    } else if (is_number(values[0])) {
        group->percent = percent;
        group->has_fraction |= sqlite3_value_type(values[0]) == SQLITE_FLOAT;
        add_number(group, sqlite3_value_double(values[0]));
    } else if (sqlite3_value_type(values[0]) != SQLITE_NULL) {
        sqlite3_result_error(context, "percentile(x, p) has been given an x that is no number", -1);
    }
}

static int compare_numbers(gconstpointer a, gconstpointer b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void finish(sqlite3_context *context)
{
    Group *group = sqlite3_aggregate_context(context, 0);
    if (!group || !group->has_any)
        return;
    guint64 count = group->numbers ? group->numbers->len : group->spread.count;
    /* 99.9 is a little more than that as a double. */
    guint64 rank = (guint64)MAX(ceil((double)count * group->percent / 100 * (1 - 1e-14)), 1) - 1;
    if (group->numbers)
        g_array_sort(group->numbers, compare_numbers);
    double number = group->numbers      ? g_array_index(group->numbers, double, rank)
                    : rank + 1 == count ? group->most
                                        : prof_spread_get_at_rank(&group->spread, rank);
    number = CLAMP(number, group->least, group->most);
    if (group->has_fraction || fabs(number) >= 0x1p63)
        sqlite3_result_double(context, number);
    else
        sqlite3_result_int64(context, (gint64)number);
    g_clear_pointer(&group->numbers, g_array_unref);
    prof_spread_clear(&group->spread);
}

int prof_sql_add_functions(sqlite3 *db)
{
    return sqlite3_create_function(db, "percentile", 2,
                                   SQLITE_UTF8 | SQLITE_DETERMINISTIC | SQLITE_INNOCUOUS, NULL,
                                   NULL, add, finish);
}
