/* V8's samples have no durations, and follow each other without a gap. So ours are laid end to end,
 * and the thread is idle once they have fallen a whole sample behind. */
#include "formats/chrome/profiles.h"

#include "reader/query/observations.h"

enum {
    CHUNK_SAMPLES = 1000,
    MOST_NODES = 500000, /* past this, a new stack ends at the last node that it shares */
};

/* The nodes that every profile has. */
enum {
    ROOT = 1,
    IDLE,
};

typedef struct {
    guint32 track;
    const ProfChromeIds *ids;
    gint64 now_ns;     /* from the origin */
    GHashTable *nodes; /* their ids, by their parents' and their functions' */
} Profile;

typedef struct {
    guint32 id, parent;
    const ProfDescriptor *site;
} Node;

typedef struct {
    guint32 node, line;
    gint64 delta_ns;
} Sample;

typedef struct {
    ProfCapture *capture;
    yajl_gen json;
    GHashTable *ids, *profiles; /* by track id */
    guint n_nodes;

    /* The chunk that is being filled. */
    Profile *profile;
    GArray *nodes, *samples;
} Work;

static void begin_event(const Work *work, const char *name)
{
    const Profile *profile = work->profile;
    g_autofree char *id = g_strdup_printf("0x%x", profile->track);
    yajl_gen_map_open(work->json);
    prof_json_text(work->json, "ph", "P");
    prof_json_text(work->json, "name", name);
    prof_json_text(work->json, "cat", "disabled-by-default-v8.cpu_profiler");
    prof_json_text(work->json, "id", id);
    prof_json_count(work->json, "pid", profile->ids->process);
    prof_json_count(work->json, "tid", profile->ids->thread);
    prof_json_microseconds(work->json, "ts", profile->now_ns);
    prof_json_object(work->json, "args");
    prof_json_object(work->json, "data");
}

static void end_event(const Work *work)
{
    for (int depth = 0; depth < 3; depth++)
        yajl_gen_map_close(work->json);
}

static void write_node(yajl_gen json, const Node *node)
{
    yajl_gen_map_open(json);
    prof_json_count(json, "id", node->id);
    if (node->parent)
        prof_json_count(json, "parent", node->parent);
    prof_json_object(json, "callFrame");
    prof_json_text(json, "functionName", node->site->name);
    prof_json_text(json, "url", node->site->file);
    prof_json_count(json, "scriptId", 0);
    prof_json_key(json, "lineNumber");
    yajl_gen_integer(json, (gint64)node->site->line - 1);
    yajl_gen_map_close(json);
    yajl_gen_map_close(json);
}

static void write_chunk(Work *work)
{
    yajl_gen json = work->json;
    const Sample *samples = (const Sample *)work->samples->data;
    guint n = work->samples->len;
    if (n == 0)
        return;
    begin_event(work, "ProfileChunk");
    prof_json_object(json, "cpuProfile");
    prof_json_list(json, "nodes");
    for (guint i = 0; i < work->nodes->len; i++)
        write_node(json, &g_array_index(work->nodes, Node, i));
    yajl_gen_array_close(json);
    prof_json_list(json, "samples");
    for (guint i = 0; i < n; i++)
        yajl_gen_integer(json, samples[i].node);
    yajl_gen_array_close(json);
    yajl_gen_map_close(json);
    prof_json_list(json, "lines");
    for (guint i = 0; i < n; i++)
        yajl_gen_integer(json, samples[i].line);
    yajl_gen_array_close(json);
    prof_json_list(json, "timeDeltas");
    for (guint i = 0; i < n; i++)
        prof_json_microseconds(json, NULL, samples[i].delta_ns);
    yajl_gen_array_close(json);
    end_event(work);
    g_array_set_size(work->nodes, 0);
    g_array_set_size(work->samples, 0);
}

static const ProfDescriptor *make_up(const Work *work, const char *name)
{
    return &prof_capture_make_up_function(work->capture, name)->site;
}

