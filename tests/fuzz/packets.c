/* Fuzzes the packet decoder and the index. An input that begins as a capture does is taken as it
 * stands, and any other as parts. */
#include "explore.h"
#include "fuzz.h"
#include "parts.h"

#include "reader/open/open.h"

static char *path;

int LLVMFuzzerInitialize(int *argc G_GNUC_UNUSED, char ***argv G_GNUC_UNUSED)
{
    path = g_build_filename(fuzz_make_folder(), "input.prof", NULL);
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size > 0 && data[0] == 0x89)
        parts_write_raw(data, size, path);
    else
        parts_write_capture(data, size, 0, path);
    g_autoptr(ProfCapture) capture = prof_capture_open(path, NULL);
    if (capture)
        explore_capture(capture);
    return 0;
}
