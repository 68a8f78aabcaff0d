/* Sheets: the columns of a table, and how to get a row's cells. The window, the terminal, JSON and
 * CSV all show the same sheets. None of this needs the capture's lock. */
#pragma once

#include "reader/model/datum.h"
#include "reader/query/pick.h"

/* What every kind of row begins with. */
typedef struct ProfRow {
    guint64 key;                /* the same for the same thing in a later report; never 0 */
    const char *name;           /* valid UTF-8, or NULL */
    const ProfDescriptor *site; /* or NULL */
    struct ProfRow *parent;     /* in a tree */
    guint32 index;              /* in its report */
    guint16 depth;
    guint8 has_children;
    guint8 level; /* of a record whose site has levels, which gives it its colour */
} ProfRow;

/* A key from another and a number. */
static inline guint64 prof_key_mix(guint64 key, guint64 number)
{
    key = (key ^ key >> 31) * 0x9e3779b97f4a7c15U + number;
    return key ? key : 1;
}

typedef void ProfCellFunc(const ProfRow *row, gsize field, ProfDatum *datum);

typedef struct {
    const char *title; /* for people; NULL if the column is only for programs */
    const char *key;   /* for JSON and CSV; NULL if it is only for people */
    ProfCellFunc *get;
    gsize field;
    ProfStyle style;
    gboolean is_figure;
    gboolean is_optional; /* people are spared it while no row has anything in it but 0 */
    gboolean is_rising;   /* a figure that is first sorted from the least up */
    guint width;          /* in characters, if its texts need more than most */
} ProfColumn;

/* Most cells are a member of the row: a gint64, a ProfSum or this, a double or NaN, or a text or
 * NULL. */
#define PROF_NO_NUMBER G_MININT64
ProfCellFunc prof_cell_integer, prof_cell_sum, prof_cell_estimate, prof_cell_real, prof_cell_text;

#define PROF_INTEGER(title, key, Row, member, how) \
    title, key,                                    \
        _Generic(((Row *)NULL)->member, gint64     \
                 : prof_cell_integer, ProfSum      \
                 : prof_cell_sum),                 \
        offsetof(Row, member), PROF_STYLE_##how, .is_figure = TRUE
/* A ProfSum that is from samples. */
#define PROF_ESTIMATE(title, key, Row, member, how) \
    title, key, prof_cell_estimate, offsetof(Row, member), PROF_STYLE_##how, .is_figure = TRUE
#define PROF_REAL(title, key, Row, member, how) \
    title, key, prof_cell_real, offsetof(Row, member), PROF_STYLE_##how, .is_figure = TRUE
#define PROF_WORDS(title, key, Row, member) \
    title, key, prof_cell_text, .field = offsetof(Row, member)

enum {
    PROF_SHEET_MOST_COLUMNS = 64,
    PROF_UNSORTED = -1
};

typedef struct {
    ProfColumn columns[PROF_SHEET_MOST_COLUMNS];
    int n_columns;
    const char *sorted_by; /* the key of a column, at first; NULL keeps the order of the rows */
    gboolean is_tree;
    int main_column; /* which gets the room that is left, and the site's colour */
} ProfSheet;

void prof_sheet_add(ProfSheet *sheet, const ProfColumn *columns, gsize n);
#define PROF_SHEET_ADD(sheet, ...)                           \
    prof_sheet_add(sheet, (const ProfColumn[]){__VA_ARGS__}, \
                   sizeof((const ProfColumn[]){__VA_ARGS__}) / sizeof(ProfColumn))

/* The row's name and where its site is in the source, and just the last of those. */
void prof_sheet_add_name(ProfSheet *sheet);
void prof_sheet_add_location(ProfSheet *sheet);

/* The rest of what is known of its site, and just the last of that. */
void prof_sheet_add_site(ProfSheet *sheet);
void prof_sheet_add_unreliable(ProfSheet *sheet);

/* A column by its title or its key, in either case; a key's "_ns" may be left out. Or
 * PROF_UNSORTED. */
int prof_sheet_find_column(const ProfSheet *sheet, const char *name);

void prof_sheet_get(const ProfSheet *sheet, const ProfRow *row, int column, ProfDatum *datum);

/* For people, and printable. */
char *prof_sheet_dup_words(const ProfSheet *sheet, const ProfRow *row, int column);

/* Whether one of the row's texts has this in it, in either case. It has been case-folded. */
gboolean prof_sheet_has_text(const ProfSheet *sheet, const ProfRow *row, const char *folded);
