#include "reader/open/connection.h"

#include "format/control.h"
#include "os/process.h"
#include "reader/index/indexer.h"
#include "reader/model/capture-private.h"
#include "reader/open/file.h"
#include "reader/open/programs.h"
#include "reader/open/recovery.h"
#include "reader/open/spool.h"
#include "reader/query/scope.h"

#include <errno.h>

enum {
    ANSWER_TIMEOUT_S = 10,
    BUFFER_BYTES = 4 << 20,
    GREETING_PATIENCE_US = 1000000,
    /* A dying program lets go of its mapping at about the moment that its socket closes. */
    DEATH_PATIENCE_US = 1000000,
};

struct ProfConnection {
    GSocketConnection *stream;
    GSocket *socket, *bridge; /* the second may be NULL, and else is the first */
    ProfCapture *capture;
    ProfIndexer *indexer;
    ProfTracer *tracer; /* NULL across a bridge */
    guint32 version;    /* of the program's format; 0 across a bridge */
    guint64 spooled_bytes;
    char *buffer;
    gboolean has_sought_remains;
    ProfRemains *remains; /* what the program would leave, if it is on this machine */

    /* Under the capture's lock. */
    GStrv groups;
    GHashTable *groups_off; /* a set of the capture's texts */
    GHashTable *switches;   /* by a group's name, a status that is yet to be sent */
    guint n_sites_seen;
};

static gboolean is_number(const char *text)
{
    return *text && !text[strspn(text, "0123456789")];
}

gboolean prof_is_target(const char *text)
{
    const char *colon = strrchr(text, ':');
    return is_number(text) || (colon && colon > text && is_number(colon + 1) && !strchr(text, '/'));
}

static gboolean reach(ProfConnection *connection, const char *address, GCancellable *cancellable,
                      GError **error)
{
    g_autoptr(GSocketClient) client = g_socket_client_new();
    g_socket_client_set_enable_proxy(client, FALSE);
    g_socket_client_set_timeout(client, ANSWER_TIMEOUT_S);
    g_autoptr(GError) cause = NULL;
    connection->stream = g_socket_client_connect_to_host(client, address, 0, cancellable, &cause);
    if (g_error_matches(cause, G_IO_ERROR, G_IO_ERROR_CONNECTION_REFUSED))
        return prof_fail(error, PROF_ERROR_CONNECTION,
                         "%s refused the connection: no program listens there. "
                         "Start one with PROF_LISTEN set",
                         address);
    if (!connection->stream)
        return prof_fail(error, PROF_ERROR_CONNECTION, "cannot connect to %s: %s", address,
                         cause->message);
    connection->socket = g_socket_connection_get_socket(connection->stream);
    g_socket_set_keepalive(connection->socket, TRUE);
    return TRUE;
}

static char *dup_peer_address(GSocket *socket)
{
    g_autoptr(GSocketAddress) peer = g_socket_get_remote_address(socket, NULL);
    return peer ? g_socket_connectable_to_string(G_SOCKET_CONNECTABLE(peer)) : NULL;
}

/* A token is only ever sent to the address that it was published for. */
static const char *find_own_token(GPtrArray *programs, GSocket *socket)
{
    g_autofree char *address = dup_peer_address(socket);
    for (guint i = 0; i < programs->len; i++) {
        const ProfProgram *program = programs->pdata[i];
        if (g_strcmp0(program->address, address) == 0)
            return program->token;
    }
    return NULL;
}

