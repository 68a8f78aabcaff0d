/* One cause of a slow frame. */
#pragma once

#include "reader/query/observations.h"

typedef enum {
    PROF_CAUSE_CODE,
    PROF_CAUSE_KERNEL,
    PROF_CAUSE_FAULTS,
    PROF_CAUSE_LOCK,
    PROF_CAUSE_WAIT, /* for another thread's work */
    PROF_CAUSE_IO,
    PROF_CAUSE_SLEEP,
    PROF_CAUSE_PREEMPTED,
    PROF_CAUSE_PROFILER,
    PROF_CAUSE_UNKNOWN,
    PROF_CAUSE_KINDS,
} ProfCauseKind;

extern const char *const prof_cause_kind_names[PROF_CAUSE_KINDS];

/* All that is known of a cause whose kind is not. Input and output may be known to be running. */
typedef enum {
    PROF_KNOWN_NOTHING,
    PROF_KNOWN_RUNNING,
    PROF_KNOWN_TOO_BRIEF, /* it ran, for too few samples */
    PROF_KNOWN_WAITING,
} ProfKnown;

enum {
    PROF_CAUSE_MOST_CALLS = 64
};

/* What it points to lasts as long as the capture. */
typedef struct {
    ProfCauseKind kind;
    ProfKnown known;
    gint64 excess_ns; /* its part of the frame's */
    gint64 spent_ns;  /* the same, before what got shorter comes off; or all pre-emption */
    gint64 n_samples, n_faults;  /* the second is how many more than is typical */
    const ProfDescriptor *block; /* the innermost, or NULL */
    const char *call, *object;   /* of a wait; else "" */
    ProfPlace place;

    guint n_calls;
    const ProfCall *calls[PROF_CAUSE_MOST_CALLS]; /* innermost first */
    const ProfCall *outer; /* the outermost inside the block that is seldom there; or NULL */
} ProfCause;

static inline const ProfCall *prof_cause_get_own_call(const ProfCause *cause)
{
    return prof_calls_find_own(cause->calls, cause->n_calls);
}

/* What follows its time in a sentence: "in edge_cost (navmesh.c:212), under rebuild_navmesh, in
 * update_ai". */
char *prof_cause_dup_phrase(const ProfCause *cause);

/* A few words for it. The second's are the same for the same cause in another frame, even if that
 * is about another file. */
char *prof_cause_dup_title(const ProfCause *cause);
char *prof_cause_dup_group(const ProfCause *cause);

/* "Frame 80 took 48 ms, 31 ms more than usual: 30 ms in ...". `first` may be NULL. */
char *prof_dup_why_sentence(const char *frame, gint64 duration_ns, gint64 typical_ns,
                            const ProfCause *first);
