/* Opens captures by the names that users give. */
#pragma once

#include "reader/open/file.h"
#include "reader/write/splice.h"

/* As prof_capture_open_file(), but it also finds what a killed `prof record` owes to that path. */
ProfCapture *prof_capture_open(const char *path, GError **error);

/* For prof_save_with(), or any empty file. `merge` is a ProfMerge. */
ProfFillFunc prof_fill_with_merge;

/* Fills an empty spool in the same way. It is still to be loaded. */
gboolean prof_capture_fill_with_merge(ProfCapture *spool, const ProfMerge *merge,
                                      const ProfProgress *progress, GError **error);
