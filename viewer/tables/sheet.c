#include "tables/sheet.h"

#include <math.h>

void prof_cell_integer(const ProfRow *row, gsize field, ProfDatum *datum)
{
    gint64 number = G_STRUCT_MEMBER(gint64, row, field);
    if (number != PROF_NO_NUMBER)
        prof_datum_set_number(datum, number, datum->style);
}

void prof_cell_sum(const ProfRow *row, gsize field, ProfDatum *datum)
{
    ProfSum sum = G_STRUCT_MEMBER(ProfSum, row, field);
    if (sum != PROF_NO_NUMBER)
        prof_datum_set_number(datum, sum, datum->style);
}

void prof_cell_estimate(const ProfRow *row, gsize field, ProfDatum *datum)
{
    prof_cell_sum(row, field, datum);
    datum->is_estimate = datum->has_number && datum->number > 0;
}

void prof_cell_real(const ProfRow *row, gsize field, ProfDatum *datum)
{
    double number = G_STRUCT_MEMBER(double, row, field);
    if (isfinite(number))
        prof_datum_set_number(datum, number, datum->style);
}

void prof_cell_text(const ProfRow *row, gsize field, ProfDatum *datum)
{
    datum->text = G_STRUCT_MEMBER(const char *, row, field);
}

enum {
    LOCATION,
    SOURCE_FILE,
    LINE,
    FUNCTION,
    GROUP,
    STATUS,
    ODD_STATUS,
    COLOR,
    WARNING,
    IS_UNRELIABLE,
};

static void get_of_site(const ProfRow *row, gsize field, ProfDatum *datum)
{
    const ProfDescriptor *site = row->site;
    if (!site)
        return;
    if (field == LOCATION) {
        g_autofree char *location = prof_descriptor_dup_location(site, FALSE);
        prof_datum_set_text(datum, "%s", location);
    } else if (field == LINE) {
        prof_datum_set_number(datum, site->line, PROF_STYLE_INTEGER);
    } else if (field == COLOR) {
        prof_datum_set_text(datum, "#%06x", site->color);
    } else if (field == WARNING && site->is_unreliable) {
        datum->text = "unreliable";
    } else if (field == IS_UNRELIABLE && site->is_unreliable) {
        prof_datum_set_number(datum, TRUE, PROF_STYLE_BOOL);
    } else if (field == STATUS || (field == ODD_STATUS && site->status != PROF_ON)) {
        datum->text = prof_status_name(site->status);
    } else {
        datum->text = field == SOURCE_FILE ? site->file
                      : field == FUNCTION  ? site->function
                      : field == GROUP     ? site->group
                                           : NULL;
    }
}

void prof_sheet_add(ProfSheet *sheet, const ProfColumn *columns, gsize n)
{
    g_assert(sheet->n_columns + n <= PROF_SHEET_MOST_COLUMNS);
    for (gsize i = 0; i < n; i++)
        sheet->columns[sheet->n_columns++] = columns[i];
}

void prof_sheet_add_name(ProfSheet *sheet)
{
    PROF_SHEET_ADD(sheet, {PROF_WORDS("Name", "name", ProfRow, name)},
                   {"Warning", NULL, get_of_site, WARNING, .is_optional = TRUE});
    prof_sheet_add_location(sheet);
}

void prof_sheet_add_location(ProfSheet *sheet)
{
    PROF_SHEET_ADD(sheet, {"Location", NULL, get_of_site, .field = LOCATION},
                   {NULL, "file", get_of_site, .field = SOURCE_FILE},
                   {NULL, "line", get_of_site, LINE, .is_figure = TRUE});
}

void prof_sheet_add_site(ProfSheet *sheet)
{
    PROF_SHEET_ADD(sheet, {"Group", "group", get_of_site, GROUP, .is_optional = TRUE},
                   {"Status", NULL, get_of_site, ODD_STATUS, .is_optional = TRUE},
                   {NULL, "status", get_of_site, .field = STATUS},
                   {NULL, "function", get_of_site, .field = FUNCTION},
                   {NULL, "color", get_of_site, .field = COLOR});
    prof_sheet_add_unreliable(sheet);
}

void prof_sheet_add_unreliable(ProfSheet *sheet)
{
    PROF_SHEET_ADD(sheet, {NULL, "unreliable", get_of_site, .field = IS_UNRELIABLE});
}

int prof_sheet_find_column(const ProfSheet *sheet, const char *name)
{
    g_autofree char *with_unit = name ? g_strconcat(name, "_ns", NULL) : NULL;
    for (int i = 0; name && i < sheet->n_columns; i++) {
        const char *title = sheet->columns[i].title, *key = sheet->columns[i].key;
        if ((title && g_ascii_strcasecmp(title, name) == 0) ||
            (key &&
             (g_ascii_strcasecmp(key, name) == 0 || g_ascii_strcasecmp(key, with_unit) == 0)))
            return i;
    }
    return PROF_UNSORTED;
}

void prof_sheet_get(const ProfSheet *sheet, const ProfRow *row, int column, ProfDatum *datum)
{
    const ProfColumn *spec = &sheet->columns[column];
    prof_datum_empty(datum, spec->style);
    spec->get(row, spec->field, datum);
}

char *prof_sheet_dup_words(const ProfSheet *sheet, const ProfRow *row, int column)
{
    ProfDatum datum;
    prof_sheet_get(sheet, row, column, &datum);
    if (datum.has_number && datum.number == 0 && sheet->columns[column].is_optional)
        return g_strdup("");
    return prof_datum_dup_words(&datum);
}

gboolean prof_sheet_has_text(const ProfSheet *sheet, const ProfRow *row, const char *folded)
{
    ProfDatum datum;
    for (int column = 0; column < sheet->n_columns; column++) {
        if (column != sheet->main_column && sheet->columns[column].is_figure)
            continue;
        prof_sheet_get(sheet, row, column, &datum);
        if (datum.has_number)
            prof_datum_set_text(&datum, "%s", prof_words_exact(datum.number, datum.style).text);
        g_autofree char *own =
            datum.text && !g_str_is_ascii(datum.text) ? g_utf8_casefold(datum.text, -1) : NULL;
        if (datum.text && strcasestr(own ? own : datum.text, folded))
            return TRUE;
    }
    return FALSE;
}
