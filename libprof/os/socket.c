#include "os/socket.h"

#include "os/process.h"

#include <arpa/inet.h>
#include <errno.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    FLAGS = SOCK_CLOEXEC | SOCK_NONBLOCK
};

static uint64_t identity(int fd)
{
    struct stat status;
    return fstat(fd, &status) == 0 && S_ISSOCK(status.st_mode) ? status.st_ino : 0;
}

static bool is_ours(const struct prof_socket *socket)
{
    return socket->is_open && identity(socket->fd) == socket->inode;
}

static int adopt(struct prof_socket *socket, int fd)
{
    fd = prof_descriptor_lift(fd);
    if (fd < 0)
        return -errno;
    *socket = (struct prof_socket){true, fd, identity(fd)};
    return 0;
}

static void set_option(const struct prof_socket *socket, int level, int name, int value)
{
    setsockopt(socket->fd, level, name, &value, sizeof value);
}

static int listen_at(struct prof_socket *listener, const struct addrinfo *address)
{
    int error = adopt(listener, socket(address->ai_family, SOCK_STREAM | FLAGS, 0));
    if (error)
        return error;
    set_option(listener, SOL_SOCKET, SO_REUSEADDR, 1);
    if (bind(listener->fd, address->ai_addr, address->ai_addrlen) == 0 &&
        listen(listener->fd, SOMAXCONN) == 0)
        return 0;
    error = -errno;
    prof_socket_close(listener);
    return error;
}

int prof_socket_listen(struct prof_socket *listener, const char *host, const char *port)
{
    struct addrinfo hints = {.ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
    struct addrinfo *found;
    int error = -EADDRNOTAVAIL;
    if (getaddrinfo(host, port, &hints, &found) != 0)
        return error;
    for (struct addrinfo *address = found; address && error && error != -EADDRINUSE;
         address = address->ai_next)
        error = listen_at(listener, address);
    freeaddrinfo(found);
    return error;
}

int prof_socket_accept(const struct prof_socket *listener, struct prof_socket *client)
{
    if (!is_ours(listener))
        return -EBADF;
    int error = adopt(client, accept4(listener->fd, NULL, NULL, FLAGS));
    if (error)
        return error;
    set_option(client, IPPROTO_TCP, TCP_NODELAY, 1);
    /* A paused viewer whose machine has gone would otherwise hold its place for ever. */
    set_option(client, SOL_SOCKET, SO_KEEPALIVE, 1);
    return 0;
}

int prof_socket_pair(struct prof_socket pair[2])
{
    int fds[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | FLAGS, 0, fds) != 0)
        return -errno;
    int first = adopt(&pair[0], fds[0]);
    int second = adopt(&pair[1], fds[1]);
    return first ? first : second;
}

int prof_socket_address(const struct prof_socket *listener, char *host, size_t host_size,
                        uint16_t *port)
{
    union {
        struct sockaddr any;
        struct sockaddr_in v4;
        struct sockaddr_in6 v6;
    } address = {.v6 = {0}};
    socklen_t size = sizeof address;
    if (getsockname(listener->fd, &address.any, &size) != 0)
        return -errno;

    bool v4 = address.any.sa_family == AF_INET;
    if (v4 && address.v4.sin_addr.s_addr == htonl(INADDR_ANY))
        address.v4.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    if (!v4 && IN6_IS_ADDR_UNSPECIFIED(&address.v6.sin6_addr))
        address.v6.sin6_addr = in6addr_loopback;
    *port = ntohs(v4 ? address.v4.sin_port : address.v6.sin6_port);
    return getnameinfo(&address.any, size, host, (socklen_t)host_size, NULL, 0, NI_NUMERICHOST)
               ? -EINVAL
               : 0;
}

void prof_socket_close(struct prof_socket *socket)
{
    if (is_ours(socket))
        close(socket->fd);
    *socket = (struct prof_socket){0};
}

static long moved(ssize_t result)
{
    if (result > 0)
        return result;
    return result < 0 && (errno == EAGAIN || errno == EINTR) ? 0 : -1;
}

long prof_socket_receive(const struct prof_socket *socket, void *bytes, size_t size)
{
    return is_ours(socket) ? moved(recv(socket->fd, bytes, size, 0)) : -1;
}

long prof_socket_send(const struct prof_socket *socket, const void *bytes, size_t size)
{
    return is_ours(socket) ? moved(send(socket->fd, bytes, size, MSG_NOSIGNAL)) : -1;
}

void prof_socket_wait(const struct prof_socket_interest *interests, size_t n, int timeout_ms)
{
    struct pollfd fds[PROF_SOCKETS_AT_ONCE];
    for (size_t i = 0; i < n; i++)
        fds[i] = (struct pollfd){
            .fd = is_ours(interests[i].socket) ? interests[i].socket->fd : -1,
            .events = (short)(POLLIN | (interests[i].sending ? POLLOUT : 0)),
        };
    poll(fds, n, timeout_ms);
}
