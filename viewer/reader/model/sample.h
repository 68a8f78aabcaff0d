/* The contents of values and counters. A long double holds every one of their numbers exactly. */
#pragma once

#include "base/words.h"
#include "format/run.h"

/* A point that owns its data. One allocation: free it with g_free(). */
typedef struct {
    struct prof_point point;
    guint8 data[];
} ProfSample;

ProfSample *prof_sample_new(const struct prof_point *point);

/* An event's run-time name or a text value, or else NULL. */
static inline const char *prof_point_text(const struct prof_point *point)
{
    return point->type == PROF_TYPE_TEXT && point->size_bytes > 0 ? (const char *)point->data
                                                                  : NULL;
}

/* How many numbers it has: none for a text. */
guint prof_point_count(const struct prof_point *point);
long double prof_point_number(const struct prof_point *point, guint index);

/* "int32", or "float[16]". */
ProfWords prof_point_type_name(const struct prof_point *point);

/* How a number is to be written. */
typedef enum {
    PROF_STYLE_INTEGER,
    PROF_STYLE_COUNT,
    PROF_STYLE_DURATION,
    PROF_STYLE_BYTES,
    PROF_STYLE_MOMENT, /* since the capture's origin */
    PROF_STYLE_BOOL,
    PROF_STYLE_FLOAT,
    PROF_STYLE_DOUBLE,
    PROF_STYLE_ROUGH, /* a mean, or the end of an axis */
    PROF_STYLE_RATE,  /* calls for each frame */
    PROF_STYLE_PERCENT,
    PROF_STYLE_CHANGE, /* a percentage with its sign */
} ProfStyle;

ProfStyle prof_style_of_unit(enum prof_unit unit);

/* `unit` is its descriptor's, which matters for a counter. */
ProfStyle prof_point_style(const struct prof_point *point, enum prof_unit unit);

/* For people, with units. */
ProfWords prof_words_number(long double number, ProfStyle style);

/* For programs: just the digits that give the number back. */
ProfWords prof_words_exact(long double number, ProfStyle style);

/* For people: the number, the text, or the first `most_elements` of the array. */
char *prof_point_dup_words(const struct prof_point *point, enum prof_unit unit,
                           guint most_elements);
