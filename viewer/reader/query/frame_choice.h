/* Makes something else the capture's frames, for every question from then on. The caller does not
 * hold the lock. */
#pragma once

#include "base/progress.h"
#include "reader/model/capture.h"

/* Before a name, this says that it is a thread's, though a site have the same. */
#define PROF_THREAD_PREFIX "thread:"

/* Whether a site's blocks, spans or sections, or the times between its events, can be the frames.
 */
gboolean prof_site_can_be_frames(const ProfDescriptor *site);

/* The name is that of such sites, or else of a thread that marks frames. With NULL, the capture has
 * its own frames again. To give the same name again takes in what has been indexed since. A failure
 * changes nothing. */
gboolean prof_capture_choose_frames(ProfCapture *capture, const char *name,
                                    const ProfProgress *progress, GError **error);
