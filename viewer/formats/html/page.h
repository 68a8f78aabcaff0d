/* The web page itself: the files of page/ as one text. */
#pragma once

#include <glib.h>

/* `payload` is in base64, for a page that stands alone. With NULL, the page asks its server. */
GString *prof_page_new(const char *payload);

/* Its content security policy, which allows its own script and style and nothing else. With
 * `is_served`, it may also ask its server. */
char *prof_page_dup_policy(gboolean is_served);
