#include "capture/error.h"

#include "capture/words.h"
#include "format/packet.h"
#include "os/process.h"

G_DEFINE_QUARK(prof_error, prof_error)

gboolean prof_fail_on_file(GError **error, const char *verb, const char *path, int code)
{
    g_autofree char *name = prof_printable(path);
    g_set_error(error, PROF_ERROR, PROF_ERROR_FILE, "cannot %s %s: %s", verb, name,
                prof_error_text(code));
    return FALSE;
}

gboolean prof_check_version(guint32 version, const char *source, GError **error)
{
    if (version == PROF_FORMAT_VERSION)
        return TRUE;
    g_autofree char *name = prof_printable(source);
    g_set_error(error, PROF_ERROR, PROF_ERROR_FORMAT,
                "%s uses format version %u, but this prof reads version %d%s", name, version,
                PROF_FORMAT_VERSION, version > PROF_FORMAT_VERSION ? ": use a newer prof" : "");
    return FALSE;
}
