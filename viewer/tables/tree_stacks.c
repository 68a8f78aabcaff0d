#include "tables/tree_stacks.h"

typedef struct {
    ProfReport *report;
    GHashTable *branches;
    ProfMatcher *matcher;
    ProfRange framed;
    GHashTable *leaves; /* by site: the function that stands for it */
} Work;

static ProfBranch *branch_of(const ProfObservation *observation)
{
    return observation->owner == PROF_NO_BRANCH
               ? NULL
               : (ProfBranch *)((guintptr)observation->owner & ~(guintptr)1);
}

/* What comes below its innermost function, or NULL. */
static const ProfFunction *find_leaf(Work *work, const ProfObservation *observation)
{
    const ProfFunction *leaf = g_hash_table_lookup(work->leaves, observation->site);
    if (leaf || observation->what == PROF_OBSERVED_USER)
        return leaf;
    g_autofree char *name = prof_observation_dup_leaf_name(observation);
    leaf = prof_capture_make_up_function(work->report->capture, name);
    g_hash_table_insert(work->leaves, (gpointer)observation->site, (gpointer)leaf);
    return leaf;
}

/* Outermost first. Returns how many there are. */
static guint list_path(Work *work, const ProfObservation *observation, const ProfDescriptor *block,
                       const ProfFunction **path)
{
    const ProfStack *stack = observation->stack;
    guint n = 0, n_inside = prof_stack_count_inside(stack, block);
    if (stack->is_cut && n_inside == stack->n &&
        (stack->n > 0 || observation->what == PROF_OBSERVED_USER))
        path[n++] = prof_capture_make_up_function(work->report->capture, PROF_CUT_STACK_NAME);
    while (n_inside > 0)
        path[n++] = stack->calls[--n_inside]->function;
    path[n] = find_leaf(work, observation);
    return n + (path[n] != NULL);
}

/* A block's samples are scaled down where they would be more than its self time. */
static void add_observation(Work *work, const ProfObservation *observation, ProfBranch *branch,
                            gboolean is_matched)
{
    const ProfFunction *path[PROF_MOST_CALLS + 2];
    guint n = list_path(work, observation, branch->row.site, path), first = 0;
    while (!is_matched && first < n &&
           !prof_matcher_takes_name(work->matcher, path[first]->site.id, NULL))
        first++;
    if (first == n || branch->is_overflow)
        return;
    ProfSum ns = is_matched && branch->row.site && branch->observed_ns > branch->self_ns
                     ? observation->amount * MAX(branch->self_ns, 0) / branch->observed_ns
                     : observation->amount;
    /* Outside a match, a block has only the time that leads to one. */
    branch->self_ns += is_matched || !branch->row.site ? 0 : ns;
    for (guint i = 0; i < n && !branch->is_overflow; i++) {
        branch = prof_branches_find(work->branches, work->report, branch, path[i]->site.id);
        branch->is_sampled = TRUE;
        branch->n_samples += observation->what != PROF_OBSERVED_WAIT;
    }
    branch->self_ns += ns;
    branch->framed_ns +=
        prof_range_touches(work->framed, observation->time_ns, observation->time_ns) ? ns : 0;
}

void prof_tree_add_stacks(ProfReport *report, GHashTable *branches, const ProfScope *scope,
                          const ProfObservations *observations, ProfRootFunc *find_root,
                          gpointer data)
{
    g_autoptr(GHashTable) leaves = g_hash_table_new(NULL, NULL);
    prof_capture_lock(report->capture);
    Work work = {report, branches, scope->matcher, prof_capture_get_framed_range(report->capture),
                 leaves};
    prof_capture_unlock(report->capture);
    g_autoptr(GPtrArray) all = prof_observations_dup_all(observations);
    for (guint i = 0; i < all->len; i++)
        if (branch_of(all->pdata[i]))
            branch_of(all->pdata[i])->observed_ns +=
                ((const ProfObservation *)all->pdata[i])->amount;
    for (guint i = 0; i < all->len; i++) {
        const ProfObservation *observation = all->pdata[i];
        ProfBranch *branch = observation->owner || scope->section
                                 ? branch_of(observation)
                                 : find_root(observation->thread, data);
        if (branch)
            add_observation(&work, observation, branch,
                            observation->owner ? (guintptr)observation->owner & 1
                                               : !scope->matcher);
    }
}
