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

/* An empty, private file in the cache directory, which goes with the capture. */
ProfCapture *prof_capture_new_spool(GError **error);

/* Spools that a viewer left behind when it died. Each opens as a capture. */
GStrv prof_list_abandoned_spools(void);

/* Reads the first packet, and gives where that ends. The texts are lent from the decoder. */
gboolean prof_capture_read_info(ProfCapture *capture, ProfDecoder *decoder, struct prof_info *info,
                                guint64 *end);

/* Writes a preamble and the info, and gives their size. Returns 0 or a negative errno. */
int prof_write_start(const struct prof_file *file, struct prof_packer *packer,
                     const struct prof_info *info, guint64 *size);

/* Indexes all of an opened file, and completes it if its program died here. Others can look at the
 * capture meanwhile. */
gboolean prof_capture_load(ProfCapture *capture, const ProfProgress *progress, GError **error);

/* Fails as prof_capture_save() would at its start, so that no recording is made in vain. */
gboolean prof_check_writable(const char *path, GError **error);

/* Writes all that has been indexed, replacing `path` only if that succeeds. A live capture is
 * closed as whole; one that is cut stays cut. With a `begin_ns` above 0, the copy begins then. */
gboolean prof_capture_save(ProfCapture *capture, const char *path, gint64 begin_ns,
                           const ProfProgress *progress, GError **error);
