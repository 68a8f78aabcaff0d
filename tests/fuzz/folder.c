#include "fuzz.h"

#include <ftw.h>
#include <glib/gstdio.h>
#include <stdlib.h>

static char *folder;

static int remove_entry(const char *path, const struct stat *status G_GNUC_UNUSED,
                        int kind G_GNUC_UNUSED, struct FTW *place G_GNUC_UNUSED)
{
    return remove(path);
}

static void remove_folder(void)
{
    nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

const char *fuzz_make_folder(void)
{
    folder = g_dir_make_tmp("prof-fuzz-XXXXXX", NULL);
    if (!folder || atexit(remove_folder) != 0)
        g_error("cannot make a folder to work in");
    g_setenv("XDG_RUNTIME_DIR", folder, TRUE);
    g_setenv("XDG_CACHE_HOME", folder, TRUE);
    return folder;
}
