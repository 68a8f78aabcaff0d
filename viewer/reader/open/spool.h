/* Spools: the files in which live captures are kept as they arrive. */
#pragma once

#include "reader/model/capture.h"

#define PROF_SPOOL_SUFFIX ".live.prof"

/* An empty, private file in the cache directory, which goes with the capture. */
ProfCapture *prof_capture_new_spool(GError **error);
