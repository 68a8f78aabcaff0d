/* The token admits every process of the command, whatever its user. Even so, each may only make new
 * files in the two directories, and open again those that are its own. */
#include "cli/broker.h"

#include "format/control.h"
#include "os/linux/broker.h"
#include "reader/open/recovery.h"

#include <errno.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    /* Connections that say nothing wait here, and the oldest gives way. */
    MOST_WAITING = 256,
    LEAST_ROOM_BYTES = 8 << 20,
};

struct ProfBroker {
    ProfParts *parts;
    char name[PROF_RANDOM_NAME_SIZE], token[PROF_RANDOM_NAME_SIZE];
    int listener;
    GThread *thread;
    struct prof_broker_request request;
};

static bool is_named(const char *directory, void *wanted)
{
    return strcmp(directory, wanted) == 0;
}

static bool take_if_roomy(const char *directory, void *chosen)
{
    struct prof_file trial;
    bool has_room = prof_file_open_nameless(&trial, directory) == 0 &&
                    prof_file_room(&trial) >= LEAST_ROOM_BYTES;
    prof_file_close(&trial);
    if (has_room)
        *(char **)chosen = g_strdup(directory);
    return has_room;
}

/* In a process id namespace, a process has another id for itself, and so can only make its file. */
static int open_part(ProfBroker *broker, const char *name, enum prof_file_mode mode, pid_t peer,
                     struct prof_file *file)
{
    if (!g_regex_match_simple("^[0-9][-.0-9]*\\.prof$", name, G_REGEX_DOLLAR_ENDONLY, 0))
        return -EACCES;
    gboolean is_own = g_ascii_strtoll(name, NULL, 10) == peer;
    if (mode == PROF_FILE_UPDATE && !is_own)
        return -EACCES;
    return prof_parts_open(broker->parts, name, is_own ? mode : PROF_FILE_CREATE, file);
}

static int open_runtime_file(const char *path, const char *name, enum prof_file_mode mode,
                             pid_t peer, struct prof_file *file)
{
    if (!g_regex_match_simple("^[0-9a-f]+(\\" PROF_MAPPING_SUFFIX "|\\" PROF_LISTING_SUFFIX ")$",
                              name, G_REGEX_DOLLAR_ENDONLY, 0))
        return -EACCES;
    g_autoptr(ProfRemains) remains = mode == PROF_FILE_UPDATE ? prof_remains_open(path) : NULL;
    gboolean is_own = remains && remains->info.process_id == (guint64)peer;
    return mode == PROF_FILE_CREATE_PRIVATE || is_own ? prof_file_open(file, path, mode) : -EACCES;
}

static void answer_open(ProfBroker *broker, int client, pid_t peer)
{
    const char *path = broker->request.path;
    enum prof_file_mode mode = broker->request.mode;
    g_autofree char *directory = g_path_get_dirname(path), *name = g_path_get_basename(path);
    struct prof_file file = {0};
    if (mode == PROF_FILE_READ || (unsigned)mode > PROF_FILE_CREATE_PRIVATE)
        return;
    if (strcmp(directory, prof_parts_get_folder(broker->parts)) == 0)
        open_part(broker, name, mode, peer, &file);
    else if (prof_directory_visit_places(PROF_DIRECTORY_RUNTIME, PROF_THIS_USER, is_named,
                                         directory))
        open_runtime_file(path, name, mode, peer, &file);
    if (!file.is_open)
        return;

    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof file.fd)] = {0};
    struct msghdr answer = {.msg_iov = &(struct iovec){"", 1},
                            .msg_iovlen = 1,
                            .msg_control = control,
                            .msg_controllen = sizeof control};
    struct cmsghdr *rights = CMSG_FIRSTHDR(&answer);
    *rights = (struct cmsghdr){CMSG_LEN(sizeof file.fd), SOL_SOCKET, SCM_RIGHTS};
    memcpy(CMSG_DATA(rights), &file.fd, sizeof file.fd);
    sendmsg(client, &answer, MSG_NOSIGNAL | MSG_DONTWAIT);
    /* The other side moves the descriptor's position, by which this would know it. */
    close(file.fd);
}

static void answer(ProfBroker *broker, int client)
{
    struct prof_broker_request *request = &broker->request;
    struct ucred peer;
    if (recv(client, request, sizeof *request, MSG_DONTWAIT) != sizeof *request ||
        getsockopt(client, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer}) != 0)
        return;
    request->token[sizeof request->token - 1] = request->path[sizeof request->path - 1] = '\0';
    guint8 hello[PROF_HELLO_BYTES];
    prof_hello_write(hello, request->token);
    if (!prof_hello_has_token(hello, broker->token))
        return;

    g_autofree char *directory = NULL;
    if (request->verb == PROF_BROKER_OPEN)
        answer_open(broker, client, peer.pid);
    else if (prof_directory_try_places(PROF_DIRECTORY_RUNTIME, take_if_roomy, &directory))
        send(client, directory, strlen(directory) + 1, MSG_NOSIGNAL | MSG_DONTWAIT);
}

/* Until the listener is shut down. */
static gpointer serve(gpointer data)
{
    ProfBroker *broker = data;
    struct pollfd fds[1 + MOST_WAITING] = {{broker->listener, .events = POLLIN}};
    nfds_t n = 1;
    while (!(fds[0].revents & POLLHUP)) {
        if (poll(fds, n, -1) < 0)
            continue;
        nfds_t kept = 1;
        for (nfds_t i = 1; i < n; i++) {
            if (fds[i].revents)
                answer(broker, fds[i].fd);
            if (fds[i].revents || (i == 1 && n == G_N_ELEMENTS(fds)))
                close(fds[i].fd);
            else
                fds[kept++] = fds[i];
        }
        n = kept;
        int client = accept4(broker->listener, NULL, NULL, SOCK_CLOEXEC);
        if (client >= 0)
            fds[n++] = (struct pollfd){client, .events = POLLIN};
    }
    while (n > 1)
        close(fds[--n].fd);
    return NULL;
}

ProfBroker *prof_broker_new(ProfParts *parts)
{
    g_autoptr(ProfBroker) broker = g_new0(ProfBroker, 1);
    struct sockaddr_un address;
    broker->parts = parts;
    broker->listener = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (prof_random_name(broker->name) != 0 || prof_random_name(broker->token) != 0 ||
        bind(broker->listener, (const struct sockaddr *)&address,
             prof_broker_address(&address, broker->name)) != 0 ||
        listen(broker->listener, SOMAXCONN) != 0)
        return NULL;
    broker->thread = g_thread_new("broker", serve, broker);
    return g_steal_pointer(&broker);
}

void prof_broker_free(ProfBroker *broker)
{
    if (!broker)
        return;
    shutdown(broker->listener, SHUT_RDWR);
    if (broker->thread)
        g_thread_join(broker->thread);
    if (broker->listener >= 0)
        close(broker->listener);
    g_free(broker);
}

char *prof_broker_dup_setting(const ProfBroker *broker)
{
    return g_strdup_printf("%u:%s:%s", (unsigned)geteuid(), broker->name, broker->token);
}
