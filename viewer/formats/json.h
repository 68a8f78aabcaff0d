/* Writes JSON. */
#pragma once

#include "tables/text.h"

#include <yajl/yajl_gen.h>

/* Prints as it goes: indented, or on one line. */
yajl_gen prof_json_begin(FILE *to, gboolean is_indented);
void prof_json_finish(yajl_gen json);

/* A key, and for the last three its value. Text is valid UTF-8. */
void prof_json_key(yajl_gen json, const char *key);
void prof_json_text(yajl_gen json, const char *key, const char *text);
void prof_json_count(yajl_gen json, const char *key, guint64 count);
void prof_json_flag(yajl_gen json, const char *key, gboolean flag);

/* The same for a text in any bytes, for a time or a length, and for a list or an object that the
 * caller then closes. */
void prof_json_printable(yajl_gen json, const char *key, const char *text);
void prof_json_real(yajl_gen json, const char *key, long double number);
void prof_json_list(yajl_gen json, const char *key);
void prof_json_object(yajl_gen json, const char *key);

/* Exactly, of nanoseconds that are not negative. The key may be NULL. */
void prof_json_microseconds(yajl_gen json, const char *key, gint64 ns);

/* A key, and a list of texts in any bytes, which may be NULL. */
void prof_json_texts(yajl_gen json, const char *key, char *const *texts);

/* JSON has no word for NaN or an infinity, so those become strings. */
void prof_json_number(yajl_gen json, long double number, ProfStyle style);

/* An array is a list, and nothing is null. */
void prof_json_datum(yajl_gen json, const ProfDatum *datum);

void prof_listing_print_json(const ProfListing *listing, FILE *to);
