/* Spools: the files in which live captures are kept as they arrive. */
#pragma once

#include "reader/model/capture.h"

#define PROF_SPOOL_SUFFIX ".live.prof"

/* An empty, private file in the cache directory, which goes with the capture. */
ProfCapture *prof_capture_new_spool(GError **error);

/* Makes a capture's file go with it from now on, as a spool's does, unless another has the file. */
void prof_capture_adopt_file(ProfCapture *capture);

/* Leaves its file when it goes. */
void prof_capture_keep_file(ProfCapture *capture);
