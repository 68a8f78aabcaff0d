/* Saves captures. A file is replaced only if all of it could be written. */
#pragma once

#include "base/progress.h"
#include "reader/model/capture.h"

/* Fails as a save would at its start, so that no recording is made in vain. */
gboolean prof_check_writable(const char *path, GError **error);

/* Fills an empty file, which messages call `path`. */
typedef gboolean ProfFillFunc(const struct prof_file *file, const char *path, gpointer data,
                              const ProfProgress *progress, GError **error);
gboolean prof_save_with(const char *path, ProfFillFunc *fill, gpointer data,
                        const ProfProgress *progress, GError **error);

gboolean prof_save_text(const char *path, const char *text, GError **error);

/* Copies all that has been indexed, with the bookmarks as they are now. A live capture is closed as
 * whole; one that is cut stays cut. `path` may be the capture's own. */
gboolean prof_capture_save(ProfCapture *capture, const char *path, const ProfProgress *progress,
                           GError **error);

/* The same in any empty file. Its data is the capture. */
ProfFillFunc prof_fill_with_copy;
