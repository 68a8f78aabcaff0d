/* What a browser can do to the programs: choose them, switch their sites, trace their functions,
 * and keep such choices as presets. */
#include "reader/open/programs.h"
#include "reader/query/frame_choice.h"
#include "web/routes.h"

enum {
    MOST_LISTED = 200
};

static gboolean is_on(const ProfDescriptor *site)
{
    return site->status != PROF_OFF && site->status != PROF_OFF_WITH_CHILDREN;
}

/* By name: a site of each group, which is on if any of them is. Under the lock. */
static GTree *dup_groups(const ProfCapture *capture)
{
    GTree *groups = g_tree_new((GCompareFunc)strverscmp);
    const GPtrArray *sites = prof_capture_get_sites(capture);
    for (guint id = PROF_DESCRIPTOR_FIRST_SITE; id < sites->len; id++) {
        const ProfDescriptor *site = sites->pdata[id];
        if (site && *site->group && (is_on(site) || !g_tree_lookup(groups, site->group)))
            g_tree_insert(groups, (gpointer)site->group, (gpointer)site);
    }
    return groups;
}

static gboolean add_group(gpointer name, gpointer site, gpointer json)
{
    yajl_gen_map_open(json);
    prof_json_printable(json, "name", name);
    prof_json_count(json, "site", ((const ProfDescriptor *)site)->id);
    prof_json_flag(json, "isOn", is_on(site));
    yajl_gen_map_close(json);
    return FALSE;
}

static void add_site(yajl_gen json, const ProfDescriptor *site)
{
    g_autofree char *location = prof_descriptor_dup_location(site, FALSE);
    const char *status = prof_status_name(site->status);
    yajl_gen_map_open(json);
    prof_json_count(json, "site", site->id);
    prof_json_printable(json, "name", site->name);
    prof_json_printable(json, "location", location);
    prof_json_text(json, "status", status ? status : "");
    prof_json_flag(json, "isTimed", site->kind != PROF_KIND_EVENT && prof_site_can_be_frames(site));
    yajl_gen_map_close(json);
}

static void add_processes(yajl_gen json, const ProfCapture *capture)
{
    guint n = prof_capture_count_processes(capture);
    prof_json_list(json, "processes");
    for (guint i = 0; i < n; i = MAX(i + 1, n - MIN(n, MOST_LISTED))) {
        yajl_gen_map_open(json);
        prof_json_count(json, "id", prof_capture_get_process(capture, i).id);
        prof_json_printable(json, "name", prof_capture_get_process(capture, i).program);
        yajl_gen_map_close(json);
    }
    yajl_gen_array_close(json);
}

/* The groups, and the first sites that have "filter" in their names. */
gboolean prof_route_sites(ProfRequest *request, GError **error)
{
    yajl_gen json = request->json;
    g_autoptr(ProfMatcher) matcher = prof_matcher_new(
        request->capture, prof_request_get_text(request, "filter"), FALSE, 0, error);
    if (!matcher)
        return FALSE;
    PROF_CAPTURE_LOCKED(request->capture);
    g_autoptr(GTree) groups = dup_groups(request->capture);
    prof_json_list(json, "groups");
    g_tree_foreach(groups, add_group, json);
    yajl_gen_array_close(json);

    const GPtrArray *sites = prof_capture_get_sites(request->capture);
    guint n = 0;
    prof_json_list(json, "sites");
    for (guint id = PROF_DESCRIPTOR_FIRST_SITE; id < sites->len; id++)
        if (sites->pdata[id] && prof_matcher_takes_name(matcher, id, NULL) && n++ < MOST_LISTED)
            add_site(json, sites->pdata[id]);
    yajl_gen_array_close(json);
    prof_json_count(json, "total", n);
    prof_json_list(json, "statuses");
    for (guint status = 0; status <= PROF_AS_DECLARED; status++)
        if (prof_status_name(status))
            prof_json_key(json, prof_status_name(status));
    yajl_gen_array_close(json);
    add_processes(json, request->capture);
    return TRUE;
}

static gboolean check_running(const ProfRequest *request, GError **error)
{
    return (request->run == request->served->run &&
            prof_session_get_state(request->served->session) == PROF_SESSION_LIVE) ||
           prof_fail(error, PROF_ERROR_QUESTION, "the program is not running");
}

