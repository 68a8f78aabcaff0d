#include "serve/client.h"

#include "collect/drain.h"
#include "collect/kept.h"
#include "os/clock.h"
#include "os/memory.h"
#include "record/descriptors.h"

#include <errno.h>

enum {
    HELLO_PATIENCE_S = 10,
    /* So that one fast viewer does not keep the others waiting. */
    SENDS_PER_TURN = 16,
};

static void set_following(struct prof_client *client, bool is_following)
{
    prof_drain_count_viewers(is_following - client->is_following);
    client->is_following = is_following;
}

void prof_client_close(struct prof_client *client)
{
    if (client->is_following)
        prof_collector_withdraw(&client->consumer);
    set_following(client, false);
    prof_feed_free(client->feed);
    prof_memory_free(client->request);
    prof_socket_close(&client->socket);
    *client = (struct prof_client){0};
}

static void stop_following(struct prof_client *client)
{
    if (client->is_following)
        prof_feed_pause(client->feed, prof_collector_withdraw(&client->consumer));
    set_following(client, false);
}

void prof_client_dismiss(struct prof_client *client, int error)
{
    if (!client->feed) {
        prof_client_close(client);
    } else if (!client->is_leaving) {
        stop_following(client);
        prof_feed_close(client->feed, error);
        client->is_leaving = true;
    }
}

static int start_following(struct prof_client *client)
{
    int error = prof_collector_open();
    if (error)
        return error;
    /* What was recorded for others before now is not part of this viewer's capture, unless a
     * flight recorder has kept it for just that. */
    prof_drain_all(false);
    if (prof_kept_has_ring() && !client->has_followed)
        prof_feed_begin_in_window(client->feed, 0, NULL);
    else
        prof_feed_begin(client->feed, NULL, prof_timebase_now_ns(), PROF_JOURNAL_LAG_BYTES);
    client->has_followed = true;
    set_following(client, true);
    error = prof_journal_prepare();
    if (!error)
        prof_collector_ask(&client->consumer);
    return error;
}

static void obey(struct prof_client *client, struct prof_command command)
{
    struct prof_entry *entry = prof_descriptors_find(command.descriptor);
    if (command.verb == PROF_COMMAND_RECORD || command.verb == PROF_COMMAND_PAUSE)
        client->wants_recording = command.verb == PROF_COMMAND_RECORD;
    else if (command.verb == PROF_COMMAND_CAUSES)
        prof_collector_choose_causes(&client->consumer, command.descriptor);
    else if (entry && command.verb == PROF_COMMAND_SITE_STATUS)
        prof_entry_set_status(entry, command.status);
    else if (entry)
        prof_entry_set_group_status(entry, command.status);
}

/* Each of the next four returns false if the connection is over. */

static bool receive_hello(struct prof_client *client, const char *token, bool has_room)
{
    long n = prof_socket_receive(&client->socket, client->hello + client->hello_bytes,
                                 PROF_HELLO_BYTES - client->hello_bytes);
    if (n < 0)
        return false;
    client->hello_bytes += (uint32_t)n;
    if (client->hello_bytes < PROF_HELLO_BYTES)
        return (prof_monotonic_ns() - client->accepted_ns) / 1000000000 < HELLO_PATIENCE_S;
    if (!prof_hello_has_token(client->hello, token) || !(client->feed = prof_feed_new(true)))
        return false;
    if (!has_room)
        prof_client_dismiss(client, -EUSERS);
    return true;
}

/* One command in a turn, so that each takes effect before the next is read. */
static bool receive_command(struct prof_client *client)
{
    long n = prof_socket_receive(&client->socket, client->command + client->command_bytes,
                                 PROF_COMMAND_BYTES - client->command_bytes);
    client->command_bytes += n > 0 ? (uint32_t)n : 0;
    if (client->command_bytes == PROF_COMMAND_BYTES) {
        struct prof_command command;
        if (!prof_command_read(client->command, &command))
            return false;
        client->command_bytes = 0;
        if (command.verb == PROF_COMMAND_REQUEST)
            return (client->request = prof_viewer_request_new(command.descriptor));
        obey(client, command);
    }

    int error = 0;
    if (client->is_following && !prof_collector_is_granted(&client->consumer))
        error = prof_collector_last_error();
    else if (!client->wants_recording)
        stop_following(client);
    else if (prof_feed_is_idle(client->feed))
        error = start_following(client);
    if (error)
        prof_client_dismiss(client, error);
    return n >= 0;
}

/* Nothing else is read or sent meanwhile, and the answer goes between two packets. */
static bool serve_request(struct prof_client *client, bool *has_sent)
{
    if (client->unsent_bytes == 0) {
        long size = client->is_leaving ? -1
                                       : prof_viewer_request_serve(client->request, &client->socket,
                                                                   &client->unsent);
        if (size <= 0)
            return size == 0;
        client->unsent_bytes = (size_t)size;
        client->is_answered = true;
    }
    long n = prof_socket_send(&client->socket, client->unsent, client->unsent_bytes);
    if (n <= 0)
        return n == 0;
    client->unsent += n;
    client->unsent_bytes -= (size_t)n;
    *has_sent = true;
    if (client->is_answered && client->unsent_bytes == 0) {
        prof_memory_free(client->request);
        client->request = NULL;
        client->is_answered = false;
    }
    return true;
}

static bool send_capture(struct prof_client *client, bool *has_sent)
{
    for (int i = 0; i < SENDS_PER_TURN; i++) {
        if (client->unsent_bytes == 0) {
            long size = prof_feed_next(client->feed, &client->unsent);
            if (size <= 0)
                return size == 0 && !prof_feed_is_closed(client->feed);
            client->unsent_bytes = (size_t)size;
        }
        long n = prof_socket_send(&client->socket, client->unsent, client->unsent_bytes);
        if (n <= 0)
            return n == 0;
        client->unsent += n;
        client->unsent_bytes -= (size_t)n;
        *has_sent = true;
    }
    return true;
}

bool prof_client_serve(struct prof_client *client, const char *token, bool has_room)
{
    bool has_sent = false;
    bool is_alive = client->feed || receive_hello(client, token, has_room);
    if (is_alive && client->feed && !client->request)
        is_alive = receive_command(client) && send_capture(client, &has_sent);
    if (is_alive && client->request)
        is_alive = serve_request(client, &has_sent);
    if (!is_alive)
        prof_client_close(client);
    return has_sent;
}
