/* Conditions that use the index must give what SQLite finds by itself in a copy of each table. */
#include "reader/query/frame_choice.h"
#include "sql/sql.h"
#include "support/story.h"
#include "support/testing.h"

#include <sqlite3.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(sqlite3, sqlite3_close)

static int append_row(void *text, int n, char **cells, char **headings G_GNUC_UNUSED)
{
    for (int i = 0; i < n; i++)
        g_string_append_printf(text, "%s%s", ((GString *)text)->len ? " " : "",
                               cells[i] ? cells[i] : "NULL");
    return 0;
}

/* Each "$" stands for the prefix. */
static char *dup_answer(sqlite3 *db, const char *sql, const char *prefix)
{
    g_autoptr(GString) own = g_string_new(sql);
    g_string_replace(own, "$", prefix, 0);
    GString *text = g_string_new(NULL);
    if (sqlite3_exec(db, own->str, append_row, text, NULL) != SQLITE_OK)
        fail_msg("%s: %s", own->str, sqlite3_errmsg(db));
    return g_string_free(text, FALSE);
}

static sqlite3 *open_with_copies(ProfCapture *capture)
{
    sqlite3 *db;
    assert_int_equal(sqlite3_open(":memory:", &db), SQLITE_OK);
    assert_int_equal(prof_sql_add_tables(db, capture, ""), SQLITE_OK);
    g_auto(GStrv) tables = prof_sql_dup_schema(capture);
    for (char **table = tables; *table; table++) {
        *strchr(*table, '(') = '\0';
        g_free(dup_answer(db, "CREATE TABLE copy_$ AS SELECT * FROM $", *table));
    }
    return db;
}

/* Returns whether there are any. */
static gboolean assert_same_rows(sqlite3 *db, const char *sql)
{
    g_autofree char *actual = dup_answer(db, sql, ""), *expected = dup_answer(db, sql, "copy_");
    if (strcmp(actual, expected) != 0)
        fail_msg("%s gives %s, and not %s", sql, actual, expected);
    return *actual != '0';
}

static char *dup_condition(Story *story, gboolean lasts, gboolean is_frame)
{
    static const char *const signs[] = {"<", "<=", "=", ">=", ">"};
    ProfRange range = story_draw_range(story);
    gint64 from_ns = range.from_ns - story->begin_ns, to_ns = range.to_ns - story->begin_ns;
    const char *sign = signs[g_rand_int_range(story->random, 0, 5)],
               *end = lasts ? "end_ns" : "time_ns";
    int number = g_rand_int_range(story->random, 0, 40);
    switch (g_rand_int_range(story->random, 0, is_frame ? 7 : 10)) {
    case 0:
        return g_strdup_printf("time_ns %s %" G_GINT64_FORMAT, sign, from_ns);
    case 1:
        return g_strdup_printf("%s %s %" G_GINT64_FORMAT "%s", end, sign, to_ns,
                               number % 2 ? ".5" : "");
    case 2:
        return g_strdup_printf("time_ns BETWEEN %" G_GINT64_FORMAT " AND '%" G_GINT64_FORMAT "'",
                               from_ns, to_ns);
    case 3:
        return g_strdup_printf("time_ns >= %" G_GINT64_FORMAT " AND %s <= %" G_GINT64_FORMAT,
                               from_ns, end, to_ns);
    case 4:
        return g_strdup_printf("time_ns < %" G_GINT64_FORMAT " AND %s > %" G_GINT64_FORMAT,
                               number % 2 ? to_ns : from_ns, end, number % 2 ? from_ns : to_ns);
    case 5:
        return g_strdup_printf("thread_id IN (%d, %d)", number % 5, number % 3);
    case 6:
        return g_strdup_printf("%s %s %d", is_frame ? "number" : "site_id", sign, number);
    case 7:
        return g_strdup_printf(
            "name = '%s'",
            number % 3 ? story_site_name(PROF_DESCRIPTOR_FIRST_SITE + number % 14) : "Два");
    case 8:
        return g_strdup(number % 2 ? "name COLLATE NOCASE = 'SITE 1'" : "name = 'profiler stall'");
    default:
        return g_strdup(number % 2 ? "time_ns > NULL" : "time_ns < 'text'");
    }
}

