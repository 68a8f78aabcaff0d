/* One cell of a table, or one field of a record. */
#pragma once

#include "reader/model/sample.h"

/* What a cell means for the user, where a display can show that. */
typedef enum {
    PROF_TONE_PLAIN,
    PROF_TONE_WORSE,
    PROF_TONE_BETTER,
    PROF_TONE_DOUBTFUL,
} ProfTone;

/* A text, a number, or nothing. */
typedef struct {
    const char *text; /* valid UTF-8, or NULL */
    gboolean has_number;
    long double number;
    ProfStyle style;
    ProfTone tone;
    gboolean is_estimate; /* from samples */
    /* If `text` only shows how these begin: an array of numbers, or else the data of a field. */
    const struct prof_point *array;
    const struct prof_field *field;
    char buffer[3 * PROF_TEXT_MAX_BYTES + 1]; /* for a text that had to be made, or mended */
} ProfDatum;

static inline void prof_datum_empty(ProfDatum *datum, ProfStyle style)
{
    datum->text = NULL;
    datum->has_number = FALSE;
    datum->style = style;
    datum->tone = PROF_TONE_PLAIN;
    datum->is_estimate = FALSE;
    datum->array = NULL;
    datum->field = NULL;
}

static inline void prof_datum_set_number(ProfDatum *datum, long double number, ProfStyle style)
{
    datum->has_number = TRUE;
    datum->number = number;
    datum->style = style;
}

void prof_datum_set_text(ProfDatum *datum, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* A text from a record, which may be in any bytes. It is lent unless it must be mended. */
void prof_datum_set_recorded_text(ProfDatum *datum, const char *text);

/* A value, or a counter's total. */
void prof_datum_set_point(ProfDatum *datum, const struct prof_point *point, enum prof_unit unit);

/* For people, and printable. */
char *prof_datum_dup_words(const ProfDatum *datum);

/* All of its array or its field, for programs: a list in JSON, of numbers or of addresses; or bytes
 * in hexadecimal. NULL if it has neither. */
char *prof_datum_dup_whole(const ProfDatum *datum);
