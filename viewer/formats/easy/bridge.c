/* Stands between a program that runs easy_profiler and a viewer, to which it looks like one of
 * ours. Such a program sends nothing until it is stopped, and then a whole file. */
#include "base/scratch.h"
#include "format/control.h"
#include "formats/easy/easy.h"
#include "reader/open/file.h"

#include <fcntl.h>
#include <sys/socket.h>

enum {
    MAGIC = 20160909,
    /* The program takes one message from each read, and drops whatever came with it. */
    MESSAGE_GAP_US = 50000,
    /* While a capture is on its way, the viewer is shown that the connection lives. */
    HEARTBEAT_MS = 500,
    BUFFER_BYTES = 1 << 16,
};

typedef enum {
    START = 1,
    STARTED,
    STOP,
    CAPTURE_DATA,
    CAPTURE_END,
    GREETING,
    LIST_SITES,
    SITES_DATA,
    SITES_END,
    SET_STATUS,
} MessageType;

typedef struct {
    GSocket *program, *viewer;
    ProfEasyReader reader;
    struct prof_file packets; /* on their way to the viewer */
    ProfWriter *writer;
    guint64 sent_bytes;
    gboolean is_recording, is_paused;
    GArray *statuses; /* struct prof_command: the program ignores them while it records */
    gint64 end_ns, beat_us;
} Bridge;

static gboolean send_all(GSocket *socket, const guint8 *bytes, gsize size)
{
    for (gssize n = 0; size > 0; bytes += n, size -= (gsize)n)
        if ((n = g_socket_send(socket, (const char *)bytes, size, NULL, NULL)) <= 0)
            return FALSE;
    return TRUE;
}

/* What has been sent gives its space back. */
static gboolean pass_on(Bridge *bridge)
{
    guint64 size_bytes;
    guint8 buffer[BUFFER_BYTES];
    gboolean goes_on = prof_writer_finish(bridge->writer, &size_bytes) == 0;
    for (gsize n; goes_on && (n = (gsize)MIN(size_bytes - bridge->sent_bytes, sizeof buffer));
         bridge->sent_bytes += n)
        goes_on = prof_file_read(&bridge->packets, bridge->sent_bytes, buffer, n) == 0 &&
                  send_all(bridge->viewer, buffer, n);
    prof_file_erase(&bridge->packets, 0, bridge->sent_bytes);
    return goes_on;
}

static void add_mark(Bridge *bridge, gint64 time_ns, gboolean is_recording)
{
    bridge->is_paused = !is_recording;
    prof_writer_add(bridge->writer, prof_mark_pack(prof_writer_get_packer(bridge->writer),
                                                   (struct prof_mark){time_ns, is_recording}));
}

/* An empty packet, if one is due. It cannot go through the writer, which may be inside a run. */
static gboolean beat(Bridge *bridge)
{
    if (g_get_monotonic_time() - bridge->beat_us < HEARTBEAT_MS * G_TIME_SPAN_MILLISECOND)
        return TRUE;
    bridge->beat_us = g_get_monotonic_time();
    g_autofree struct prof_packer *packer = g_malloc(prof_packer_size());
    prof_packer_init(packer);
    return send_all(bridge->viewer, packer->packet,
                    prof_packer_seal(packer, PROF_PACKET_DESCRIPTORS, 0));
}

static void beat_at_work(double fraction G_GNUC_UNUSED, gpointer bridge)
{
    beat(bridge);
}

/* Returns how many bytes have come, or 0 if either side has gone. */
static gsize receive_some(Bridge *bridge, guint8 *bytes, gsize size)
{
    while (beat(bridge)) {
        if (g_socket_condition_timed_wait(bridge->program, G_IO_IN,
                                          HEARTBEAT_MS * G_TIME_SPAN_MILLISECOND, NULL, NULL)) {
            gssize n = g_socket_receive(bridge->program, (char *)bytes, size, NULL, NULL);
            return (gsize)MAX(n, 0);
        }
    }
    return 0;
}

static gboolean receive(Bridge *bridge, guint8 *bytes, gsize size)
{
    for (gsize n; size > 0 && (n = receive_some(bridge, bytes, size)); size -= n)
        bytes += n;
    return size == 0;
}

