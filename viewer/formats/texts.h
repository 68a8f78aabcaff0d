/* The names in a foreign file, as UTF-8. A byte that is not becomes "\xNN", so that names in
 * another encoding can still be told apart. */
#pragma once

#include <glib.h>

typedef struct ProfTexts ProfTexts;

ProfTexts *prof_texts_new(void);
void prof_texts_free(ProfTexts *texts);

/* The text itself if it is UTF-8, or else a copy that is lent until the next call. */
const char *prof_texts_escape(ProfTexts *texts, const char *text);

/* The same, but it lasts as long as `texts`. Equal texts share one copy. */
const char *prof_texts_keep(ProfTexts *texts, const char *text);

/* A copy that is not escaped, to look it up by. */
const char *prof_texts_keep_raw(ProfTexts *texts, const char *text);

/* The memory that those take. */
gsize prof_texts_count_bytes(const ProfTexts *texts);

/* Adds to a list of what is left out, if any name was not UTF-8. */
void prof_texts_list_omissions(const ProfTexts *texts, GString *list);
