/* How long work reports, and is stopped. */
#pragma once

#include <gio/gio.h>

/* Every field may be zero, and the pointer to it NULL. `report` is called by one thread at a time,
 * which need not be the caller's. */
typedef struct {
    GCancellable *cancellable;
    void (*report)(double fraction, gpointer data);
    gpointer data;
    double before, after; /* the shares of the whole that are other parts */
} ProfProgress;

/* For one of `n` equal parts of the work. */
ProfProgress prof_progress_part(const ProfProgress *progress, guint part, guint n);

/* Reports, and returns FALSE if the work has been cancelled. */
gboolean prof_progress_go_on(const ProfProgress *progress, guint64 done, guint64 all,
                             GError **error);
