#include "web/server.h"

#include "formats/html/page.h"
#include "web/access.h"
#include "web/routes.h"

#include <sys/socket.h>

enum {
    THREADS_PER_POOL = 6,
    MOST_JOBS_PER_POOL = 64,
    PATIENCE_S = 120,
};

struct ProfServer {
    ProfServed *served;
    SoupServer *soup;
    ProfAccess access;
    char *address, *policy;
    GThreadPool *pools[2]; /* the quick, and the slow */
    GPtrArray *jobs[2];
};

typedef struct {
    ProfServer *server;
    SoupServerMessage *message;
    const ProfRoute *route;
    ProfRequest request;
    GError *error;
    GSource *hangup;
    guint deadline;
    gboolean is_abandoned; /* the message has finished without its answer */
} Job;

static void respond(const ProfServer *server, SoupServerMessage *message, SoupStatus status,
                    const char *type, GBytes *body)
{
    const char *const fields[][2] = {{"Content-Type", type},
                                     {"Content-Security-Policy", server->policy},
                                     {"Cache-Control", "no-store"},
                                     {"Referrer-Policy", "same-origin"},
                                     {"X-Content-Type-Options", "nosniff"},
                                     {"Cross-Origin-Resource-Policy", "same-origin"}};
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++)
        soup_message_headers_replace(soup_server_message_get_response_headers(message),
                                     fields[i][0], fields[i][1]);
    if (g_bytes_get_size(body) > 0)
        soup_message_body_append_bytes(soup_server_message_get_response_body(message), body);
    soup_server_message_set_status(message, status, NULL);
}

static void refuse(const ProfServer *server, SoupServerMessage *message, SoupStatus status,
                   const char *reason)
{
    char *line = g_strconcat(reason, "\n", NULL);
    g_autoptr(GBytes) body = g_bytes_new_take(line, strlen(line));
    *line = g_ascii_toupper(*line);
    respond(server, message, status, "text/plain; charset=utf-8", body);
}

static void answer(Job *job)
{
    ProfRequest *request = &job->request;
    char *text = NULL;
    size_t size = 0;
    request->to = open_memstream(&text, &size);
    request->json = prof_json_begin(request->to, FALSE);
    yajl_gen_map_open(request->json);
    if (prof_progress_go_on(&request->progress, 0, 1, &job->error) &&
        job->route->answer(request, &job->error) && !request->is_payload)
        yajl_gen_map_close(request->json);
    prof_json_finish(request->json);
    (void)fclose(request->to);
    g_autoptr(GBytes) written = g_bytes_new_with_free_func(text, size, free, text);
    if (request->body)
        return;
    request->body = g_steal_pointer(&written);
    request->type = request->is_payload ? "application/octet-stream" : "application/json";
}

static void send_answer(const Job *job)
{
    const ProfRequest *request = &job->request;
    if (g_error_matches(job->error, G_IO_ERROR, G_IO_ERROR_CANCELLED)) {
        refuse(job->server, job->message, SOUP_STATUS_SERVICE_UNAVAILABLE,
               "that took too long: choose a shorter range");
    } else if (job->error) {
        refuse(job->server, job->message,
               g_error_matches(job->error, PROF_ERROR, PROF_ERROR_FILE)
                   ? SOUP_STATUS_INTERNAL_SERVER_ERROR
                   : SOUP_STATUS_BAD_REQUEST,
               job->error->message);
    } else {
        g_autofree char *disposition =
            g_strconcat("attachment; filename=\"", request->file_name, "\"", NULL);
        if (request->file_name)
            soup_message_headers_replace(soup_server_message_get_response_headers(job->message),
                                         "Content-Disposition", disposition);
        respond(job->server, job->message, SOUP_STATUS_OK, request->type, request->body);
    }
}

static void free_job(Job *job)
{
    ProfRequest *request = &job->request;
    if (job->hangup)
        g_source_destroy(job->hangup);
    g_clear_pointer(&job->hangup, g_source_unref);
    g_clear_handle_id(&job->deadline, g_source_remove);
    g_signal_handlers_disconnect_by_data(job->message, job);
    g_object_unref(job->message);
    g_clear_error(&job->error);
    g_free(request->path);
    g_hash_table_unref(request->parameters);
    g_object_unref(request->progress.cancellable);
    prof_served_run_unref(request->run);
    g_free(request->failure);
    prof_tracer_free(request->tracer);
    g_clear_pointer(&request->body, g_bytes_unref);
    g_free(request->file_name);
    prof_live_free(request->live);
    g_free(job);
}

