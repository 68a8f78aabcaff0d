/* Indexes a whole file. */
#pragma once

#include "base/progress.h"
#include "reader/model/capture-private.h"

/* Unless its index was kept. Others can look at the capture meanwhile. */
gboolean prof_capture_index(ProfCapture *capture, const ProfProgress *progress, GError **error);
