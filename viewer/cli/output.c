#include "cli/output.h"

#include "capture/words.h"

#include <stdio.h>

enum {
    MOST_COLUMNS = 16,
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
    size_t n_columns = strlen(table->alignment);
    for (guint i = 0; i < table->cells->len; i++) {
        const char *cell = table->cells->pdata[i];
        size_t column = i % n_columns;
        gboolean is_last = column + 1 == n_columns;
        int padding = MAX(table->widths[column] - width_on_terminal(cell), 0);
        gboolean is_right = table->alignment[column] == 'r';
        printf("%*s%s%*s%s", is_right ? padding : 0, "", cell, is_right || is_last ? 0 : padding,
               "", is_last ? "\n" : "  ");
    }
    g_ptr_array_unref(table->cells);
    g_free(table);
}

static void print_json(void *context G_GNUC_UNUSED, const char *text, size_t length)
{
    (void)fwrite(text, 1, length, stdout);
}

yajl_gen prof_json_begin(void)
{
    yajl_gen json = yajl_gen_alloc(NULL);
    yajl_gen_config(json, yajl_gen_beautify, 1);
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
    char digits[24];
    prof_json_key(json, key);
    yajl_gen_number(json, digits,
                    (size_t)g_snprintf(digits, sizeof digits, "%" G_GUINT64_FORMAT, count));
}

void prof_json_flag(yajl_gen json, const char *key, gboolean flag)
{
    prof_json_key(json, key);
    yajl_gen_bool(json, flag);
}

void prof_csv_text(const char *text)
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