static gboolean greet(ProfConnection *connection, const char *address, const char *token,
                      guint8 answer[PROF_PREAMBLE_BYTES], GCancellable *cancellable, GError **error)
{
    if (!token)
        return prof_fail(error, PROF_ERROR_CONNECTION,
                         "%s needs a token: set PROF_TOKEN to the value that the program has. If "
                         "it runs easy_profiler, it is busy with another viewer",
                         address);
    if (strlen(token) > PROF_TOKEN_MAX_BYTES)
        return prof_fail(error, PROF_ERROR_CONNECTION, "the token is longer than %d bytes",
                         PROF_TOKEN_MAX_BYTES);

    guint8 hello[PROF_HELLO_BYTES];
    prof_hello_write(hello, token);
    GIOStream *stream = G_IO_STREAM(connection->stream);
    g_autoptr(GError) cause = NULL;
    gsize size = 0;
    if (g_output_stream_write_all(g_io_stream_get_output_stream(stream), hello, sizeof hello, NULL,
                                  cancellable, &cause))
        g_input_stream_read_all(g_io_stream_get_input_stream(stream), answer, PROF_PREAMBLE_BYTES,
                                &size, cancellable, &cause);
    if (g_error_matches(cause, G_IO_ERROR, G_IO_ERROR_TIMED_OUT))
        return prof_fail(error, PROF_ERROR_CONNECTION,
                         "%s did not answer in %d seconds: it is stopped, or does not use prof",
                         address, ANSWER_TIMEOUT_S);
    if (size == 0)
        return prof_fail(error, PROF_ERROR_CONNECTION,
                         "%s did not accept the token: PROF_TOKEN must be the same at both ends",
                         address);

    struct prof_preamble preamble;
    if (prof_preamble_read(answer, size, &preamble) != PROF_PREAMBLE_WHOLE)
        return prof_fail(error, PROF_ERROR_CONNECTION,
                         "%s answered, but not as a program that uses prof does", address);
    connection->version = preamble.version;
    g_autofree char *source = g_strdup_printf("the program at %s", address);
    return prof_check_version(preamble.version, source, error);
}

/* Our programs say nothing before the token, so one that speaks first is not given that. */
static gboolean speaks_first(ProfConnection *connection, GCancellable *cancellable)
{
    return prof_get_importer() &&
           g_socket_condition_timed_wait(connection->socket, G_IO_IN, GREETING_PATIENCE_US,
                                         cancellable, NULL) &&
           g_socket_get_available_bytes(connection->socket) > 0;
}

static gboolean cross_bridge(ProfConnection *connection, const char *address,
                             guint8 answer[PROF_PREAMBLE_BYTES], GError **error)
{
    connection->socket = connection->bridge = prof_get_importer()->bridge(connection->stream);
    return (connection->bridge &&
            g_socket_receive(connection->bridge, (char *)answer, PROF_PREAMBLE_BYTES, NULL, NULL) ==
                PROF_PREAMBLE_BYTES) ||
           prof_fail(error, PROF_ERROR_CONNECTION,
                     "%s answered, but not as a program that uses prof or easy_profiler does",
                     address);
}

static gboolean spool(ProfConnection *connection, const void *bytes, gsize size, GError **error)
{
    ProfCapture *capture = connection->capture;
    int code = prof_file_write(&capture->file, connection->spooled_bytes, bytes, size);
    connection->spooled_bytes += code ? 0 : size;
    return !code || prof_fail_on_file(error, "write", capture->path, code);
}

static const char *find_address(const char *target, GPtrArray *programs, GError **error)
{
    if (!prof_is_target(target)) {
        prof_fail(error, PROF_ERROR_CONNECTION, "“%s” is neither a process id nor HOST:PORT",
                  target);
        return NULL;
    }
    if (!is_number(target))
        return target;
    for (guint i = 0; i < programs->len; i++) {
        const ProfProgram *program = programs->pdata[i];
        if (program->address && program->process_id == g_ascii_strtoull(target, NULL, 10))
            return program->address;
    }
    prof_fail(
        error, PROF_ERROR_CONNECTION,
        "no program of yours with process id %s is listening. Start it with PROF_LISTEN=1, or if "
        "that is a port, write 127.0.0.1:%s",
        target, target);
    return NULL;
}

ProfConnection *prof_connection_open(const char *target, const char *token,
                                     GCancellable *cancellable, GError **error)
{
    g_autoptr(GPtrArray) programs = prof_programs_list();
    g_autoptr(ProfConnection) connection = g_new0(ProfConnection, 1);
    const char *address = find_address(target, programs, error);
    if (!address || !reach(connection, address, cancellable, error))
        return NULL;

    if (!token && !is_number(target))
        token = prof_environment("PROF_TOKEN");
    const char *own_token = find_own_token(programs, connection->socket);
    guint8 preamble[PROF_PREAMBLE_BYTES];
    if (!own_token && speaks_first(connection, cancellable)
            ? cross_bridge(connection, address, preamble, error)
            : greet(connection, address, token ? token : own_token, preamble, cancellable, error))
        connection->capture = prof_capture_new_spool(error);
    if (!connection->capture || !spool(connection, preamble, sizeof preamble, error))
        return NULL;
    g_autofree char *peer = dup_peer_address(connection->socket);
    if (!connection->bridge && peer)
        connection->tracer = prof_tracer_new(peer, token ? token : own_token);
    connection->indexer = prof_indexer_new(connection->capture);
    connection->groups_off = g_hash_table_new(NULL, NULL);
    connection->switches = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    connection->buffer = g_malloc(BUFFER_BYTES);
    g_socket_set_timeout(connection->socket, 0);
    g_socket_set_blocking(connection->socket, FALSE);
    return g_steal_pointer(&connection);
}

