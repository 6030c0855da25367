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

static size_t read_some(int socket, void *bytes, size_t size)
{
    ssize_t received = 0;
    while ((received = recv(socket, bytes, size, 0)) < 0 && errno == EINTR) {
    }
    return received < 0 ? 0 : (size_t)received;
}

bool tp_socket_read(int socket, void *bytes, size_t size)
{
    for (size_t done = 0, received = 0; done < size; done += received) {
        if (!(received = read_some(socket, (char *)bytes + done, size - done))) {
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

bool tp_socket_wait(int socket, tp_time duration)
{
    return poll(&(struct pollfd){.fd = socket, .events = POLLIN}, 1, (int)(duration / TP_MILLISECOND)) > 0;
}
