#include "base/socket.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/fork.h"

#ifdef TP_LINUX
#define SOCKET_TYPE (SOCK_STREAM | SOCK_CLOEXEC)
#else
#define SOCKET_TYPE SOCK_STREAM
#endif
#ifndef MSG_NOSIGNAL
#define MSG_NOSIGNAL 0
#endif

void tp_socket_adopt(int socket)
{
    fcntl(socket, F_SETFD, FD_CLOEXEC);
#ifdef SO_NOSIGPIPE
    setsockopt(socket, SOL_SOCKET, SO_NOSIGPIPE, &(int){1}, sizeof(int));
#endif
    tp_fork_set_closed_in_child(socket, true);
}

int tp_socket_pair(int ends[2])
{
    if (socketpair(AF_UNIX, SOCKET_TYPE, 0, ends) != 0) {
        return errno;
    }
    tp_socket_adopt(ends[0]);
    tp_socket_adopt(ends[1]);
    return 0;
}

void tp_socket_close(int socket)
{
    if (socket >= 0) {
        tp_fork_set_closed_in_child(socket, false);
        close(socket);
    }
}

int tp_socket_duplicate(int socket)
{
    return fcntl(socket, F_DUPFD_CLOEXEC, 0);
}

bool tp_socket_write(int socket, const void *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t sent = send(socket, (const char *)bytes + done, size - done, MSG_NOSIGNAL);
        if (sent < 0 && errno != EINTR) {
            return false;
        }
        done += sent < 0 ? 0 : (size_t)sent;
    }
    return true;
}

size_t tp_socket_read_some(int socket, void *bytes, size_t size)
{
    ssize_t received = 0;
    while ((received = recv(socket, bytes, size, 0)) < 0 && errno == EINTR) {
    }
    return received < 0 ? 0 : (size_t)received;
}

bool tp_socket_read(int socket, void *bytes, size_t size)
{
    for (size_t done = 0, received = 0; done < size; done += received) {
        if (!(received = tp_socket_read_some(socket, (char *)bytes + done, size - done))) {
            return false;
        }
    }
    return true;
}

void tp_socket_ring(int socket)
{
    /* A full socket is readable already. */
    send(socket, "", 1, MSG_NOSIGNAL | MSG_DONTWAIT);
}

bool tp_socket_take_rings(int socket, bool wait)
{
    char rings[256];
    ssize_t received = recv(socket, rings, sizeof(rings), wait ? 0 : MSG_DONTWAIT);
    return received > 0 || (received < 0 && (errno == EINTR || errno == EAGAIN));
}

unsigned tp_socket_wait_for_either(int first, int second, tp_time deadline)
{
    struct pollfd sockets[] = {{.fd = first, .events = POLLIN}, {.fd = second, .events = POLLIN}};
    tp_time left = deadline == TP_NEVER ? 0 : deadline - tp_now();
    int timeout = deadline == TP_NEVER ? -1 : (int)((TP_MAX(left, 0) + TP_MILLISECOND - 1) / TP_MILLISECOND);
    if (poll(sockets, 2, timeout) <= 0) {
        return 0;
    }
    return (sockets[0].revents ? 1U : 0U) | (sockets[1].revents ? 2U : 0U);
}