gboolean prof_route_status(ProfRequest *request, GError **error)
{
    const char *name = prof_request_get_text(request, "status");
    guint status = 0;
    while (status <= PROF_AS_DECLARED && g_strcmp0(prof_status_name(status), name) != 0)
        status++;
    if (status > PROF_AS_DECLARED)
        return prof_fail(error, PROF_ERROR_QUESTION, "“%s” is no status", name);
    if (!check_running(request, error))
        return FALSE;
    prof_session_set_status(
        request->served->session,
        (guint32)prof_request_get_number(request, "site", 0, PROF_DESCRIPTOR_LIMIT - 1),
        prof_request_has(request, "group"), (enum prof_status)status);
    return TRUE;
}

gboolean prof_route_record(ProfRequest *request, GError **error)
{
    if (!check_running(request, error))
        return FALSE;
    prof_session_set_recording(request->served->session, prof_request_has(request, "on"));
    return TRUE;
}

static void add_lines(yajl_gen json, const char *key, const GPtrArray *lines)
{
    prof_json_texts(json, key, lines->len > 0 ? (char *const *)lines->pdata : NULL);
}

/* docs/format.md has the verbs. */
gboolean prof_route_trace(ProfRequest *request, GError **error)
{
    yajl_gen json = request->json;
    if (!request->tracer)
        return prof_fail(error, PROF_ERROR_QUESTION,
                         "the program is not running, or runs another profiler");
    g_autoptr(ProfTracing) tracing = prof_tracer_ask(
        request->tracer, prof_request_get_text(request, "verb"),
        prof_request_get_text(request, "argument"), request->progress.cancellable, error);
    if (!tracing)
        return FALSE;
    g_auto(GStrv) complaints = prof_tracing_dup_complaints(tracing);
    prof_json_texts(json, "complaints", complaints);
    add_lines(json, "rules", tracing->rules);
    add_lines(json, "modules", tracing->modules);
    prof_json_count(json, "found", tracing->n_found);
    prof_json_count(json, "on", tracing->n_on);
    prof_json_list(json, "functions");
    for (guint i = 0; i < MIN(tracing->functions->len, MOST_LISTED); i++) {
        const ProfTracedFunction *function = tracing->functions->pdata[i];
        yajl_gen_map_open(json);
        prof_json_printable(json, "pattern", function->pattern);
        prof_json_text(json, "name", function->name);
        prof_json_text(json, "module", function->module);
        prof_json_text(json, "refusal", function->refusal ? function->refusal : "");
        prof_json_flag(json, "isOn", function->is_on);
        yajl_gen_map_close(json);
    }
    yajl_gen_array_close(json);
    return TRUE;
}

gboolean prof_route_presets(ProfRequest *request, GError **error G_GNUC_UNUSED)
{
    g_autoptr(GError) flaw = NULL;
    g_autoptr(GPtrArray) presets =
        prof_presets_list(prof_capture_get_path(request->capture), &flaw);
    prof_json_printable(request->json, "flaw", flaw ? flaw->message : "");
    prof_json_list(request->json, "names");
    for (guint i = 0; i < presets->len; i++)
        prof_json_key(request->json, ((const ProfPreset *)presets->pdata[i])->name);
    yajl_gen_array_close(request->json);
    return TRUE;
}

/* It switches the program's groups, and gives what is left for the page to do. */
gboolean prof_route_use_preset(ProfRequest *request, GError **error)
{
    g_autoptr(ProfPreset) preset = prof_request_dup_preset(request, error);
    if (!preset)
        return FALSE;
    prof_served_set_groups(request->served, preset->lists[PROF_PRESET_GROUPS]);
    prof_json_texts(request->json, "graphs", preset->lists[PROF_PRESET_GRAPHS]);
    prof_json_texts(request->json, "trace", preset->lists[PROF_PRESET_TRACE]);
    return TRUE;
}

