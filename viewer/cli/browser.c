#include "cli/browser.h"

#include "base/error.h"
#include "os/directory.h"

#include <glib/gstdio.h>

#define SUFFIX ".open.html"

enum {
    /* Of servers that were killed, or are still running. */
    FILES_KEPT = 8
};

char *prof_open_browser(const char *address, GError **error)
{
    g_autoptr(GAppInfo) browser = g_app_info_get_default_for_uri_scheme("http");
    char directory[PROF_PATH_SIZE];
    int code = prof_directory_find(PROF_DIRECTORY_CACHE, directory);
    if (!browser || code) {
        prof_fail(error, PROF_ERROR_FILE, browser ? "no directory is private" : "none is set up");
        return NULL;
    }
    prof_directory_prune(directory, SUFFIX, FILES_KEPT, G_MAXUINT64);
    g_autofree char *name = g_uuid_string_random(),
                    *path = g_strconcat(directory, "/", name, SUFFIX, NULL),
                    *uri = g_filename_to_uri(path, NULL, NULL),
                    *page = g_markup_printf_escaped(
                        "<!DOCTYPE html><meta http-equiv=\"refresh\" content=\"0; url=%s\">"
                        "<title>prof</title><a href=\"%s\">Open prof</a>\n",
                        address, address);
    if (g_file_set_contents_full(path, page, -1, G_FILE_SET_CONTENTS_NONE, 0600, error) &&
        g_app_info_launch_uris(browser, &(GList){.data = uri}, NULL, error))
        return g_steal_pointer(&path);
    g_remove(path);
    return NULL;
}
