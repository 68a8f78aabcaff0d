#include "base/error.h"

#include "base/words.h"
#include "format/packet.h"
#include "os/process.h"

/* G_DEFINE_QUARK keeps it in a variable that threads would race for. */
GQuark prof_error_quark(void)
{
    return g_quark_from_static_string("prof_error");
}

gboolean prof_fail(GError **error, ProfError code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *printable = prof_printable(message);
    g_set_error_literal(error, PROF_ERROR, (gint)code, printable);
    return FALSE;
}

gboolean prof_fail_on_file(GError **error, const char *verb, const char *path, int code)
{
    return prof_fail(error, PROF_ERROR_FILE, "cannot %s %s: %s", verb, path, prof_error_text(code));
}

gboolean prof_check_version(guint32 version, const char *source, GError **error)
{
    return prof_reads_version(version) ||
           prof_fail(error, PROF_ERROR_FORMAT,
                     "%s uses format version %u, but this prof reads versions 1 to %d%s", source,
                     version, PROF_FORMAT_VERSION,
                     version > PROF_FORMAT_VERSION ? ": use a newer prof" : "");
}
