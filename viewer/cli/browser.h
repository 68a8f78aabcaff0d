/* Opens the user's browser at an address that is a secret. */
#pragma once

#include <glib.h>

/* Any user can read a command line, so the browser is given a private file that leads to the
 * address. Returns that file's path, for the caller to remove; or NULL. */
char *prof_open_browser(const char *address, GError **error);