static gboolean finish(gpointer data)
{
    Job *job = data;
    g_ptr_array_remove_fast(job->server->jobs[job->route->where == PROF_ROUTE_SLOW], job);
    job->request.served = job->server->served;
    if (!job->error && job->request.last_step)
        job->request.last_step(&job->request, &job->error);
    if (!job->is_abandoned) {
        send_answer(job);
        soup_server_message_unpause(job->message);
    }
    free_job(job);
    return G_SOURCE_REMOVE;
}

static void work(gpointer job, gpointer unused G_GNUC_UNUSED)
{
    answer(job);
    g_idle_add_full(G_PRIORITY_DEFAULT, finish, job, NULL);
}

static gboolean on_deadline(gpointer data)
{
    Job *job = data;
    job->deadline = 0;
    g_cancellable_cancel(job->request.progress.cancellable);
    return G_SOURCE_REMOVE;
}

/* libsoup does not look at the socket of a message that is paused. */
static gboolean on_readable(GSocket *socket, GIOCondition condition G_GNUC_UNUSED, gpointer job)
{
    if (recv(g_socket_get_fd(socket), &(char){0}, 1, MSG_PEEK | MSG_DONTWAIT) <= 0)
        g_cancellable_cancel(((Job *)job)->request.progress.cancellable);
    return G_SOURCE_REMOVE;
}

static void on_abandoned(Job *job)
{
    job->is_abandoned = TRUE;
    g_cancellable_cancel(job->request.progress.cancellable);
}

static void queue(Job *job)
{
    int pool = job->route->where == PROF_ROUTE_SLOW;
    job->hangup =
        g_socket_create_source(soup_server_message_get_socket(job->message), G_IO_IN, NULL);
    g_source_set_callback(job->hangup, G_SOURCE_FUNC(on_readable), job, NULL);
    g_source_attach(job->hangup, NULL);
    job->deadline = g_timeout_add_seconds(PATIENCE_S, on_deadline, job);
    g_signal_connect_swapped(job->message, "finished", G_CALLBACK(on_abandoned), job);
    soup_server_message_pause(job->message);
    g_ptr_array_add(job->server->jobs[pool], job);
    g_thread_pool_push(job->server->pools[pool], job, NULL);
}

/* It may name the "run" that it is about, which can be the one before the present. */
static void describe_served(ProfRequest *request, ProfServed *served)
{
    guint number = (guint)prof_request_get_number(request, "run", 0, G_MAXUINT);
    ProfServedRun *run = !number || (served->run && served->run->number == number) ? served->run
                         : served->last_run && served->last_run->number == number ? served->last_run
                                                                                  : NULL;
    request->options = served->options;
    request->state = run == served->run ? prof_served_name_state(served) : "replaced";
    if (!run)
        return;
    request->run = prof_served_run_ref(run);
    request->capture = run->capture;
    if (run != served->run)
        return;
    request->failure = g_strdup(served->failure);
    request->tracer = prof_session_dup_tracer(
        served->session, (guint64)prof_request_get_number(request, "process", 0, 1e18));
}

static Job *new_job(ProfServer *server, SoupServerMessage *message, const char *path)
{
    const char *query = g_uri_get_query(soup_server_message_get_uri(message));
    char *plain = g_uri_unescape_string(path, NULL);
    Job *job = g_new(Job, 1);
    *job = (Job){server, g_object_ref(message), plain ? prof_routes_find(plain) : NULL,
                 .request = {plain, soup_form_decode(query ? query : ""),
                             .progress.cancellable = g_cancellable_new()}};
    describe_served(&job->request, server->served);
    return job;
}

/* FALSE if it has been refused. */
static gboolean admit(const Job *job)
{
    const ProfRoute *route = job->route;
    const char *method = soup_server_message_get_method(job->message);
    if (!route)
        refuse(job->server, job->message, SOUP_STATUS_NOT_FOUND, "there is no such page");
    else if (route->flags & PROF_ROUTE_CHANGES
                 ? method != SOUP_METHOD_POST
                 : method != SOUP_METHOD_GET && method != SOUP_METHOD_HEAD)
        refuse(job->server, job->message, SOUP_STATUS_METHOD_NOT_ALLOWED,
               "that is the wrong method");
    else if (!job->request.run && !(route->flags & PROF_ROUTE_NEEDS_NO_CAPTURE))
        refuse(job->server, job->message, SOUP_STATUS_NOT_FOUND,
               job->server->served->run ? "only this run and the one before are kept"
                                        : "no program has been chosen yet");
    else if (route->where != PROF_ROUTE_MAIN &&
             job->server->jobs[route->where == PROF_ROUTE_SLOW]->len >= MOST_JOBS_PER_POOL)
        refuse(job->server, job->message, SOUP_STATUS_SERVICE_UNAVAILABLE,
               "the server has too much to do");
    else
        return TRUE;
    return FALSE;
}