TEST(any_conditions_give_the_rows_that_meet_them)
{
    static const char *const tables[] = {"frames",   "blocks",        "blocks",       "spans",
                                         "sections", "marked_frames", "switches",     "stalls",
                                         "messages", "events",        "block_values", "counters"};
    for (guint32 seed = 1; seed <= 2; seed++) {
        g_autoptr(Story) story = story_new(seed, 8000);
        assert_true(
            prof_capture_choose_frames(story->capture, seed == 1 ? NULL : "span", NULL, NULL));
        g_autoptr(sqlite3) db = open_with_copies(story->capture);
        guint n_found = 0;
        for (guint round = 0; round < 600; round++) {
            guint table = round % G_N_ELEMENTS(tables);
            gboolean lasts = table < G_N_ELEMENTS(tables) - 3;
            g_autofree char *first = dup_condition(story, lasts, table == 0),
                            *second = dup_condition(story, lasts, table == 0);
            g_autofree char *sql = g_strdup_printf(
                "SELECT count(*), sum(time_ns) FROM $%s WHERE (%s) %s (%s)", tables[table], first,
                round % 5 < 2 ? "OR" : "AND", round % 5 == 4 ? "1" : second);
            n_found += assert_same_rows(db, sql);
        }
        assert_true(n_found > 300);
    }
}

TEST(joins_give_the_rows_that_match)
{
    static const char *const joins[] = {
        "$blocks a CROSS JOIN $blocks b ON b.id = a.parent_id",
        "$blocks a CROSS JOIN $blocks b ON b.parent_id = a.id",
        "$blocks a CROSS JOIN $block_values b ON b.block_id = a.id",
        "$messages a CROSS JOIN $blocks b ON b.id = a.block_id",
        "$frames a CROSS JOIN $blocks b ON b.end_ns > a.time_ns AND b.end_ns <= a.end_ns",
        "$events a CROSS JOIN $frames b ON b.time_ns <= a.time_ns AND b.end_ns > a.time_ns",
        ("$blocks a JOIN $sites s ON s.id = a.site_id JOIN $threads t ON t.id = a.thread_id, "
         "(SELECT 1 AS time_ns) b "
         "WHERE s.name = 'site 2' AND t.name = 'worker 1'"),
    };
    g_autoptr(Story) story = story_new(3, 4000);
    g_autoptr(sqlite3) db = open_with_copies(story->capture);
    for (size_t i = 0; i < G_N_ELEMENTS(joins); i++) {
        g_autofree char *sql = g_strconcat(
            "SELECT count(*), sum(a.time_ns % 1009 * (b.time_ns % 1013)) FROM ", joins[i], NULL);
        assert_true(assert_same_rows(db, sql));
    }
}

TEST(the_table_of_blocks_has_those_that_are_whole)
{
    g_autoptr(Story) story = story_new(4, 4000);
    g_autoptr(sqlite3) db = open_with_copies(story->capture);
    gint64 count = 0, self_ns = 0, time_ns = 0;
    FOR_EACH_THING(thing, story) {
        if (!prof_lane_get_traits(thing->lane).has_blocks ||
            thing->descriptor == PROF_DESCRIPTOR_STALL ||
            !thing_is_whole(story, thing, PROF_ALL_TIME))
            continue;
        count++;
        self_ns += thing->self_ns;
        time_ns += thing->begin_ns - story->begin_ns;
    }
    g_autofree char *actual = dup_answer(
                        db, "SELECT count(*), sum(self_ns), sum(time_ns) FROM blocks", ""),
                    *expected = g_strdup_printf("%" G_GINT64_FORMAT " %" G_GINT64_FORMAT
                                                " %" G_GINT64_FORMAT,
                                                count, self_ns, time_ns);
    assert_string_equal(actual, expected);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOXED(any_conditions_give_the_rows_that_meet_them),
        SANDBOXED(joins_give_the_rows_that_match),
        SANDBOXED(the_table_of_blocks_has_those_that_are_whole),
    };
    return run_cases(tests, G_N_ELEMENTS(tests));
}