/* The last viewer to need them removes them, unless they hold more than the viewers have had. */
static void let_go_of_remains(ProfConnection *connection, gboolean has_all)
{
    g_autoptr(ProfRemains) remains = g_steal_pointer(&connection->remains);
    if (!remains || !has_all)
        return;
    prof_file_end_turn(&remains->file);
    gboolean are_spent = prof_remains_are_for_viewers(remains) ||
                         (remains->head.fate == PROF_FATE_ENDED && !remains->head.has_ring &&
                          !prof_remains_have_output(remains));
    if (are_spent && !prof_file_has_other_turn(&remains->file))
        prof_remains_remove(remains);
}

void prof_connection_free(ProfConnection *connection)
{
    if (!connection)
        return;
    g_clear_object(&connection->stream);
    g_clear_object(&connection->bridge);
    prof_indexer_free(connection->indexer);
    g_clear_pointer(&connection->capture, prof_capture_unref);
    g_clear_pointer(&connection->groups_off, g_hash_table_unref);
    g_clear_pointer(&connection->switches, g_hash_table_unref);
    g_strfreev(connection->groups);
    prof_tracer_free(connection->tracer);
    let_go_of_remains(connection, FALSE);
    g_free(connection->buffer);
    g_free(connection);
}

gboolean prof_connection_is_bridged(const ProfConnection *connection)
{
    return connection->bridge != NULL;
}

ProfTracer *prof_connection_dup_tracer(const ProfConnection *connection)
{
    return connection->tracer
               ? prof_tracer_new(connection->tracer->address, connection->tracer->token)
               : NULL;
}

ProfCapture *prof_connection_get_capture(ProfConnection *connection)
{
    return connection->capture;
}

int prof_connection_get_fd(const ProfConnection *connection)
{
    return g_socket_get_fd(connection->socket);
}

static void send_command(ProfConnection *connection, struct prof_command command)
{
    /* If this fails, the program has gone, and prof_connection_receive() says so. */
    guint8 bytes[PROF_COMMAND_BYTES];
    prof_command_write(bytes, command);
    g_socket_send(connection->socket, (const char *)bytes, sizeof bytes, NULL, NULL);
}

void prof_connection_set_recording(ProfConnection *connection, gboolean recording)
{
    send_command(connection, (struct prof_command){.verb = recording ? PROF_COMMAND_RECORD
                                                                     : PROF_COMMAND_PAUSE});
}

/* Release 0.1.0 has no causes, and hangs up on a command that it does not know. */
void prof_connection_choose_causes(ProfConnection *connection, guint causes)
{
    if (connection->version > 1)
        send_command(connection, (struct prof_command){PROF_COMMAND_CAUSES, PROF_ON, causes});
}

void prof_connection_set_status(ProfConnection *connection, guint32 descriptor,
                                gboolean is_for_group, enum prof_status status)
{
    send_command(connection, (struct prof_command){is_for_group ? PROF_COMMAND_GROUP_STATUS
                                                                : PROF_COMMAND_SITE_STATUS,
                                                   (guint8)status, descriptor});
}

static void switch_groups(ProfConnection *connection)
{
    PROF_CAPTURE_CHANGING(connection->capture);
    const GPtrArray *sites = connection->capture->descriptors;
    for (; connection->n_sites_seen < sites->len; connection->n_sites_seen++) {
        const ProfDescriptor *site = sites->pdata[connection->n_sites_seen];
        if (!site)
            continue;
        gboolean is_on = prof_groups_contain(connection->groups, site->group);
        if (is_on ? g_hash_table_remove(connection->groups_off, site->group)
                  : g_hash_table_add(connection->groups_off, (gpointer)site->group))
            prof_connection_set_status(connection, site->id, TRUE,
                                       is_on ? PROF_AS_DECLARED : PROF_OFF);
        gpointer status;
        if (g_hash_table_lookup_extended(connection->switches, site->group, NULL, &status)) {
            prof_connection_set_status(connection, site->id, TRUE, GPOINTER_TO_UINT(status));
            g_hash_table_remove(connection->switches, site->group);
        }
    }
}

