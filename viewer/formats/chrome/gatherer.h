/* Gathers what one JSON object has of samples and stacks, as it is parsed. Whether that is what
 * they are is known only afterwards, since an event's phase may come last. */
#pragma once

#include <glib.h>

/* In place of a time that is absent, or is no number. */
#define PROF_NO_TIME G_MININT64

/* A node of V8's profile, an entry of "stackFrames", or an element of a "stack". An id is a hash of
 * its text, and 0 is none. */
typedef struct {
    guint64 id, parent;
    const char *name, *url;
    guint32 line, column; /* from 1, or 0 */
} ProfStackNode;

/* A node that is among the "children" of another. */
typedef struct {
    guint64 id;
    guint parent; /* an index of `nodes` */
} ProfStackChild;

/* An object in the list "samples". */
typedef struct {
    const char *process, *thread;
    gint64 time_ns;
    guint64 node;
} ProfListedSample;

/* Its texts are never NULL, and last as long as the gatherer. */
typedef struct {
    GArray *nodes, *children, *listed;
    GArray *sampled_nodes, *deltas_ns, *lines; /* of V8's samples: guint64, gint64 and guint32 */
    gint64 start_ns;
    guint64 node;                             /* the event's own, from its "sf" or its "stack" */
    guint64 n_excess_samples, n_excess_nodes; /* for which there was no room */
} ProfGathered;

typedef struct ProfGatherer ProfGatherer;

ProfGatherer *prof_gatherer_new(void);
void prof_gatherer_free(ProfGatherer *gatherer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ProfGatherer, prof_gatherer_free)

/* Forgets the last object. What it lends is then filled from the next. */
const ProfGathered *prof_gatherer_begin(ProfGatherer *gatherer);

/* `depth` is how many lists and objects are around it. A value whose text is NULL is another of
 * those. A key that is left out takes its value with it. */
void prof_gatherer_take_key(ProfGatherer *gatherer, int depth, const char *text, gsize length);
void prof_gatherer_take_value(ProfGatherer *gatherer, int depth, gboolean is_in_list,
                              const char *text, gsize length);
