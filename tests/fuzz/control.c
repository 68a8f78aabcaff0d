/* Fuzzes the control protocol, by playing the viewer to the library's own client over a socket
 * pair. The input's first byte has the choices below, and the rest is sent. All of it is also read
 * as a listing. */
#include "fuzz.h"

#include "os/clock.h"
#include "serve/client.h"

#include <prof/prof.h>

#include <glib.h>

#define TOKEN "open sesame"

enum {
    BEGINS_WITH_HELLO = 1,
    HAS_ROOM = 2,
    ENDS_BY_DISMISSAL = 4,
    /* The other bits say how many bytes are sent at a time. */
    STEP_SHIFT = 3,
};

typedef struct {
    struct prof_client client;
    struct prof_socket viewer;
    bool has_room;
    GByteArray *received;
} Connection;

/* Gives the commands some sites to name, and the viewer something to receive. */
static void record_something(void)
{
    PROF_BLOCK("outer");
    PROF_VALUE("value", 1);
    PROF_COUNTER_ADD("counter", 1);
}

int LLVMFuzzerInitialize(int *argc G_GNUC_UNUSED, char ***argv G_GNUC_UNUSED)
{
    fuzz_make_folder();
    return 0;
}

static void serve(Connection *connection)
{
    record_something();
    struct prof_inside inside = prof_inside_enter();
    if (connection->client.socket.is_open)
        prof_client_serve(&connection->client, TOKEN, connection->has_room);
    prof_inside_leave(inside);

    guint8 bytes[4096];
    for (long n; (n = prof_socket_receive(&connection->viewer, bytes, sizeof bytes)) > 0;)
        g_byte_array_append(connection->received, bytes, (guint)n);
}

static void send_in_steps(Connection *connection, const GByteArray *bytes, gsize step)
{
    for (gsize at = 0; at < bytes->len && connection->client.socket.is_open; at += step) {
        gsize size = MIN(step, bytes->len - at);
        prof_socket_send(&connection->viewer, bytes->data + at, size);
        /* The client takes one command in a turn. */
        for (gsize turn = 0; turn <= size / PROF_COMMAND_BYTES; turn++)
            serve(connection);
    }
}

static void hang_up(Connection *connection, bool is_dismissed)
{
    if (is_dismissed) {
        struct prof_inside inside = prof_inside_enter();
        prof_client_dismiss(&connection->client, 0);
        prof_inside_leave(inside);
    } else {
        prof_socket_close(&connection->viewer);
    }
    /* A client that never closes shows as a timeout. */
    while (connection->client.socket.is_open)
        serve(connection);
    prof_socket_close(&connection->viewer);
}

/* A stranger gets nothing, and a viewer gets a capture. */
static void check_reply(const GByteArray *sent, const GByteArray *received)
{
    if (received->len == 0)
        return;
    static const char token[PROF_TOKEN_MAX_BYTES] = TOKEN;
    g_assert_cmpuint(sent->len, >=, PROF_HELLO_BYTES);
    g_assert_true(memcmp(sent->data + PROF_PREAMBLE_BYTES, token, sizeof token) == 0);

    struct prof_preamble preamble;
    g_assert_true(prof_preamble_read(received->data, received->len, &preamble) ==
                  PROF_PREAMBLE_WHOLE);
    gsize size = received->len - PROF_PREAMBLE_BYTES;
    g_assert_cmpuint(
        prof_packets_measure(received->data + PROF_PREAMBLE_BYTES, size, &(uint64_t){0}), ==, size);
}

static void converse(guint8 choices, const guint8 *data, gsize size)
{
    g_autoptr(GByteArray) sent = g_byte_array_new();
    if (choices & BEGINS_WITH_HELLO)
        prof_hello_write(g_byte_array_set_size(sent, PROF_HELLO_BYTES)->data, TOKEN);
    g_byte_array_append(sent, data, (guint)size);

    struct prof_socket pair[2];
    if (prof_socket_pair(pair) != 0)
        g_error("cannot make a socket pair");
    g_autoptr(GByteArray) received = g_byte_array_new();
    Connection connection = {
        .client = {.socket = pair[0], .accepted_ns = prof_monotonic_ns()},
        .viewer = pair[1],
        .has_room = choices & HAS_ROOM,
        .received = received,
    };
    send_in_steps(&connection, sent, 1 + (choices >> STEP_SHIFT));
    hang_up(&connection, choices & ENDS_BY_DISMISSAL);
    check_reply(sent, received);
}

static void read_listing(const guint8 *data, gsize size)
{
    struct prof_listing listing, again;
    guint8 bytes[PROF_LISTING_MAX_BYTES];
    if (!prof_listing_read(data, size, &listing))
        return;
    g_assert_true(prof_listing_read(bytes, prof_listing_write(bytes, &listing), &again));
    g_assert_cmpstr(again.token, ==, listing.token);

    guint8 hello[PROF_HELLO_BYTES];
    prof_hello_write(hello, listing.token);
    g_assert_true(prof_hello_has_token(hello, listing.token));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    read_listing(data, size);
    if (size > 0)
        converse(data[0], data + 1, size - 1);
    return 0;
}
