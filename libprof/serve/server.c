#include "serve/server.h"

#include "collect/workers.h"
#include "format/control.h"
#include "os/clock.h"
#include "os/process.h"
#include "record/mapping.h"
#include "serve/client.h"
#include "serve/listing.h"

#include <errno.h>
#include <stdlib.h>

enum {
    MOST_VIEWERS = 8,
    /* The other places are for connections that have not shown the token yet. */
    MOST_CLIENTS = 32,
    FOLLOWING_PERIOD_MS = 10,
    RESTING_PERIOD_MS = 400,
    LISTING_CHECK_NS = 250000000,
    /* At exit, viewers get this long in all, and this long without taking a byte. */
    FAREWELL_MS = 10000,
    FAREWELL_STALL_MS = 1000,
};

static_assert(MOST_CLIENTS + 2 <= PROF_SOCKETS_AT_ONCE, "one wait covers every socket");

static struct {
    bool is_running, has_worker;
    int64_t listing_checked_ns;
    struct prof_socket listener, interrupt[2];
    char token[PROF_TOKEN_MAX_BYTES + 1];
    char host[PROF_SHORT_TEXT_SIZE], port[8];
    _Atomic uint16_t bound_port; /* relaxed: it stands alone */
    bool has_viewer;
    struct prof_client clients[MOST_CLIENTS];
} server;

/* A free place, or else that of the oldest stranger, so idle connections cannot shut others out. */
static struct prof_client *find_place(void)
{
    struct prof_client *oldest = NULL;
    for (struct prof_client *client = server.clients; client < server.clients + MOST_CLIENTS;
         client++) {
        if (!client->socket.is_open)
            return client;
        if (!client->feed && (!oldest || client->accepted_ns < oldest->accepted_ns))
            oldest = client;
    }
    if (oldest)
        prof_client_close(oldest);
    return oldest;
}

/* A daemon closes every descriptor, ours too. */
static void listen_again(void)
{
    if (prof_socket_listen(&server.listener, server.host, server.port) == 0)
        prof_listing_publish(&server.listener, server.token);
}

/* False if the listener is ready but cannot be served, as when descriptors have run out. */
static bool accept_client(void)
{
    struct prof_socket socket;
    int error = prof_socket_accept(&server.listener, &socket);
    if (error == -EBADF)
        listen_again();
    if (error)
        return error == -EAGAIN;
    struct prof_client *client = find_place();
    if (client)
        *client = (struct prof_client){.socket = socket, .accepted_ns = prof_monotonic_ns()};
    else
        prof_socket_close(&socket);
    return true;
}

static int count_viewers(void)
{
    int n = 0;
    for (int i = 0; i < MOST_CLIENTS; i++)
        n += server.clients[i].feed != NULL;
    return n;
}

/* Serves every client, then waits until there may be more to do. Returns whether it sent. */
static bool serve_round(bool listens)
{
    struct prof_socket_interest interests[PROF_SOCKETS_AT_ONCE];
    size_t n = 0;
    if (listens) {
        interests[n++] = (struct prof_socket_interest){&server.listener, false};
        interests[n++] = (struct prof_socket_interest){&server.interrupt[0], false};
    }
    bool has_sent = false;
    int period_ms = listens && server.has_worker ? RESTING_PERIOD_MS : FOLLOWING_PERIOD_MS;
    for (struct prof_client *client = server.clients; client < server.clients + MOST_CLIENTS;
         client++) {
        if (client->socket.is_open)
            has_sent |= prof_client_serve(client, server.token, count_viewers() < MOST_VIEWERS);
        if (client->socket.is_open)
            interests[n++] =
                (struct prof_socket_interest){&client->socket, client->unsent_bytes > 0};
        if (client->wants_recording)
            period_ms = FOLLOWING_PERIOD_MS;
        server.has_viewer |= client->is_following;
    }
    prof_socket_wait(interests, n, has_sent ? 0 : period_ms);
    return has_sent;
}

/* Whether a viewer on this machine is watching the mapping, and so could finish its capture from
 * it. */
static bool is_mapping_watched(void)
{
    struct prof_file file = prof_mapping_file();
    return prof_file_has_other_turn(&file);
}

/* Returns whether a viewer will need the remains. */
static bool say_farewell(bool is_exiting)
{
    for (int i = 0; i < MOST_CLIENTS; i++)
        prof_client_dismiss(&server.clients[i], 0);
    int64_t began_ms = prof_monotonic_ns() / 1000000;
    for (int64_t now_ms = began_ms, sent_ms = began_ms; count_viewers() > 0 &&
                                                        now_ms - began_ms < FAREWELL_MS &&
                                                        now_ms - sent_ms < FAREWELL_STALL_MS;) {
        bool has_sent = serve_round(false);
        now_ms = prof_monotonic_ns() / 1000000;
        if (has_sent)
            sent_ms = now_ms;
    }
    bool needs_remains = is_exiting && count_viewers() > 0 && is_mapping_watched();
    if (needs_remains)
        prof_journal_keep_all();
    for (int i = 0; i < MOST_CLIENTS; i++)
        prof_client_close(&server.clients[i]);
    return needs_remains;
}

