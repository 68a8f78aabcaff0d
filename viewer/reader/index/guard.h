/* Refuses a capture whose index would take too much of the machine's memory: more than half, or
 * than PROF_OPEN_MEMORY says. */
#pragma once

#include "base/progress.h"
#include "reader/model/capture-private.h"

typedef struct {
    guint64 most_bytes, bytes_before;
    gboolean is_set_by_user, has_census;
} ProfGuard;

/* Just before the indexing. Fails if the variable is no size. */
gboolean prof_guard_init(ProfGuard *guard, GError **error);

/* After each step of it. */
gboolean prof_guard_check(ProfGuard *guard, const ProfCapture *capture,
                          const ProfProgress *progress, GError **error);
