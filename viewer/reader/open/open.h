/* Opens captures by the names that users give. */
#pragma once

#include "reader/open/file.h"
#include "reader/write/splice.h"

/* As prof_capture_open_file(), but it also finds what a killed `prof record` owes to that path. */
ProfCapture *prof_capture_open(const char *path, GError **error);

/* For prof_save_with(), or any empty file. `merge` is a ProfMerge. */
ProfFillFunc prof_fill_with_merge;
