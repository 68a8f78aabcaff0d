#include "reader/query/arguments.h"

enum {
    MOST_NODES = PROF_RUN_MAX_RECORDS + PROF_RUN_MAX_DEPTH
};

/* The arguments of a block that has been left open, as ProfSample. */
typedef struct {
    gint64 begin_ns;
    guint32 track, depth;
    GPtrArray *samples;
} Waiting;

struct ProfArguments {
    GHashTable *waiting; /* a set */
    GPtrArray *found;
    guint32 *places; /* by site: where in `found` its value may be; mostly untouched pages */

    /* Of the present run. */
    const struct prof_run_contents *contents;
    const ProfParents *parents;
    Waiting *finished[PROF_RUN_MAX_DEPTH]; /* by depth: of those that it finishes, or NULL */
    guint32 n_finished;
    guint32 first_values[MOST_NODES], next_values[PROF_RUN_MAX_RECORDS]; /* lists of points */
};

static guint hash_waiting(gconstpointer data)
{
    const Waiting *waiting = data;
    return (g_int64_hash(&waiting->begin_ns) * 31 + waiting->track) * 1031 + waiting->depth;
}

static gboolean is_same_waiting(gconstpointer left, gconstpointer right)
{
    const Waiting *a = left, *b = right;
    return a->begin_ns == b->begin_ns && a->track == b->track && a->depth == b->depth;
}

static void free_waiting(gpointer waiting)
{
    g_ptr_array_unref(((Waiting *)waiting)->samples);
    g_free(waiting);
}

ProfArguments *prof_arguments_new(void)
{
    ProfArguments *arguments = g_new0(ProfArguments, 1);
    arguments->waiting = g_hash_table_new_full(hash_waiting, is_same_waiting, free_waiting, NULL);
    arguments->found = g_ptr_array_new();
    arguments->places = g_new0(guint32, PROF_DESCRIPTOR_LIMIT);
    return arguments;
}

static void forget_finished(ProfArguments *arguments)
{
    while (arguments->n_finished > 0)
        g_clear_pointer(&arguments->finished[--arguments->n_finished], free_waiting);
}

void prof_arguments_free(ProfArguments *arguments)
{
    if (!arguments)
        return;
    forget_finished(arguments);
    g_hash_table_unref(arguments->waiting);
    g_ptr_array_unref(arguments->found);
    g_free(arguments->places);
    g_free(arguments);
}

static void add_found(ProfArguments *arguments, const struct prof_point *value)
{
    GPtrArray *found = arguments->found;
    guint32 *place = &arguments->places[value->descriptor];
    if (*place >= found->len ||
        ((const struct prof_point *)found->pdata[*place])->descriptor != value->descriptor) {
        *place = found->len;
        g_ptr_array_add(found, NULL);
    }
    found->pdata[*place] = (gpointer)value;
}

/* `earlier` may be NULL, and `node` PROF_NO_NODE. */
static const GPtrArray *find(ProfArguments *arguments, const Waiting *earlier, guint32 node)
{
    if (arguments->found->len > 0)
        g_ptr_array_set_size(arguments->found, 0);
    for (guint i = 0; earlier && i < earlier->samples->len; i++)
        add_found(arguments, &((const ProfSample *)earlier->samples->pdata[i])->point);
    for (guint32 point = node == PROF_NO_NODE ? node : arguments->first_values[node];
         point != PROF_NO_NODE; point = arguments->next_values[point])
        add_found(arguments, &arguments->contents->points[point].point);
    return arguments->found;
}

static void keep_waiting(ProfArguments *arguments, Waiting key, guint32 node)
{
    const GPtrArray *found = find(arguments, g_hash_table_lookup(arguments->waiting, &key), node);
    key.samples = g_ptr_array_new_full(found->len, g_free);
    for (guint i = 0; i < found->len; i++)
        g_ptr_array_add(key.samples, prof_sample_new(found->pdata[i]));
    g_hash_table_add(arguments->waiting, g_memdup2(&key, sizeof key));
}

void prof_arguments_enter_run(ProfArguments *arguments, const ProfRun *run,
                              const ProfParents *parents)
{
    const struct prof_run_contents *contents = arguments->contents = run->contents;
    arguments->parents = parents;
    memset(arguments->first_values, 0xff,
           (contents->n_blocks + contents->n_open) * sizeof(guint32));
    for (guint32 point = contents->n_points; point-- > 0;) {
        guint32 node = parents->of_points[point];
        if (node == PROF_NO_NODE || contents->points[point].point.kind != PROF_KIND_VALUE ||
            contents->points[point].point.time_ns < run->cutoff_ns)
            continue;
        arguments->next_values[point] = arguments->first_values[node];
        arguments->first_values[node] = point;
    }

    forget_finished(arguments);
    arguments->n_finished = contents->n_before;
    for (guint32 depth = contents->n_kept; depth < contents->n_before; depth++) {
        gint64 begin_ns = contents->blocks[parents->earlier_nodes[depth]].begin_ns;
        g_hash_table_steal_extended(
            arguments->waiting,
            &(Waiting){MAX(begin_ns, run->cutoff_ns), contents->track.id, depth, NULL},
            (gpointer *)&arguments->finished[depth], NULL);
    }
    for (guint32 depth = 0; depth < contents->n_open; depth++)
        if (arguments->first_values[contents->n_blocks + depth] != PROF_NO_NODE)
            keep_waiting(arguments,
                         (Waiting){MAX(contents->open[depth].begin_ns, run->cutoff_ns),
                                   contents->track.id, depth, NULL},
                         contents->n_blocks + depth);
}

const GPtrArray *prof_arguments_of_node(ProfArguments *arguments, guint32 node, guint32 depth)
{
    gboolean is_earlier =
        depth < arguments->n_finished && arguments->parents->earlier_nodes[depth] == node;
    return find(arguments, is_earlier ? arguments->finished[depth] : NULL, node);
}

const GPtrArray *prof_arguments_of_open(ProfArguments *arguments, guint32 track, guint32 depth,
                                        gint64 begin_ns)
{
    return find(arguments,
                g_hash_table_lookup(arguments->waiting, &(Waiting){begin_ns, track, depth, NULL}),
                PROF_NO_NODE);
}
