/* Connects to programs, and goes on looking, on a thread of its own, for their children and for
 * those that are started again. */
#pragma once

#include "reader/open/connection.h"

/* All that it points to is lent. */
typedef struct {
    const char *const *names; /* each a PID or HOST:PORT */
    const char *token;        /* as prof_connection_open() takes it */
    gboolean with_children;   /* then a PID need not be listening itself */
    gboolean may_have_ended;  /* nor even be alive */
} ProfTargets;

typedef struct ProfFinder ProfFinder;

/* Fails unless it can reach every target. */
ProfFinder *prof_finder_new(const ProfTargets *targets, GCancellable *cancellable, GError **error);
void prof_finder_free(ProfFinder *finder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ProfFinder, prof_finder_free)

/* The rest is for any thread, and does not wait. */

/* The next connection that it has made, or NULL. */
ProfConnection *prof_finder_take(ProfFinder *finder);
gboolean prof_finder_has_found(ProfFinder *finder);

/* One that was taken has ended. If it was a target's, the finder looks for its successor: what next
 * listens at the same address or, for a PID, a new program of the same name and directory. */
void prof_finder_note_end(ProfFinder *finder, const ProfConnection *connection);

/* Whether a process is alive whose children are wanted. */
gboolean prof_finder_expects_children(ProfFinder *finder);