static gboolean send_message(Bridge *bridge, MessageType type, const struct prof_command *status)
{
    guint8 bytes[10], *at = prof_put_u32(bytes, MAGIC);
    *at++ = (guint8)type;
    if (status) {
        at = prof_put_u32(at, status->descriptor - PROF_DESCRIPTOR_FIRST_SITE);
        *at++ = status->status;
    }
    return send_all(bridge->program, bytes, (gsize)(at - bytes));
}

/* Returns its type, or 0. */
static int receive_message(Bridge *bridge)
{
    guint8 bytes[5];
    return receive(bridge, bytes, sizeof bytes) && prof_load_u32(bytes) == MAGIC ? bytes[4] : 0;
}

/* Asks, and gathers the data of the answer in a file. */
static gboolean fetch(Bridge *bridge, MessageType question, struct prof_file *file)
{
    int type = prof_open_scratch(file, NULL) && send_message(bridge, question, NULL)
                   ? receive_message(bridge)
                   : 0;
    guint8 buffer[BUFFER_BYTES];
    for (guint64 offset = 0; type == (int)question + 1 && receive(bridge, buffer, 4);
         type = receive_message(bridge))
        for (gsize left = prof_load_u32(buffer), n; left > 0; left -= n, offset += n)
            if (!(n = receive_some(bridge, buffer, MIN(left, sizeof buffer))) ||
                prof_file_write(file, offset, buffer, n) != 0)
                return FALSE;
    return type == (int)question + 2;
}

static gboolean list_sites(Bridge *bridge)
{
    struct prof_file file = {0};
    gboolean is_fetched = fetch(bridge, LIST_SITES, &file);
    g_autoptr(ProfInput) input = is_fetched ? prof_input_new(&file, "", NULL) : NULL;
    const guint8 *header = input ? prof_input_take(input, 20) : NULL;
    if (header && prof_easy_read_sites(&bridge->reader, input, prof_load_u32(header + 8)))
        prof_easy_write_sites(&bridge->reader, bridge->writer);
    prof_file_close(&file);
    return is_fetched;
}

static gboolean add_capture(Bridge *bridge, const struct prof_file *file, GError **error)
{
    ProfProgress progress = {.report = beat_at_work, .data = bridge};
    g_autoptr(ProfInput) input = prof_input_new(file, "what the program sent", &progress);
    if (prof_file_size(file) > 0 && !prof_easy_read(&bridge->reader, input, error))
        return FALSE;
    ProfRange range = prof_builder_get_range(bridge->reader.builder);
    prof_easy_write_sites(&bridge->reader, bridge->writer);
    if (range.from_ns > range.to_ns)
        return TRUE;
    if (bridge->is_paused)
        add_mark(bridge, MAX(range.from_ns + 1, bridge->end_ns), TRUE);
    bridge->end_ns = MAX(range.to_ns + 1, bridge->end_ns);
    if (bridge->reader.n_unreadable > 0)
        prof_writer_add(
            bridge->writer,
            prof_loss_pack(prof_writer_get_packer(bridge->writer),
                           (struct prof_loss){PROF_LOSS_DAMAGE, bridge->reader.n_unreadable}));
    bridge->reader.n_unreadable = 0;
    return prof_builder_write(bridge->reader.builder, bridge->writer, 1, &progress, error);
}

static gboolean stop(Bridge *bridge)
{
    struct prof_file file = {0};
    g_autoptr(GError) error = NULL;
    /* The program has forgotten what it sent, so even a part is kept. The capture is then cut. */
    gboolean is_fetched = fetch(bridge, STOP, &file);
    gboolean is_added = add_capture(bridge, &file, &error) && is_fetched && !bridge->reader.is_cut;
    prof_file_close(&file);
    if (error)
        prof_writer_add(bridge->writer,
                        prof_failure_pack(prof_writer_get_packer(bridge->writer), error->message));
    if (is_added)
        add_mark(bridge, bridge->end_ns, FALSE);
    bridge->is_recording = !is_added;
    return is_added;
}

