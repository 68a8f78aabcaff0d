/* Opens captures. */
#pragma once

#include "capture/capture.h"
#include "capture/progress.h"

/* How foreign files and programs are read, which is the business of a layer above. */
typedef struct {
    gboolean (*recognises)(const struct prof_file *file);
    gboolean (*convert)(const struct prof_file *from, const char *path, const struct prof_file *to,
                        const ProfProgress *progress, GError **error);
    /* For a program that has spoken first: a socket that behaves as one of our programs does once
     * it has accepted the token. NULL if the program is not known. */
    GSocket *(*bridge)(GSocketConnection *program);
} ProfImporter;

/* Lent for good. There is none at first. */
void prof_set_importer(const ProfImporter *given);
const ProfImporter *prof_get_importer(void);

/* A file with no name in the cache directory. */
gboolean prof_open_scratch(struct prof_file *file, GError **error);

/* Checks that the file is a capture, or can be imported, and reads no further. */
ProfCapture *prof_capture_open(const char *path, GError **error);

/* Makes it a capture file that is as whole as it can be: converts a foreign one, collects what a
 * killed `prof record` left, or completes it after a death. Loading does this too, unless it has
 * been done. */
gboolean prof_capture_prepare(ProfCapture *capture, const ProfProgress *progress, GError **error);

/* An empty, private file in the cache directory, which goes with the capture. */
ProfCapture *prof_capture_new_spool(GError **error);

/* Spools that a viewer left behind when it died. Each opens as a capture. */
GStrv prof_list_abandoned_spools(void);

/* Reads the first packet, and gives where that ends. The texts are lent from the decoder. */
gboolean prof_capture_read_info(ProfCapture *capture, ProfDecoder *decoder, struct prof_info *info,
                                guint64 *end);

/* Indexes all of an opened file, unless its index was kept. Others can look at the capture
 * meanwhile. */
gboolean prof_capture_load(ProfCapture *capture, const ProfProgress *whole, GError **error);
