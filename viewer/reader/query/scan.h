/* Adds up a capture's runs on all cores. Each has a cursor of its own, and they take turns to hand
 * over a run, so what takes it needs no care for threads. */
#pragma once

#include "reader/query/run_cursor.h"

typedef void ProfRunFunc(const ProfRun *run, gpointer data);

/* The caller does not hold the lock, and nor does `func`. It fails as prof_plan_check() does. */
gboolean prof_capture_scan(ProfCapture *capture, const ProfScan *scan, ProfRunFunc *func,
                           gpointer data, const ProfProgress *progress, GError **error);
