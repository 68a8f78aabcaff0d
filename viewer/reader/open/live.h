/* One run of one or more programs, as one live capture. Among several, each may end, or be started
 * again, while the others go on. The run is over when all have gone. */
#pragma once

#include "reader/open/finder.h"

typedef struct ProfLive ProfLive;

/* Recording is not asked for yet. */
ProfLive *prof_live_open(const ProfTargets *targets, GCancellable *cancellable, GError **error);
void prof_live_free(ProfLive *live);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ProfLive, prof_live_free)

ProfCapture *prof_live_get_capture(ProfLive *live);

/* Calls `prepare` for each program that it has, and from then on for each that joins, before that
 * is recorded. FALSE if one of the first calls is. */
gboolean prof_live_prepare_each(ProfLive *live, gboolean (*prepare)(ProfConnection *connection));

/* These are as a connection's, for all its programs. A group's status also holds for those that
 * join, and in the next run. */
gboolean prof_live_is_bridged(ProfLive *live);
void prof_live_set_recording(ProfLive *live, gboolean recording);
void prof_live_set_status(ProfLive *live, guint32 descriptor, gboolean is_for_group,
                          enum prof_status status);
void prof_live_set_groups(ProfLive *live, GStrv groups);
int prof_live_receive(ProfLive *live, gint64 wait_us, GError **error);
void prof_live_close(ProfLive *live);

/* That of the running program with this process id or, for 0, of the first. NULL if there is none.
 */
ProfTracer *prof_live_dup_tracer(ProfLive *live, guint64 process_id);

/* Whether no program has anything more to send, since each has confirmed a stop. */
gboolean prof_live_is_stopped(ProfLive *live);

/* Once the run is over: whether one of its programs has been started again, and the run that this
 * begins. Only one is given. */
gboolean prof_live_has_next(ProfLive *live);
ProfLive *prof_live_take_next(ProfLive *live, GError **error);
