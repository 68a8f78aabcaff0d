/* Adds digests to a capture, which the caller is changing. This is quick, and is done in the order
 * of the file.
 */
#pragma once

#include "reader/index/digest.h"

/* These hand their contents over. The digest must still be cleared. */
void prof_digest_apply(ProfDigest *digest, ProfCapture *capture, guint64 offset,
                       ProfDownsampler *downsampler);
void prof_digester_apply(ProfDigester *digester, ProfCapture *capture);

/* Widens the capture's time range to take in a moment. */
void prof_capture_reach(ProfCapture *capture, gint64 time_ns);
