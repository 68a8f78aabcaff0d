#include "formats/html/functions.h"

#include "reader/query/observations.h"

enum {
    MOST_LINES = 12
};

/* What was observed in a function, or on one of its lines. */
typedef struct {
    guint64 n_self, n_samples;
    ProfSum running_ns, waiting_ns;
    guint64 last_observation; /* so that a recursion counts once */
} Tally;

typedef struct {
    ProfCall call; /* any that is on the line */
    Tally tally;
} Line;

typedef struct {
    Tally tally;
    GHashTable *lines;        /* a set */
    GHashTable *threads;      /* a set of their tracks' ids */
    const ProfFunction *host; /* that it is inlined in, or NULL */
    gboolean is_called;       /* somewhere, and not inlined everywhere */
} Function;

typedef struct {
    GHashTable *functions; /* by ProfFunction */
    guint32 only;
    guint64 n_observations;
} Work;

static guint hash_line(gconstpointer line)
{
    return ((const Line *)line)->call.line;
}

static gboolean is_same_line(gconstpointer left, gconstpointer right)
{
    const ProfCall *a = &((const Line *)left)->call, *b = &((const Line *)right)->call;
    return a->line == b->line && strcmp(a->file, b->file) == 0;
}

static void free_function(gpointer data)
{
    Function *function = data;
    g_hash_table_unref(function->lines);
    g_hash_table_unref(function->threads);
    g_free(function);
}

static Function *get_function(const Work *work, const ProfFunction *key)
{
    Function *function = g_hash_table_lookup(work->functions, key);
    if (function)
        return function;
    function = g_new0(Function, 1);
    function->lines = g_hash_table_new_full(hash_line, is_same_line, g_free, NULL);
    function->threads = g_hash_table_new(NULL, NULL);
    g_hash_table_insert(work->functions, (gpointer)key, function);
    return function;
}

static Line *get_line(const Function *function, const ProfCall *call)
{
    Line wanted = {.call = *call}, *line = g_hash_table_lookup(function->lines, &wanted);
    if (!line)
        g_hash_table_add(function->lines, line = g_memdup2(&wanted, sizeof wanted));
    return line;
}

static void count(const Work *work, Tally *tally, const ProfObservation *observation,
                  gboolean is_innermost)
{
    if (tally->last_observation == work->n_observations)
        return;
    tally->last_observation = work->n_observations;
    if (observation->what == PROF_OBSERVED_WAIT) {
        tally->waiting_ns += observation->amount;
        return;
    }
    tally->n_samples++;
    tally->n_self += is_innermost;
    tally->running_ns += observation->amount;
}

static void take_observation(const ProfObservation *observation, gpointer data)
{
    Work *work = data;
    const ProfStack *stack = observation->stack;
    work->n_observations++;
    for (guint i = 0; i < stack->n; i++) {
        const ProfCall *call = stack->calls[i];
        if (work->only != PROF_NO_DESCRIPTOR && call->function->site.id != work->only)
            continue;
        Function *function = get_function(work, call->function);
        guint host = i;
        while (stack->calls[host]->is_inlined && host + 1 < stack->n)
            host++;
        function->host = host > i ? stack->calls[host]->function : function->host;
        function->is_called |= host == i;
        g_hash_table_add(function->threads, GUINT_TO_POINTER(observation->thread));
        count(work, &function->tally, observation, i == 0);
        if (call->line)
            count(work, &get_line(function, call)->tally, observation, i == 0);
    }
}

static void add_tally(yajl_gen json, const Tally *tally)
{
    prof_json_count(json, "self", tally->n_self);
    prof_json_count(json, "samples", tally->n_samples);
    prof_json_real(json, "waiting", tally->waiting_ns);
}

static int largest_first(gconstpointer left, gconstpointer right)
{
    const Line *a = left, *b = right;
    ProfSum a_ns = a->tally.running_ns + a->tally.waiting_ns,
            b_ns = b->tally.running_ns + b->tally.waiting_ns;
    return a_ns != b_ns ? (a_ns < b_ns) - (a_ns > b_ns)
                        : (a->call.line > b->call.line) - (a->call.line < b->call.line);
}

static void add_lines(yajl_gen json, const Function *function)
{
    g_autoptr(GList) lines = g_list_sort(g_hash_table_get_keys(function->lines), largest_first);
    guint n = 0;
    prof_json_count(json, "lineCount", g_hash_table_size(function->lines));
    prof_json_list(json, "lines");
    for (const GList *link = lines; link && n++ < MOST_LINES; link = link->next) {
        const Line *line = link->data;
        g_autofree char *location = prof_call_dup_location(&line->call);
        yajl_gen_map_open(json);
        prof_json_printable(json, "location", location);
        add_tally(json, &line->tally);
        yajl_gen_map_close(json);
    }
    yajl_gen_array_close(json);
}

static void add_processes(yajl_gen json, ProfCapture *capture, const Function *function)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    GHashTableIter threads;
    g_hash_table_iter_init(&threads, function->threads);
    PROF_CAPTURE_LOCKED(capture);
    prof_json_list(json, "processes");
    for (gpointer id; g_hash_table_iter_next(&threads, &id, NULL);) {
        const ProfTrack *track = prof_capture_find_track(capture, GPOINTER_TO_UINT(id));
        if (track && g_hash_table_add(seen, GUINT_TO_POINTER(track->process)))
            prof_json_number(json, prof_capture_get_process(capture, track->process).id,
                             PROF_STYLE_INTEGER);
    }
    yajl_gen_array_close(json);
}

static void add_function(yajl_gen json, ProfCapture *capture, const ProfFunction *key,
                         const Function *function)
{
    prof_json_object(json, prof_words_exact(key->site.id, PROF_STYLE_INTEGER).text);
    prof_json_printable(json, "name", key->site.name);
    prof_json_printable(json, "module", key->module);
    prof_json_flag(json, "isNamed", key->is_named);
    prof_json_flag(json, "isCalled", function->is_called);
    if (function->host)
        prof_json_printable(json, "host", function->host->site.name);
    add_tally(json, &function->tally);
    add_lines(json, function);
    add_processes(json, capture, function);
    yajl_gen_map_close(json);
}

static int compare_ids(gconstpointer left, gconstpointer right)
{
    const ProfFunction *a = left, *b = right;
    return (a->site.id > b->site.id) - (a->site.id < b->site.id);
}

gboolean prof_page_add_functions(yajl_gen json, ProfCapture *capture, const ProfScope *scope,
                                 guint32 only, const ProfProgress *progress, GError **error)
{
    g_autoptr(GHashTable) functions = g_hash_table_new_full(NULL, NULL, NULL, free_function);
    if (!prof_capture_read_observations(
            capture, prof_observation_query(scope, PROF_OBSERVED_STACKS), take_observation,
            &(Work){functions, only, 0}, progress, error))
        return FALSE;
    g_autoptr(GList) keys = g_list_sort(g_hash_table_get_keys(functions), compare_ids);
    prof_json_object(json, "functions");
    for (const GList *link = keys; link; link = link->next)
        add_function(json, capture, link->data, g_hash_table_lookup(functions, link->data));
    yajl_gen_map_close(json);
    return TRUE;
}
