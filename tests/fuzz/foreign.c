/* Fuzzes the readers of easy_profiler's files and of Chrome traces. What they accept must make a
 * capture with no damage. */
#include "explore.h"
#include "fuzz.h"
#include "parts.h"

#include "formats/import.h"
#include "reader/open/open.h"

static char *path;

int LLVMFuzzerInitialize(int *argc G_GNUC_UNUSED, char ***argv G_GNUC_UNUSED)
{
    path = g_build_filename(fuzz_make_folder(), "input", NULL);
    prof_import_register();
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    parts_write_raw(data, size, path);
    g_autoptr(ProfCapture) capture =
        size > 0 && strchr("y[{,", data[0]) ? prof_capture_open(path, NULL) : NULL;
    if (capture && prof_capture_is_imported(capture) && prof_capture_prepare(capture, NULL, NULL)) {
        explore_capture(capture);
        g_assert(prof_capture_get_figures(capture).n_damages == 0);
    }
    return 0;
}
