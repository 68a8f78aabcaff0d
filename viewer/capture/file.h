/* Opens and saves captures. */
#pragma once

#include "capture/capture.h"

/* How long work reports and is stopped. Every field, and the pointer to it, may be NULL. */
typedef struct {
    GCancellable *cancellable;
    void (*report)(double fraction, gpointer data);
    gpointer data;
} ProfProgress;

/* Reports, and returns FALSE if the work has been cancelled. */
gboolean prof_progress_go_on(const ProfProgress *progress, guint64 done, guint64 all,
                             GError **error);

/* Checks that the file is a capture, and reads no further. */
ProfCapture *prof_capture_open(const char *path, GError **error);

/* Indexes all of an opened file. Others can look at the capture meanwhile. */
gboolean prof_capture_load(ProfCapture *capture, const ProfProgress *progress, GError **error);

/* Fails as prof_capture_save() would at its start, so that no recording is made in vain. */
gboolean prof_check_writable(const char *path, GError **error);

/* Writes all that has been indexed, replacing `path` only if that succeeds. A live capture is
 * closed as whole; one that is cut stays cut. */
gboolean prof_capture_save(ProfCapture *capture, const char *path, const ProfProgress *progress,
                           GError **error);
