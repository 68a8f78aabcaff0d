/* Delays: the part of a block's time that its code did not cause. That is the time for which its
 * thread was pre-empted, or stalled by the profiler.
 *
 * Where context switches are not known, pre-emptions are inferred, and only where they are plain to
 * see. They strike every site in proportion to its time, and each adds a whole time slice. The
 * code's own slow calls do neither. docs/figures.md has the rule. */
#pragma once

#include "reader/query/scope.h"

typedef struct {
    double share;      /* of the time in which threads wanted to run, the part that they did not */
    gboolean is_known; /* from context switches; else it is inferred, and 0 may mean anything */
    gint64 longest_ns; /* of the pre-emptions */
} ProfContention;

/* A share, or a difference between two, that matters little. */
#define PROF_LIGHT_LOAD 0.15

typedef struct ProfDelays ProfDelays;

/* For the scope's range and tracks. NULL if they cannot be read. */
ProfDelays *prof_delays_read(ProfCapture *capture, const ProfScope *scope,
                             const ProfProgress *progress, GError **error);
void prof_delays_free(ProfDelays *delays);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ProfDelays, prof_delays_free)

ProfContention prof_delays_get_load(const ProfDelays *delays);

typedef struct {
    gint64 own_ns;     /* its duration, less the delays */
    gint64 waiting_ns; /* of that, for something else than a CPU */
    gint64 unknown_ns; /* of that, with no context switches */
} ProfOwnTime;

ProfOwnTime prof_delays_take_out(ProfDelays *delays, guint32 track, const struct prof_block *block);