static guint32 find_node(Work *work, guint32 parent, const ProfDescriptor *site)
{
    GHashTable *nodes = work->profile->nodes;
    gpointer key = GSIZE_TO_POINTER((gsize)parent << 32 | site->id);
    guint32 id = GPOINTER_TO_UINT(g_hash_table_lookup(nodes, key));
    if (id || (work->n_nodes >= MOST_NODES && g_hash_table_size(nodes) >= IDLE))
        return id ? id : parent;
    id = g_hash_table_size(nodes) + 1;
    g_hash_table_insert(nodes, key, GUINT_TO_POINTER(id));
    g_array_append_vals(work->nodes, &(Node){id, parent, site}, 1);
    work->n_nodes++;
    return id;
}

static void begin_profile(Work *work, guint32 track, const ProfChromeIds *ids, gint64 start_ns)
{
    work->profile =
        g_memdup2(&(Profile){track, ids, start_ns, g_hash_table_new(NULL, NULL)}, sizeof(Profile));
    g_hash_table_insert(work->profiles, GUINT_TO_POINTER(track), work->profile);
    begin_event(work, "Profile");
    prof_json_microseconds(work->json, "startTime", start_ns);
    end_event(work);
    find_node(work, find_node(work, 0, make_up(work, "(root)")), make_up(work, "(idle)"));
}

static void free_profile(gpointer profile)
{
    g_hash_table_unref(((Profile *)profile)->nodes);
    g_free(profile);
}

static void add_sample(Work *work, Sample sample)
{
    g_array_append_val(work->samples, sample);
    work->profile->now_ns = MIN(work->profile->now_ns + sample.delta_ns, PROF_TIME_LIMIT_NS);
}

static Sample sample_of(Work *work, const ProfObservation *observation)
{
    const ProfStack *stack = observation->stack;
    guint32 node = stack->is_cut ? find_node(work, ROOT, make_up(work, PROF_CUT_STACK_NAME)) : ROOT;
    for (guint i = stack->n; i-- > 0;)
        node = find_node(work, node, &stack->calls[i]->function->site);
    if (observation->what == PROF_OBSERVED_USER)
        return (Sample){node, stack->n ? stack->calls[0]->line : 0, observation->amount};
    g_autofree char *leaf = prof_observation_dup_leaf_name(observation);
    return (Sample){find_node(work, node, make_up(work, leaf)), 0, observation->amount};
}

static void take_observation(const ProfObservation *observation, gpointer data)
{
    Work *work = data;
    gpointer track = GUINT_TO_POINTER(observation->thread);
    const ProfChromeIds *ids = g_hash_table_lookup(work->ids, track);
    if (!ids)
        return;
    gint64 begin_ns =
        MAX(observation->time_ns - observation->amount, prof_capture_get_begin_ns(work->capture)) -
        prof_capture_get_origin_ns(work->capture);
    Profile *profile = g_hash_table_lookup(work->profiles, track);
    if (profile != work->profile || work->samples->len >= CHUNK_SAMPLES)
        write_chunk(work);
    if (!(work->profile = profile))
        begin_profile(work, observation->thread, ids, begin_ns);

    /* Idle at both ends, since some readers take a sample to last until the next. */
    gint64 idle_ns = begin_ns - work->profile->now_ns;
    if (idle_ns >= observation->amount) {
        add_sample(work, (Sample){IDLE, 0, observation->amount});
        add_sample(work, (Sample){IDLE, 0, idle_ns - observation->amount});
    }
    add_sample(work, sample_of(work, observation));
}

gboolean prof_chrome_write_profiles(ProfCapture *capture, yajl_gen json, GHashTable *ids,
                                    const ProfProgress *progress, GError **error)
{
    g_autoptr(GHashTable) profiles = g_hash_table_new_full(NULL, NULL, NULL, free_profile);
    g_autoptr(GArray) nodes = g_array_new(FALSE, FALSE, sizeof(Node)),
                      samples = g_array_new(FALSE, FALSE, sizeof(Sample));
    Work work = {capture, json, ids, profiles, .nodes = nodes, .samples = samples};
    gboolean is_read = prof_capture_read_observations(
        capture, (ProfObservationQuery){.what = PROF_OBSERVED_SAMPLES}, take_observation, &work,
        progress, error);
    write_chunk(&work);
    return is_read;
}
