#include "formats/json.h"

#include <math.h>

static void print_json(void *to, const char *text, size_t length)
{
    (void)fwrite(text, 1, length, to);
}

yajl_gen prof_json_begin(FILE *to, gboolean is_indented)
{
    yajl_gen json = yajl_gen_alloc(NULL);
    yajl_gen_config(json, yajl_gen_beautify, is_indented);
    yajl_gen_config(json, yajl_gen_indent_string, "  ");
    yajl_gen_config(json, yajl_gen_print_callback, print_json, to);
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

void prof_json_printable(yajl_gen json, const char *key, const char *text)
{
    g_autofree char *printable = prof_printable(text);
    prof_json_text(json, key, printable);
}

void prof_json_real(yajl_gen json, const char *key, long double number)
{
    prof_json_key(json, key);
    prof_json_number(json, number, PROF_STYLE_INTEGER);
}

void prof_json_microseconds(yajl_gen json, const char *key, gint64 ns)
{
    char text[32];
    if (key)
        prof_json_key(json, key);
    yajl_gen_number(json, text,
                    (size_t)g_snprintf(text, sizeof text, "%" G_GINT64_FORMAT ".%03d", ns / 1000,
                                       (int)(ns % 1000)));
}

void prof_json_list(yajl_gen json, const char *key)
{
    prof_json_key(json, key);
    yajl_gen_array_open(json);
}

void prof_json_object(yajl_gen json, const char *key)
{
    prof_json_key(json, key);
    yajl_gen_map_open(json);
}

void prof_json_texts(yajl_gen json, const char *key, char *const *texts)
{
    prof_json_list(json, key);
    for (; texts && *texts; texts++) {
        g_autofree char *printable = prof_printable(*texts);
        prof_json_key(json, printable);
    }
    yajl_gen_array_close(json);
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

void prof_json_datum(yajl_gen json, const ProfDatum *datum)
{
    g_autofree char *whole = prof_datum_dup_whole(datum);
    /* yajl passes a number's text on as it is. */
    if (whole && *whole == '[')
        yajl_gen_number(json, whole, strlen(whole));
    else if (datum->has_number)
        prof_json_number(json, datum->number, datum->style);
    else if (whole || datum->text)
        prof_json_key(json, whole ? whole : datum->text);
    else
        yajl_gen_null(json);
}

static void print_json_row(yajl_gen json, const ProfSheet *sheet, const ProfRow *row)
{
    yajl_gen_map_open(json);
    for (int column = 0; column < sheet->n_columns; column++) {
        if (!sheet->columns[column].key)
            continue;
        ProfDatum datum;
        prof_sheet_get(sheet, row, column, &datum);
        prof_json_key(json, sheet->columns[column].key);
        /* A sheet's cell is what people see of an array. */
        datum.array = NULL;
        prof_json_datum(json, &datum);
    }
    yajl_gen_map_close(json);
}

void prof_listing_print_json(const ProfListing *listing, FILE *to)
{
    yajl_gen json = prof_json_begin(to, TRUE);
    yajl_gen_array_open(json);
    for (guint row = 0; row < listing->rows->len; row++)
        print_json_row(json, &listing->report->sheet, listing->rows->pdata[row]);
    yajl_gen_array_close(json);
    prof_json_finish(json);
}
