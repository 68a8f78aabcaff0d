/* Chrome's trace event format. */
#pragma once

#include "convert/import.h"

/* The category of the instants that stand for frame marks. */
#define PROF_CHROME_FRAME_CATEGORY "prof.frame"

/* The name of the metadata event that has what a range keeps of its capture. */
#define PROF_CHROME_ORIGIN "prof_origin"

gboolean prof_is_chrome(const guint8 *bytes, gsize size);
ProfImportFunc prof_import_chrome;
