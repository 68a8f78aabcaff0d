/* Errors whose messages are whole sentences for the user, naming the file or the address. */
#pragma once

#include <gio/gio.h>

#define PROF_ERROR prof_error_quark()
GQuark prof_error_quark(void);

typedef enum {
    PROF_ERROR_FILE,
    PROF_ERROR_FORMAT,
    PROF_ERROR_CONNECTION,
    PROF_ERROR_QUESTION, /* it has no answer in this capture */
} ProfError;

/* Sets a message, in which the user's texts have been made printable, and returns FALSE. */
gboolean prof_fail(GError **error, ProfError code, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Sets "cannot `verb` `path`: cause" from the library's negative errno, and returns FALSE. */
gboolean prof_fail_on_file(GError **error, const char *verb, const char *path, int code);

/* TRUE if this build reads that format version. `source` names the file or the program. */
gboolean prof_check_version(guint32 version, const char *source, GError **error);
