/* Chooses the frames that one frame is compared with. The caller does not hold the lock. */
#pragma once

#include "reader/query/frames.h"

enum {
    PROF_TYPICAL_FRAMES = 51
};

/* Up to PROF_TYPICAL_FRAMES frames, in order, as a GArray of ProfFrame; or NULL if the capture
 * cannot be read. They are from all the times at which the same sites were on as at the end of
 * `frame`: a site that is off has no time, and leaves it to its parent. If that matters, `note` is
 * set to a sentence. */
GArray *prof_capture_dup_typical_frames(ProfCapture *capture, ProfRange frame, char **note,
                                        const ProfProgress *progress, GError **error);