void prof_connection_set_groups(ProfConnection *connection, GStrv groups)
{
    PROF_CAPTURE_CHANGING(connection->capture);
    g_strfreev(connection->groups);
    connection->groups = g_strdupv(groups);
    connection->n_sites_seen = 0;
    switch_groups(connection);
}

void prof_connection_switch_group(ProfConnection *connection, const char *group,
                                  enum prof_status status)
{
    PROF_CAPTURE_CHANGING(connection->capture);
    g_hash_table_insert(connection->switches, g_strdup(group), GUINT_TO_POINTER(status));
    connection->n_sites_seen = 0;
    switch_groups(connection);
}

static int index_spool(ProfConnection *connection, GError **error)
{
    int step;
    do
        step = prof_indexer_step(connection->indexer, connection->spooled_bytes, error);
    while (step > 0);
    return step;
}

static void seek_remains(ProfConnection *connection)
{
    connection->has_sought_remains = TRUE;
    connection->remains = prof_capture_find_remains(connection->capture);
    if (connection->remains)
        prof_remains_watch(connection->remains);
}

/* FALSE unless the program has ended, and has left them. */
static gboolean await_remains(ProfConnection *connection)
{
    if (connection->remains && !prof_remains_refresh(connection->remains)) {
        let_go_of_remains(connection, FALSE);
        seek_remains(connection);
    }
    gint64 until_us = g_get_monotonic_time() + DEATH_PATIENCE_US;
    while (connection->remains && prof_remains_are_in_use(connection->remains)) {
        if (g_get_monotonic_time() > until_us)
            return FALSE;
        g_usleep(2000);
    }
    return connection->remains && prof_remains_refresh(connection->remains);
}

/* The program has gone without closing the capture. Returns as prof_indexer_step() does. */
static int complete(ProfConnection *connection, GError **error)
{
    ProfCapture *capture = connection->capture;
    if (capture->figures.is_paused || !await_remains(connection))
        return 0;
    int code = prof_recover_spool(connection->remains, &capture->file,
                                  capture->figures.indexed_bytes, NULL);
    if (code == -ENODATA)
        return 0;
    if (code) {
        prof_fail_on_file(error, "write", capture->path, code);
        return -1;
    }
    let_go_of_remains(connection, TRUE);
    connection->spooled_bytes = prof_file_size(&capture->file);
    return index_spool(connection, error);
}

int prof_connection_receive(ProfConnection *connection, gint64 wait_us, GError **error)
{
    const ProfCapture *capture = connection->capture;
    g_socket_condition_timed_wait(connection->socket, G_IO_IN, wait_us, NULL, NULL);
    g_autoptr(GError) cause = NULL;
    gssize n = g_socket_receive(connection->socket, connection->buffer, BUFFER_BYTES, NULL, &cause);
    if (g_error_matches(cause, G_IO_ERROR, G_IO_ERROR_WOULD_BLOCK))
        return 1;

    int step = 0;
    if (n > 0)
        step = spool(connection, connection->buffer, (gsize)n, error)
                   ? index_spool(connection, error)
                   : -1;
    else if (capture->figures.ending == PROF_ENDING_UNKNOWN && !capture->failure)
        step = complete(connection, error);
    if (n > 0 && step == 0) {
        if (capture->facts[0] && !connection->has_sought_remains)
            seek_remains(connection);
        switch_groups(connection);
        return 1;
    }
    prof_connection_close(connection);
    return step;
}

/* A capture that has been stopped has all that it was to have, whatever becomes of its program. */
static void end_stopped_capture(ProfConnection *connection)
{
    ProfCapture *capture = connection->capture;
    g_autofree struct prof_packer *packer = g_malloc(prof_packer_size());
    prof_packer_init(packer);
    connection->spooled_bytes = capture->figures.indexed_bytes;
    if (prof_file_truncate(&capture->file, capture->figures.indexed_bytes) == 0 &&
        spool(connection, packer->packet, prof_end_pack(packer, false), NULL))
        index_spool(connection, NULL);
}

void prof_connection_close(ProfConnection *connection)
{
    const ProfCapture *capture = connection->capture;
    if (capture->figures.ending == PROF_ENDING_UNKNOWN && capture->figures.is_paused &&
        !capture->failure)
        end_stopped_capture(connection);
    let_go_of_remains(connection, FALSE);
    prof_indexer_finish(connection->indexer);
    g_socket_shutdown(connection->socket, TRUE, TRUE, NULL);
}
