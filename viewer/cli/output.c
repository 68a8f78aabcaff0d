#include "cli/output.h"

#include "capture/words.h"

#include <math.h>
#include <stdio.h>

enum {
    MOST_COLUMNS = PROF_SHEET_MOST_COLUMNS,
    /* A longer cell runs over, so that it does not widen every row. */
    WIDEST_COLUMN = 60,
};

struct ProfTable {
    const char *alignment;
    GPtrArray *cells;
    int widths[MOST_COLUMNS];
};

static int width_on_terminal(const char *text)
{
    int width = 0;
    for (; *text; text = g_utf8_next_char(text)) {
        gunichar c = g_utf8_get_char(text);
        width += g_unichar_iszerowidth(c) ? 0 : 1 + g_unichar_iswide(c);
    }
    return width;
}

ProfTable *prof_table_new(const char *alignment)
{
    ProfTable *table = g_new0(ProfTable, 1);
    table->alignment = alignment;
    table->cells = g_ptr_array_new_with_free_func(g_free);
    return table;
}

void prof_table_add(ProfTable *table, const char *const *cells)
{
    for (int column = 0; table->alignment[column]; column++) {
        char *cell = prof_printable(cells[column]);
        int width = width_on_terminal(cell);
        if (width <= WIDEST_COLUMN)
            table->widths[column] = MAX(table->widths[column], width);
        g_ptr_array_add(table->cells, cell);
    }
}

void prof_table_finish(ProfTable *table)
{
    g_autoptr(GString) line = g_string_new(NULL);
    size_t n_columns = strlen(table->alignment);
    for (guint i = 0; n_columns > 0 && i < table->cells->len; i++) {
        const char *cell = table->cells->pdata[i];
        size_t column = i % n_columns;
        gboolean is_last = column + 1 == n_columns;
        int padding = MAX(table->widths[column] - width_on_terminal(cell), 0);
        gboolean is_right = table->alignment[column] == 'r';
        g_string_append_printf(line, "%*s%s%*s  ", is_right ? padding : 0, "", cell,
                               is_right ? 0 : padding, "");
        if (is_last) {
            puts(g_strchomp(line->str));
            g_string_truncate(line, 0);
        }
    }
    g_ptr_array_unref(table->cells);
    g_free(table);
}

static void print_json(void *context G_GNUC_UNUSED, const char *text, size_t length)
{
    (void)fwrite(text, 1, length, stdout);
}

yajl_gen prof_json_begin(gboolean is_indented)
{
    yajl_gen json = yajl_gen_alloc(NULL);
    yajl_gen_config(json, yajl_gen_beautify, is_indented);
    yajl_gen_config(json, yajl_gen_indent_string, "  ");
    yajl_gen_config(json, yajl_gen_print_callback, print_json, NULL);
    return json;
}

void prof_json_finish(yajl_gen json)
{
    yajl_gen_free(json);
}

void prof_json_key(yajl_gen json, const char *key)
{
    yajl_gen_string(json, (const unsigned char *)key, strlen(key));
}

void prof_json_text(yajl_gen json, const char *key, const char *text)
{
    prof_json_key(json, key);
    prof_json_key(json, text);
}

void prof_json_count(yajl_gen json, const char *key, guint64 count)
{
    prof_json_key(json, key);
    prof_json_number(json, count, PROF_STYLE_INTEGER);
}

void prof_json_flag(yajl_gen json, const char *key, gboolean flag)
{
    prof_json_key(json, key);
    yajl_gen_bool(json, flag);
}

void prof_json_number(yajl_gen json, long double number, ProfStyle style)
{
    ProfWords words = prof_words_exact(number, style);
    if (style == PROF_STYLE_BOOL)
        yajl_gen_bool(json, number != 0);
    else if (isfinite(number))
        yajl_gen_number(json, words.text, strlen(words.text));
    else
        prof_json_key(json, words.text);
}

static void print_csv_text(const char *text)
{
    g_autofree char *printable = prof_printable(text);
    g_autoptr(GString) field = g_string_new(printable);
    /* A spreadsheet runs what begins like a formula, quoted or not. */
    char first = field->str[strspn(field->str, " ")];
    if (first && strchr("=+-@", first))
        g_string_prepend_c(field, '\'');
    g_string_replace(field, "\"", "\"\"", 0);
    printf(strpbrk(field->str, "\",;") ? "\"%s\"" : "%s", field->str);
}

static void print_as_table(const ProfSheet *sheet, const GPtrArray *rows)
{
    int shown[PROF_SHEET_MOST_COLUMNS], n = 0;
    char alignment[PROF_SHEET_MOST_COLUMNS + 1] = "";
    const char *titles[PROF_SHEET_MOST_COLUMNS] = {0};
    for (int column = 0; column < sheet->n_columns; column++) {
        if (!prof_sheet_shows(sheet, rows, column))
            continue;
        alignment[n] = sheet->columns[column].is_figure ? 'r' : 'l';
        titles[n] = sheet->columns[column].title;
        shown[n++] = column;
    }
    ProfTable *table = prof_table_new(alignment);
    prof_table_add(table, titles);
    for (guint row = 0; row < rows->len; row++) {
        g_auto(GStrv) cells = g_new0(char *, n + 1);
        for (int i = 0; i < n; i++)
            cells[i] = prof_sheet_dup_words(sheet, rows->pdata[row], shown[i]);
        prof_table_add(table, (const char *const *)cells);
    }
    prof_table_finish(table);
}

static void print_json_row(yajl_gen json, const ProfSheet *sheet, gconstpointer row)
{
    yajl_gen_map_open(json);
    for (int column = 0; column < sheet->n_columns; column++) {
        if (!sheet->columns[column].key)
            continue;
        ProfDatum datum;
        prof_sheet_get(sheet, row, column, &datum);
        prof_json_key(json, sheet->columns[column].key);
        if (datum.has_number)
            prof_json_number(json, datum.number, datum.style);
        else if (datum.text)
            prof_json_key(json, datum.text);
        else
            yajl_gen_null(json);
    }
    yajl_gen_map_close(json);
}

/* With no row, the heading. */
static void print_csv_row(const ProfSheet *sheet, gconstpointer row)
{
    const char *separator = "";
    for (int column = 0; column < sheet->n_columns; column++) {
        ProfDatum datum;
        datum.has_number = FALSE;
        datum.text = sheet->columns[column].key;
        if (!datum.text)
            continue;
        if (row)
            prof_sheet_get(sheet, row, column, &datum);
        printf("%s%s", separator,
               datum.has_number ? prof_words_exact(datum.number, datum.style).text : "");
        if (datum.text)
            print_csv_text(datum.text);
        separator = ",";
    }
    putchar('\n');
}

void prof_print_sheet(const ProfSheet *sheet, const GPtrArray *rows, ProfForm form)
{
    if (form == PROF_AS_JSON) {
        yajl_gen json = prof_json_begin(TRUE);
        yajl_gen_array_open(json);
        for (guint row = 0; row < rows->len; row++)
            print_json_row(json, sheet, rows->pdata[row]);
        yajl_gen_array_close(json);
        prof_json_finish(json);
    } else if (form == PROF_AS_CSV) {
        print_csv_row(sheet, NULL);
        for (guint row = 0; row < rows->len; row++)
            print_csv_row(sheet, rows->pdata[row]);
    } else if (rows->len > 0) {
        print_as_table(sheet, rows);
    }
}
