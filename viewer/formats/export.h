/* Writes a capture in another form. */
#pragma once

#include "reader/write/splice.h"

#include <stdio.h>

typedef enum {
    PROF_EXPORT_PROF,
    PROF_EXPORT_EASY,
    PROF_EXPORT_CHROME,
    PROF_EXPORT_HTML,
    PROF_EXPORT_CSV_STATS,
    PROF_EXPORT_CSV_FRAMES,
    PROF_EXPORT_CSV_BLOCKS,
    PROF_EXPORT_FORMS,
} ProfExportForm;

/* By a path's ending, or PROF_EXPORT_FORMS if that says nothing. */
ProfExportForm prof_export_form_of(const char *path);

/* A file is replaced only if all of it could be written. Lists what the form could not hold in
 * `omissions`. The caller does not hold the capture's lock. */
gboolean prof_export(ProfCapture *capture, ProfExcerpt excerpt, ProfExportForm form,
                     const char *path, GString *omissions, const ProfProgress *progress,
                     GError **error);

/* For the forms. Each writes all of a capture. A failure of the stream is noticed afterwards. */
typedef gboolean ProfExportFunc(ProfCapture *capture, FILE *to, GString *omissions,
                                const ProfProgress *progress, GError **error);
ProfExportFunc prof_export_easy, prof_export_chrome, prof_export_html, prof_export_csv_stats,
    prof_export_csv_frames, prof_export_csv_blocks;
