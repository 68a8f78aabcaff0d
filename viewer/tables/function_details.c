#include "tables/function_details.h"

typedef struct {
    GPtrArray *list;
    GHashTable *by_function;
} Relatives;

typedef struct {
    const ProfFunction *function;
    ProfFunctionDetails *details;
    Relatives callers, callees;
    guint64 n_seen;
} Work;

/* In a recursion, each counts once. */
static void add_relative(const Work *work, Relatives relatives, const ProfCall *call,
                         const ProfObservation *observation)
{
    ProfFunctionRelative *relative = g_hash_table_lookup(relatives.by_function, call->function);
    if (!relative) {
        relative = g_memdup2(&(ProfFunctionRelative){.function = call->function}, sizeof *relative);
        g_ptr_array_add(relatives.list, relative);
        g_hash_table_insert(relatives.by_function, (gpointer)call->function, relative);
    }
    if (relative->last_seen == work->n_seen)
        return;
    relative->last_seen = work->n_seen;
    relative->total_ns += observation->amount;
    relative->n_samples += observation->what != PROF_OBSERVED_WAIT;
}

static void note_call(const Work *work, const ProfObservation *observation, guint place)
{
    const ProfStack *stack = observation->stack;
    if (place > 0)
        add_relative(work, work->callees, stack->calls[place - 1], observation);
    if (place + 1 < stack->n)
        add_relative(work, work->callers, stack->calls[place + 1], observation);
    guint outer = place;
    while (outer + 1 < stack->n && stack->calls[outer]->is_inlined)
        outer++;
    if (outer > place)
        work->details->host = stack->calls[outer]->function;
    else
        work->details->is_called = TRUE;
}

static void take(const ProfObservation *observation, gpointer data)
{
    Work *work = data;
    ProfFunctionDetails *details = work->details;
    const ProfStack *stack = observation->stack;
    gboolean has_it = FALSE;
    work->n_seen++;
    for (guint i = 0; i < stack->n; i++) {
        if (stack->calls[i]->function != work->function)
            continue;
        has_it = TRUE;
        note_call(work, observation, i);
    }
    if (observation->what == PROF_OBSERVED_WAIT) {
        details->waiting_ns += has_it ? observation->amount : 0;
        return;
    }
    details->all_running_ns += observation->amount;
    if (!has_it)
        return;
    details->n_samples++;
    details->running_ns += observation->amount;
    details->kernel_ns += observation->what == PROF_OBSERVED_USER ? 0 : observation->amount;
    if (stack->calls[0]->function == work->function) {
        details->n_self++;
        details->self_ns += observation->amount;
    }
}

static int largest_first(gconstpointer left, gconstpointer right)
{
    const ProfFunctionRelative *a = *(ProfFunctionRelative *const *)left,
                               *b = *(ProfFunctionRelative *const *)right;
    return (a->total_ns < b->total_ns) - (a->total_ns > b->total_ns);
}

ProfFunctionDetails *prof_function_details_new(ProfCapture *capture, const ProfFunction *function,
                                               const ProfScope *scope, const ProfProgress *progress,
                                               GError **error)
{
    g_autoptr(ProfFunctionDetails) details = g_new0(ProfFunctionDetails, 1);
    g_autoptr(GHashTable) callers = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) callees = g_hash_table_new(NULL, NULL);
    details->callers = g_ptr_array_new_with_free_func(g_free);
    details->callees = g_ptr_array_new_with_free_func(g_free);
    Work work = {function, details, {details->callers, callers}, {details->callees, callees}, 0};
    if (!prof_capture_read_observations(capture,
                                        prof_observation_query(scope, PROF_OBSERVED_STACKS), take,
                                        &work, progress, error))
        return NULL;
    g_ptr_array_sort(details->callers, largest_first);
    g_ptr_array_sort(details->callees, largest_first);
    return g_steal_pointer(&details);
}

void prof_function_details_free(ProfFunctionDetails *details)
{
    if (!details)
        return;
    g_ptr_array_unref(details->callers);
    g_ptr_array_unref(details->callees);
    g_free(details);
}
