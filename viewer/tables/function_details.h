/* One sampled function in depth. Like a report, it is made without the capture's lock and never
 * changes. Its times are estimates, but for those of waits. */
#pragma once

#include "reader/query/observations.h"

/* A caller, with the function's time under it, or a callee, with its time under the function. */
typedef struct {
    const ProfFunction *function;
    ProfSum total_ns; /* on a CPU and off it */
    guint64 n_samples;
    guint64 last_seen; /* only while it is being made */
} ProfFunctionRelative;

typedef struct {
    guint64 n_samples, n_self; /* that have it anywhere, and innermost */
    ProfSum running_ns, self_ns, kernel_ns, waiting_ns;
    ProfSum all_running_ns;       /* of every function */
    GPtrArray *callers, *callees; /* ProfFunctionRelative, largest first */
    const ProfFunction *host;     /* one that it was seen inlined in, or NULL */
    gboolean is_called;           /* it was seen with a frame of its own */
} ProfFunctionDetails;

/* NULL if it fails. */
ProfFunctionDetails *prof_function_details_new(ProfCapture *capture, const ProfFunction *function,
                                               const ProfScope *scope, const ProfProgress *progress,
                                               GError **error);
void prof_function_details_free(ProfFunctionDetails *details);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ProfFunctionDetails, prof_function_details_free)