static gboolean set_statuses(Bridge *bridge)
{
    for (guint i = 0; i < bridge->statuses->len; i++) {
        struct prof_command *command = &g_array_index(bridge->statuses, struct prof_command, i);
        guint index = command->descriptor - PROF_DESCRIPTOR_FIRST_SITE;
        if (index >= bridge->reader.sites->len ||
            !g_array_index(bridge->reader.sites, struct prof_descriptor, index).name)
            continue;
        struct prof_descriptor *site =
            &g_array_index(bridge->reader.sites, struct prof_descriptor, index);
        site->status = command->status =
            command->status == PROF_AS_DECLARED ? PROF_ON : command->status;
        if (!send_message(bridge, SET_STATUS, command))
            return FALSE;
        prof_writer_define(bridge->writer, site);
        g_usleep(MESSAGE_GAP_US);
    }
    g_array_set_size(bridge->statuses, 0);
    return TRUE;
}

static gboolean obey(Bridge *bridge, struct prof_command command)
{
    if (command.verb == PROF_COMMAND_SITE_STATUS)
        g_array_append_val(bridge->statuses, command);
    if (command.verb == PROF_COMMAND_RECORD && !bridge->is_recording)
        return bridge->is_recording =
                   send_message(bridge, START, NULL) && receive_message(bridge) == STARTED;
    if (command.verb == PROF_COMMAND_PAUSE && bridge->is_recording && !stop(bridge))
        return FALSE;
    return bridge->is_recording || set_statuses(bridge);
}

/* The program says nothing unasked, so whatever comes from it meanwhile is its end. */
static gboolean take_command(Bridge *bridge, struct prof_command *command)
{
    GPollFD sockets[] = {{g_socket_get_fd(bridge->viewer), G_IO_IN, 0},
                         {g_socket_get_fd(bridge->program), G_IO_IN, 0}};
    while (g_poll(sockets, G_N_ELEMENTS(sockets), -1) < 0) {
    }
    guint8 bytes[PROF_COMMAND_BYTES];
    return !sockets[1].revents &&
           recv(sockets[0].fd, bytes, sizeof bytes, MSG_WAITALL) == sizeof bytes &&
           prof_command_read(bytes, command);
}

static gpointer serve(gpointer data)
{
    Bridge *bridge = data;
    guint8 greeting[3];
    gboolean goes_on = pass_on(bridge) && receive_message(bridge) == GREETING &&
                       receive(bridge, greeting, sizeof greeting);
    bridge->is_recording = goes_on && greeting[0];
    goes_on = goes_on && list_sites(bridge);
    for (struct prof_command command; goes_on && pass_on(bridge) && take_command(bridge, &command);)
        goes_on = obey(bridge, command);
    if (!bridge->is_recording)
        prof_writer_add(bridge->writer,
                        prof_end_pack(prof_writer_get_packer(bridge->writer), false));
    pass_on(bridge);
    /* A program must not be left to record without end. */
    if (bridge->is_recording)
        send_message(bridge, STOP, NULL);

    g_object_unref(bridge->viewer);
    g_object_unref(bridge->program);
    prof_easy_reader_clear(&bridge->reader);
    prof_writer_free(bridge->writer);
    prof_file_close(&bridge->packets);
    g_array_unref(bridge->statuses);
    g_free(bridge);
    return NULL;
}

GSocket *prof_bridge_easy(GSocketConnection *program)
{
    GSocket *socket = g_socket_connection_get_socket(program);
    guint8 magic[4];
    int pair[2];
    struct prof_file packets;
    if (recv(g_socket_get_fd(socket), magic, sizeof magic, MSG_PEEK) != sizeof magic ||
        prof_load_u32(magic) != MAGIC || !prof_open_scratch(&packets, NULL))
        return NULL;
    /* Its thread may outlast the caller's socket, and so has one of its own. */
    g_autoptr(GSocket) own =
        g_socket_new_from_fd(fcntl(g_socket_get_fd(socket), F_DUPFD_CLOEXEC, 0), NULL);
    if (!own || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, pair) != 0) {
        prof_file_close(&packets);
        return NULL;
    }
    Bridge *bridge = g_new(Bridge, 1);
    *bridge =
        (Bridge){g_steal_pointer(&own), g_socket_new_from_fd(pair[0], NULL), prof_easy_reader_new(),
                 packets, .statuses = g_array_new(FALSE, FALSE, sizeof(struct prof_command))};
    bridge->writer = prof_writer_new(
        &bridge->packets, &(struct prof_info){.facts = {[PROF_FACT_LIBRARY] = "easy_profiler"}});
    g_thread_unref(g_thread_new("bridge", serve, bridge));
    return g_socket_new_from_fd(pair[1], NULL);
}
