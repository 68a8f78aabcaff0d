/* Captures whose programs have died on this machine, or left a copy of their remains.
 * libprof/recover does the work, and this finds it its files. */
#pragma once

#include "base/progress.h"
#include "reader/model/capture.h"
#include "recover/recovery.h"

typedef struct prof_remains ProfRemains;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ProfRemains, prof_remains_free)

/* NULL if it names none, or they cannot be found. Their program may still be running. */
ProfRemains *prof_capture_find_remains(ProfCapture *capture);

/* Whether a running program records to that file, though it may have closed its descriptor. */
gboolean prof_output_is_live(const char *path);

/* Before a capture is indexed: completes it if it is a dead program's output. That is done in place
 * or, where it cannot be, in a copy for this reading. Of readers that come at once, each gets it
 * whole.
 */
gboolean prof_capture_recover(ProfCapture *capture, const ProfProgress *progress, GError **error);

/* A spool that is made from remains that stand alone as it is loaded. */
ProfCapture *prof_capture_open_remains(const char *path, GError **error);
