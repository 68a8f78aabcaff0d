#include "reader/model/datum.h"

#include <math.h>

enum {
    SHOWN_ELEMENTS = 4
};

void prof_datum_set_text(ProfDatum *datum, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    prof_text_copy(datum->buffer, sizeof datum->buffer, text);
    datum->text = datum->buffer;
}

void prof_datum_set_recorded_text(ProfDatum *datum, const char *text)
{
    datum->text = text;
    if (g_utf8_validate(text, -1, NULL))
        return;
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    prof_datum_set_text(datum, "%s", valid);
}

void prof_datum_set_point(ProfDatum *datum, const struct prof_point *point, enum prof_unit unit)
{
    if (point->type == PROF_TYPE_TEXT) {
        prof_datum_set_recorded_text(datum, (const char *)point->data);
    } else if (point->is_array) {
        g_autofree char *words = prof_point_dup_words(point, unit, SHOWN_ELEMENTS);
        prof_datum_set_text(datum, "%s", words);
        datum->array = point;
    } else {
        prof_datum_set_number(datum, prof_point_number(point, 0), prof_point_style(point, unit));
    }
}

char *prof_datum_dup_words(const ProfDatum *datum)
{
    return datum->has_number
               ? g_strconcat(datum->is_estimate ? "~" : "",
                             prof_words_number(datum->number, datum->style).text, NULL)
               : prof_printable(datum->text ? datum->text : "");
}

/* JSON has no word for NaN or an infinity, so those become strings. */
static void append_array(GString *text, const struct prof_point *array)
{
    ProfStyle style = prof_point_style(array, PROF_UNIT_COUNT);
    for (guint i = 0; i < prof_point_count(array); i++) {
        long double number = prof_point_number(array, i);
        ProfWords words =
            (style == PROF_STYLE_BOOL ? prof_words_number : prof_words_exact)(number, style);
        g_string_append_printf(text, isfinite(number) ? "%s%s" : "%s\"%s\"", i ? "," : "",
                               words.text);
    }
}

static void append_stack(GString *text, const struct prof_field *stack)
{
    for (gsize i = 0; i < stack->size_bytes / sizeof(guint64); i++) {
        guint64 address;
        memcpy(&address, (const char *)stack->data + i * sizeof address, sizeof address);
        g_string_append_printf(text, "%s\"%#" G_GINT64_MODIFIER "x\"", i ? "," : "",
                               GUINT64_FROM_LE(address));
    }
}

char *prof_datum_dup_whole(const ProfDatum *datum)
{
    const struct prof_field *field = datum->field;
    if (!datum->array && !field)
        return NULL;
    gboolean is_list = datum->array || field->type == PROF_FIELD_STACK;
    GString *text = g_string_new(is_list ? "[" : "");
    if (datum->array)
        append_array(text, datum->array);
    else if (is_list)
        append_stack(text, field);
    for (gsize i = 0; !is_list && i < field->size_bytes; i++)
        g_string_append_printf(text, "%02x", ((const guint8 *)field->data)[i]);
    return g_string_free(g_string_append(text, is_list ? "]" : ""), FALSE);
}
