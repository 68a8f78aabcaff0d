/* Delays: the part of a block's time that its code did not cause. That is the time for which its
 * thread was pre-empted, or stalled by the profiler.
 *
 * Where context switches are not known, pre-emptions are inferred, and only if the system's totals
 * show that there were many. They strike every site in proportion to its time, and each adds a
 * whole time slice. docs/figures.md has the rule. */
#pragma once

#include "reader/query/scope.h"

typedef struct {
    /* Of the time in which threads wanted to run, the part that they did not. NaN if not known. */
    double share;
    gboolean has_switches;
    guint n_inferred;
    gint64 longest_ns; /* of the pre-emptions */
} ProfContention;

/* A share, or a difference between two, that matters little. */
#define PROF_LIGHT_LOAD 0.15

/* A busy machine seldom leaves a thread longer, so no longer call can be told to be pre-empted. */
enum {
    PROF_LONGEST_SLICE_NS = 3000000
};

typedef struct ProfDelays ProfDelays;

/* For the scope's range and tracks. NULL if they cannot be read. */
ProfDelays *prof_delays_read(ProfCapture *capture, const ProfScope *scope,
                             const ProfProgress *progress, GError **error);
void prof_delays_free(ProfDelays *delays);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ProfDelays, prof_delays_free)

ProfContention prof_delays_get_load(const ProfDelays *delays);

typedef struct {
    gint64 own_ns;      /* its duration, less the delays */
    gint64 waiting_ns;  /* of that, for something else than a CPU */
    gint64 unknown_ns;  /* of that, with no context switches */
    gint64 inferred_ns; /* of the delays */
} ProfOwnTime;

ProfOwnTime prof_delays_take_out(ProfDelays *delays, guint32 track, const struct prof_block *block);