static void serve_and_listen(void)
{
    int64_t now_ns = prof_monotonic_ns();
    if (now_ns - server.listing_checked_ns > LISTING_CHECK_NS) {
        server.listing_checked_ns = now_ns;
        prof_listing_check();
    }
    serve_round(accept_client());
}

static bool step(void)
{
    serve_and_listen();
    prof_socket_receive(&server.interrupt[0], &(char){0}, 1);
    return true;
}

static void wake(void)
{
    prof_socket_send(&server.interrupt[1], "", 1);
}

static struct prof_worker worker = {.name = "prof-server", .step = step, .wake = wake};

/* Splits "PORT", "HOST:PORT" or "[HOST]:PORT". */
static int parse_address(const char *where, char host[PROF_SHORT_TEXT_SIZE], const char **port)
{
    const char *colon = strrchr(where, ':');
    *port = colon ? colon + 1 : where;
    size_t digits = strspn(*port, "0123456789");
    if (digits == 0 || digits > 5 || (*port)[digits] || strtol(*port, NULL, 10) > UINT16_MAX)
        return -EINVAL;

    const char *name = colon && colon > where ? where : "127.0.0.1";
    size_t length = name == where ? (size_t)(colon - where) : strlen(name);
    if (length > 2 && name[0] == '[' && name[length - 1] == ']') {
        name++;
        length -= 2;
    }
    if (length >= PROF_SHORT_TEXT_SIZE)
        return -EINVAL;
    memcpy(host, name, length);
    host[length] = '\0';
    return 0;
}

static void close_sockets(void)
{
    prof_socket_close(&server.listener);
    prof_socket_close(&server.interrupt[0]);
    prof_socket_close(&server.interrupt[1]);
}

static int start_worker(void)
{
    server.has_worker = true;
    int error = prof_worker_start(&worker);
    if (error)
        server.has_worker = false;
    return error;
}

int prof_server_start(const char *where, const char *token, bool awaits_viewer)
{
    if (server.is_running)
        return where ? -EALREADY : 0;
    if (token && strlen(token) > PROF_TOKEN_MAX_BYTES)
        return -E2BIG;

    const char *port;
    int error = parse_address(where ? where : "0", server.host, &port);
    if (!error)
        memcpy(server.port, port, strlen(port) + 1);
    if (token)
        memcpy(server.token, token, strlen(token) + 1);
    else if (!error)
        error = prof_random_name(server.token);
    if (!error)
        error = prof_socket_listen(&server.listener, server.host, server.port);
    char bound_host[PROF_HOST_SIZE];
    uint16_t bound_port = 0;
    if (!error)
        error = prof_socket_address(&server.listener, bound_host, sizeof bound_host, &bound_port);
    if (!error)
        error = prof_socket_pair(server.interrupt);
    if (!error) {
        /* With a token that both ends know, a viewer can do without the listing. */
        int unlisted = prof_listing_publish(&server.listener, server.token);
        error = token && where ? 0 : unlisted;
    }
    if (!error && !awaits_viewer)
        error = start_worker();
    if (error) {
        prof_listing_remove();
        close_sockets();
    }
    server.is_running = !error;
    atomic_store_explicit(&server.bound_port, error ? 0 : bound_port, memory_order_relaxed);
    return error;
}

uint16_t prof_server_port(void)
{
    return atomic_load_explicit(&server.bound_port, memory_order_relaxed);
}

bool prof_server_await_viewer(void)
{
    if (!server.is_running || server.has_worker)
        return false;
    serve_and_listen();
    if (!server.has_viewer)
        return true;
    if (start_worker() != 0)
        prof_server_stop(false);
    return false;
}

bool prof_server_stop(bool is_exiting)
{
    if (!server.is_running)
        return false;
    prof_worker_stop(&worker);
    prof_listing_remove();
    bool needs_remains = say_farewell(is_exiting);
    close_sockets();
    server.is_running = server.has_worker = false;
    atomic_store_explicit(&server.bound_port, 0, memory_order_relaxed);
    return needs_remains;
}

void prof_server_forget(void)
{
    if (!server.is_running)
        return;
    prof_listing_forget();
    close_sockets();
    for (int i = 0; i < MOST_CLIENTS; i++)
        prof_socket_close(&server.clients[i].socket);
    memset(&server, 0, sizeof server);
}
