/* Where the time of some frames went: each site's self time in each, and what was sampled there. */
#pragma once

#include "reader/query/observations.h"
#include "reader/query/switches.h"
#include "reader/query/typical.h"

/* A site's self time is split, since a thread that waits for another is seldom the cause. */
typedef enum {
    PROF_PART_RUNNING, /* on any thread; with time of which it is not known */
    PROF_PART_GPU,
    PROF_PART_OFF_CPU, /* on the thread that has the frames */
    PROF_PART_PROFILER,
    PROF_PART_BYSTANDING, /* running on other threads, and only longer because the frame was */
    PROF_PART_OFF_CPU_ELSEWHERE,
    PROF_PARTS,
} ProfPart;

/* A site in one frame. */
typedef struct {
    guint32 id; /* PROF_DESCRIPTOR_FRAME for the time outside any block */
    ProfSum self_ns[PROF_PARTS], preempted_ns[PROF_PARTS], calls;
    /* On the frame's own thread alone, by state. What is not known counts as running. */
    ProfSum own_ns[PROF_CPU_STATES], known_ns;
    gboolean may_have_waited; /* it was on a thread that has no context switches */
    gboolean is_on_gpu;
    struct {
        gint64 ns; /* from 1, or 0 while there is none */
        guint32 caller;
        ProfPlace place;
    } largest[2];            /* on the frame's thread, and elsewhere */
    GPtrArray *observations; /* on the frame's thread, with this as the innermost block; or NULL */
} ProfSpending;

typedef struct {
    ProfFrame frame;
    GHashTable *sites; /* ProfSpending, by id */
} ProfAccount;

static inline gint64 prof_account_duration_ns(const ProfAccount *account)
{
    return account->frame.range.to_ns - account->frame.range.from_ns;
}

typedef struct {
    ProfAccount *accounts;
    guint n;
    gboolean has_thread; /* which a span has not */
    ProfObservations *observations;
} ProfLedger;

/* The frames are in order. The scope's range does not count. NULL if it fails. */
ProfLedger *prof_ledger_new(ProfCapture *capture, const ProfScope *scope, const ProfFrame *frames,
                            guint n, const ProfProgress *progress, GError **error);

/* Of the frames that one is compared with, of which there are at least two. `note` is as
 * typical.h has it. */
ProfLedger *prof_ledger_new_typical(ProfCapture *capture, const ProfScope *scope, ProfRange frame,
                                    char **note, const ProfProgress *progress, GError **error);

void prof_ledger_free(ProfLedger *ledger);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ProfLedger, prof_ledger_free)

/* These are for a typical one. A median is the lower, so that of two frames the faster is typical.
 */

/* Of a ProfSum in a site's spending. */
ProfSum prof_ledger_median(const ProfLedger *ledger, guint32 site, gsize field);

/* Of the whole frame, on its own thread. */
ProfSum prof_ledger_median_preempted_ns(const ProfLedger *ledger);

/* The duration that so many quarters of the frames are within. */
gint64 prof_ledger_quartile_ns(const ProfLedger *ledger, guint quarters);
