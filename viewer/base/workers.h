/* Shares work among the cores. */
#pragma once

#include <glib.h>

enum {
    PROF_MOST_WORKERS = 16
};

/* How many are worth having. */
guint prof_workers_count(void);

/* Calls `work` on `n` threads at once, each with its number, and waits for them all. The caller's
 * own is number 0. They take their parts of the job as they go. */
void prof_workers_run(guint n, void (*work)(guint number, gpointer data), gpointer data);