static void on_request(SoupServer *soup G_GNUC_UNUSED, SoupServerMessage *message,
                       const char *whole_path G_GNUC_UNUSED, GHashTable *query G_GNUC_UNUSED,
                       gpointer data)
{
    ProfServer *server = data;
    const char *text;
    SoupStatus status = prof_access_check(&server->access, message, &text);
    if (status != SOUP_STATUS_OK) {
        refuse(server, message, status, text);
        return;
    }
    Job *job = new_job(server, message, text);
    gboolean is_admitted = admit(job);
    if (is_admitted && job->route->where != PROF_ROUTE_MAIN) {
        queue(job);
        return;
    }
    if (is_admitted) {
        job->request.served = server->served;
        answer(job);
        send_answer(job);
    }
    free_job(job);
}

/* A body is refused, and is not kept until then. */
static void on_request_started(SoupServer *soup G_GNUC_UNUSED, SoupServerMessage *message)
{
    soup_message_body_set_accumulate(soup_server_message_get_request_body(message), FALSE);
}

static GInetAddress *dup_number(const char *host, GError **error)
{
    g_autoptr(GResolver) resolver = g_resolver_get_default();
    GList *numbers = g_resolver_lookup_by_name(resolver, host ? host : "127.0.0.1", NULL, error);
    GInetAddress *first = numbers ? g_object_ref(numbers->data) : NULL;
    g_resolver_free_addresses(numbers);
    return first;
}

static char *dup_address(const ProfServer *server, GInetAddress *number)
{
    GSList *uris = soup_server_get_uris(server->soup);
    g_autofree char *path = g_strconcat("/", server->access.token, "/", NULL);
    char *address = g_uri_join(G_URI_FLAGS_NONE, "http", NULL,
                               g_inet_address_get_is_any(number) ? g_get_host_name()
                                                                 : g_uri_get_host(uris->data),
                               g_uri_get_port(uris->data), path, NULL, NULL);
    g_slist_free_full(uris, (GDestroyNotify)g_uri_unref);
    return address;
}

ProfServer *prof_server_new(ProfServed *served, const char *host, guint16 port, GError **error)
{
    g_autoptr(ProfServer) server = g_new0(ProfServer, 1);
    g_autofree char *policy = prof_page_dup_policy(TRUE);
    server->served = served;
    server->soup = soup_server_new("raw-paths", TRUE, NULL);
    server->policy = g_strconcat(policy, "; frame-ancestors 'none'", NULL);
    for (int i = 0; i < 2; i++) {
        server->pools[i] = g_thread_pool_new(work, NULL, THREADS_PER_POOL, FALSE, NULL);
        server->jobs[i] = g_ptr_array_new();
    }
    g_signal_connect(server->soup, "request-started", G_CALLBACK(on_request_started), NULL);
    soup_server_add_handler(server->soup, NULL, on_request, server, NULL);

    g_autoptr(GError) cause = NULL;
    g_autoptr(GInetAddress) number = dup_number(host, &cause);
    g_autoptr(GSocketAddress) address = number ? g_inet_socket_address_new(number, port) : NULL;
    if (!address || !soup_server_listen(server->soup, address, 0, &cause)) {
        prof_fail(error, PROF_ERROR_CONNECTION, "cannot listen: %s", cause->message);
        return NULL;
    }
    if (!prof_access_init(&server->access, host, g_inet_address_get_is_loopback(number), error))
        return NULL;
    server->address = dup_address(server, number);
    return g_steal_pointer(&server);
}

void prof_server_free(ProfServer *server)
{
    if (!server)
        return;
    soup_server_remove_handler(server->soup, NULL);
    for (int pool = 0; pool < 2; pool++)
        for (guint i = 0; i < server->jobs[pool]->len; i++)
            g_cancellable_cancel(
                ((Job *)server->jobs[pool]->pdata[i])->request.progress.cancellable);
    while (server->jobs[0]->len + server->jobs[1]->len > 0)
        g_main_context_iteration(NULL, TRUE);
    for (int pool = 0; pool < 2; pool++) {
        g_thread_pool_free(server->pools[pool], FALSE, TRUE);
        g_ptr_array_unref(server->jobs[pool]);
    }
    soup_server_disconnect(server->soup);
    g_object_unref(server->soup);
    g_free(server->policy);
    g_free(server->address);
    g_free(server);
}

const char *prof_server_get_address(const ProfServer *server)
{
    return server->address;
}
