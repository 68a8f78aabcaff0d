/* One connection, from its hello to its last packet. For the server's thread only. */
#pragma once

#include "collect/collector.h"
#include "collect/feed.h"
#include "format/control.h"
#include "serve/request.h"

/* All zeros is a free place. */
struct prof_client {
    struct prof_socket socket;
    int64_t accepted_ns;
    uint32_t hello_bytes, command_bytes;
    uint8_t hello[PROF_HELLO_BYTES], command[PROF_COMMAND_BYTES];

    struct prof_feed *feed; /* NULL until the token has been shown */
    struct prof_consumer consumer;
    bool wants_recording, is_following, has_followed, is_leaving;
    struct prof_viewer_request *request; /* until its answer has been sent */
    bool is_answered;
    const uint8_t *unsent;
    size_t unsent_bytes;
};

/* Receives and sends what it can without waiting, and closes a connection that is over. Returns
 * whether it sent anything. A hello is taken only while `has_room`. */
bool prof_client_serve(struct prof_client *client, const char *token, bool has_room);

/* Has the client sent the rest of its capture, and then closed. */
void prof_client_dismiss(struct prof_client *client, int error);

void prof_client_close(struct prof_client *client);
