/* Puts what is wrong with some JSON into the words of someone who has to mend its writer. */
#pragma once

#include <glib.h>

/* As a clause. `bytes` are an object, or its last part, and yajl stopped after `at` of them with
 * that complaint. It is NULL for bytes that are outside any object. */
char *prof_explain_flaw(const guint8 *bytes, gsize at, gsize size, const char *complaint);