/* NULL if all are. */
static GStrv dup_groups_that_are_on(const ProfCapture *capture)
{
    g_autoptr(GTree) groups = dup_groups(capture);
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    gboolean is_any_off = FALSE;
    for (GTreeNode *node = g_tree_node_first(groups); node; node = g_tree_node_next(node)) {
        is_any_off |= !is_on(g_tree_node_value(node));
        if (is_on(g_tree_node_value(node)))
            g_strv_builder_add(names, g_tree_node_key(node));
    }
    return is_any_off ? g_strv_builder_end(names) : NULL;
}

gboolean prof_route_save_preset(ProfRequest *request, GError **error)
{
    g_autoptr(ProfPreset) used = prof_request_dup_preset(request, error);
    if (!used)
        return FALSE;
    g_autoptr(ProfPreset) preset = g_new0(ProfPreset, 1);
    preset->name = g_strdup(prof_request_get_text(request, "name"));
    preset->budget_ns = used->budget_ns;
    preset->lists[PROF_PRESET_HIDDEN_COLUMNS] = g_strdupv(used->lists[PROF_PRESET_HIDDEN_COLUMNS]);
    preset->lists[PROF_PRESET_GRAPHS] = prof_request_dup_list(request, "graphs");
    if (prof_request_has(request, "trace"))
        preset->lists[PROF_PRESET_TRACE] = prof_request_dup_list(request, "trace");
    prof_capture_lock(request->capture);
    g_autoptr(ProfLayout) layout = prof_request_dup_layout(request, used);
    prof_layout_describe(layout, preset);
    preset->lists[PROF_PRESET_GROUPS] = dup_groups_that_are_on(request->capture);
    prof_capture_unlock(request->capture);
    return prof_presets_save(preset, error);
}

static gboolean check_choosing(const ProfRequest *request, GError **error)
{
    return request->options.can_choose ||
           prof_fail(error, PROF_ERROR_QUESTION, "this server shows only what it was started with");
}

gboolean prof_route_programs(ProfRequest *request, GError **error)
{
    if (!check_choosing(request, error))
        return FALSE;
    g_autoptr(GPtrArray) programs = prof_programs_list();
    prof_json_list(request->json, "programs");
    for (guint i = 0; i < programs->len; i++) {
        const ProfProgram *program = programs->pdata[i];
        yajl_gen_map_open(request->json);
        prof_json_count(request->json, "id", program->process_id);
        prof_json_text(request->json, "name", program->name);
        prof_json_flag(request->json, "hasDied", program->remains != NULL);
        yajl_gen_map_close(request->json);
    }
    yajl_gen_array_close(request->json);
    return TRUE;
}

static gboolean is_listed(const GPtrArray *programs, const char *id)
{
    for (guint i = 0; i < programs->len; i++) {
        guint64 own = ((const ProfProgram *)programs->pdata[i])->process_id;
        if (strcmp(prof_words_exact(own, PROF_STYLE_INTEGER).text, id) == 0)
            return TRUE;
    }
    return FALSE;
}

static gboolean show_chosen(ProfRequest *request, GError **error)
{
    g_auto(GStrv) ids = prof_request_dup_list(request, "ids");
    g_autoptr(ProfSession) session =
        request->live ? prof_session_new_for_live(g_steal_pointer(&request->live))
                      : prof_session_new_for_programs((const char *const *)ids, FALSE, error);
    if (session)
        prof_served_set_session(request->served, session);
    return session != NULL;
}

/* Only those that are listed, so that a browser can name no file and no address. */
gboolean prof_route_watch(ProfRequest *request, GError **error)
{
    g_auto(GStrv) ids = prof_request_dup_list(request, "ids");
    g_autoptr(GPtrArray) programs = prof_programs_list();
    if (!check_choosing(request, error))
        return FALSE;
    for (char **id = ids; id == ids || *id; id++)
        if (!*id || !is_listed(programs, *id))
            return prof_fail(error, PROF_ERROR_QUESTION, "choose programs that are in the list");
    request->last_step = show_chosen;
    g_autofree char *remains = ids[1] ? NULL : prof_dup_remains_path(*ids);
    if (remains)
        return TRUE;
    /* One that is at a breakpoint does not answer. */
    request->live =
        prof_live_open(&(ProfTargets){(const char *const *)ids,
                                      .with_children = prof_request_has(request, "children")},
                       request->progress.cancellable, error);
    return request->live != NULL;
}
