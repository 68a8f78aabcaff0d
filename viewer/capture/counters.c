#include "capture/counters.h"

static void free_node(gpointer data)
{
    g_free(((ProfCounterNode *)data)->path);
    g_free(data);
}

/* Takes over `path`. */
static ProfCounterNode *get_node(GHashTable *nodes, char *path, guint depth)
{
    ProfCounterNode *node = g_hash_table_lookup(nodes, path);
    if (node) {
        g_free(path);
        return node;
    }
    node = g_new0(ProfCounterNode, 1);
    node->path = path;
    node->name = depth > 0 ? strrchr(path, '/') + 1 : path;
    node->depth = depth;
    g_hash_table_insert(nodes, path, node);
    return node;
}

static void add_counter(GHashTable *nodes, ProfSeries *series, GPtrArray *tree)
{
    const char *path = series->site->name;
    const struct prof_point *last = &series->stats.last->point;
    guint depth = 0;
    for (const char *end = path;; end++) {
        if (*end && (*end != '/' || end == path))
            continue;
        ProfCounterNode *node = get_node(nodes, g_strndup(path, (gsize)(end - path)), depth++);
        if (node->n_counters++ == 0) {
            g_ptr_array_add(tree, node);
            node->sum = 0;
            node->unit = series->site->unit;
            node->has_sum = TRUE;
        }
        node->has_sum &= node->unit == series->site->unit;
        node->sum += prof_point_number(last, 0);
        if (!*end) {
            node->series = series;
            return;
        }
    }
}

/* A slash comes before every other character, so that nothing gets between a node and its children.
 */
static int compare_paths(gconstpointer left, gconstpointer right)
{
    const guchar *a = (guchar *)(*(ProfCounterNode *const *)left)->path;
    const guchar *b = (guchar *)(*(ProfCounterNode *const *)right)->path;
    for (; *a && *a == *b; a++)
        b++;
    return (*a == '/' ? 1 : 2 * *a) - (*b == '/' ? 1 : 2 * *b);
}

GPtrArray *prof_capture_dup_counter_tree(ProfCapture *capture)
{
    if (!capture->counter_nodes)
        capture->counter_nodes = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_node);
    GPtrArray *tree = g_ptr_array_new();
    for (guint i = 0; i < capture->series->len; i++) {
        ProfSeries *series = capture->series->pdata[i];
        if (series->stats.last->point.kind == PROF_KIND_COUNTER)
            add_counter(capture->counter_nodes, series, tree);
    }
    for (guint i = 0; i < tree->len; i++)
        ((ProfCounterNode *)tree->pdata[i])->n_counters = 0;
    g_ptr_array_sort(tree, compare_paths);
    return tree;
}
