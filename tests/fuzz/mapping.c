/* Fuzzes the recovery of a dead program. The input is parts: the packets that the program had
 * written, and its mapping. Without an info packet, the mapping is opened as a flight recorder's.
 */
#include "explore.h"
#include "fuzz.h"
#include "parts.h"

#include "os/directory.h"
#include "reader/model/capture-private.h"
#include "reader/open/open.h"
#include "reader/open/recovery.h"

#include <glib/gstdio.h>

static char *output_path, *mapping_path;
static char runtime_directory[PROF_PATH_SIZE];
static ProfDecoder *decoder;

int LLVMFuzzerInitialize(int *argc G_GNUC_UNUSED, char ***argv G_GNUC_UNUSED)
{
    const char *folder = fuzz_make_folder();
    output_path = g_build_filename(folder, "output.prof", NULL);
    mapping_path = g_build_filename(folder, "mapping", NULL);
    decoder = prof_decoder_new();
    if (prof_directory_find(PROF_DIRECTORY_RUNTIME, runtime_directory) != 0)
        g_error("there is no runtime directory");
    return 0;
}

static gboolean read_info(ProfCapture *capture, struct prof_info *info)
{
    return capture && prof_capture_read_info(capture, decoder, info, &(guint64){0});
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    parts_write_capture(data, size, 1, output_path);
    parts_write_mapping(data, size, mapping_path);

    struct prof_info info;
    g_autoptr(ProfCapture) capture = prof_capture_open(output_path, NULL);
    if (!read_info(capture, &info)) {
        g_clear_pointer(&capture, prof_capture_unref);
        capture = prof_capture_open_remains(mapping_path, NULL);
        if (capture && prof_capture_prepare(capture, NULL, NULL))
            explore_capture(capture);
        return 0;
    }

    /* Whatever id the capture names, the mapping is found under it. */
    g_autofree char *found_path = g_strdup_printf(
        "%s/%016" G_GINT64_MODIFIER "x" PROF_MAPPING_SUFFIX, runtime_directory, info.mapping_id);
    if (g_rename(mapping_path, found_path) != 0)
        g_error("cannot create %s", found_path);
    explore_capture(capture);
    prof_file_remove(found_path);
    return 0;
}
