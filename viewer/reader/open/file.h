/* Opens a file, ours or foreign, and makes it ready to be indexed. open.h is the usual way in. */
#pragma once

#include "base/progress.h"
#include "reader/model/capture.h"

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

/* Checks that the file is a capture, or can be imported, and reads no further. */
ProfCapture *prof_capture_open_file(const char *path, GError **error);

/* The same for a capture that has a path and no file yet. */
gboolean prof_capture_take_path(ProfCapture *capture, GError **error);

/* Makes it a capture file that is as whole as it can be: converts a foreign one, collects what a
 * killed `prof record` left, or completes it after a death. Loading does this too, unless it has
 * been done. */
gboolean prof_capture_prepare(ProfCapture *capture, const ProfProgress *progress, GError **error);

/* Prepares and indexes it. Others can look at the capture meanwhile. */
gboolean prof_capture_load(ProfCapture *capture, const ProfProgress *whole, GError **error);
