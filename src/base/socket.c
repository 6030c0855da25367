#include "base/socket.h"

#include <errno.h>

#ifdef _WIN32

#include <limits.h>
#include <string.h>
#include <winsock2.h>

/* A SOCKET is a kernel handle, and those fit in 32 bits. */
static int open_socket(WSAPROTOCOL_INFOW *original)
{
    return (int)WSASocketW(AF_INET, SOCK_STREAM, IPPROTO_TCP, original, 0,
                           WSA_FLAG_OVERLAPPED | WSA_FLAG_NO_HANDLE_INHERIT);
}

static bool is_ready(int socket, short events, tp_time duration)
{
    return WSAPoll(&(WSAPOLLFD){.fd = (SOCKET)socket, .events = events}, 1, (int)(duration / TP_MILLISECOND)) > 0;
}

/* Any program can connect while the listener is open, so the accepted connection is checked to be our own. */
static bool connect_ends(int listener, int ends[2])
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    struct sockaddr_in caller;
    struct sockaddr *name = (struct sockaddr *)&address;
    int size = sizeof(address);
    return setsockopt(listener, SOL_SOCKET, SO_EXCLUSIVEADDRUSE, (const char *)&(BOOL){TRUE}, sizeof(BOOL)) == 0 &&
           bind(listener, name, size) == 0 && listen(listener, 1) == 0 && getsockname(listener, name, &size) == 0 &&
           (ends[1] = open_socket(NULL)) >= 0 && connect(ends[1], name, size) == 0 &&
           getsockname(ends[1], name, &size) == 0 &&
           (ends[0] = (int)accept(listener, (struct sockaddr *)&caller, &size)) >= 0 &&
           caller.sin_port == address.sin_port && caller.sin_addr.s_addr == address.sin_addr.s_addr;
}

void tp_socket_set_up(int socket)
{
    SetHandleInformation((HANDLE)(intptr_t)socket, HANDLE_FLAG_INHERIT, 0);
    setsockopt(socket, IPPROTO_TCP, TCP_NODELAY, (const char *)&(BOOL){TRUE}, sizeof(BOOL));
}

int tp_socket_pair(int ends[2])
{
    /* WSACleanup() is never called, because a socket that the program got from us may outlive the extension. */
    static _Atomic bool started;
    WSADATA library;
    if (!started && WSAStartup(MAKEWORD(2, 2), &library) == 0) {
        started = true;
    }
    ends[0] = ends[1] = -1;
    int listener = open_socket(NULL);
    bool connected = listener >= 0 && connect_ends(listener, ends);
    tp_socket_close(listener);
    for (int i = 0; i < 2; i++) {
        (connected ? tp_socket_set_up : tp_socket_close)(ends[i]);
    }
    return connected ? 0 : (errno = listener < 0 ? EMFILE : ECONNREFUSED);
}

void tp_socket_close(int socket)
{
    if (socket >= 0) {
        closesocket(socket);
    }
}

/* On Windows select() takes any socket. */
int tp_descriptor_move_up(int descriptor)
{
    return descriptor;
}

int tp_socket_move_up(int socket)
{
    return socket;
}

int tp_socket_duplicate(int socket)
{
    WSAPROTOCOL_INFOW original;
    return WSADuplicateSocketW(socket, GetCurrentProcessId(), &original) == 0 ? open_socket(&original) : -1;
}

static size_t write_some(int socket, const void *bytes, size_t size)
{
    int sent = send(socket, bytes, (int)TP_MIN(size, INT_MAX), 0);
    return sent < 0 ? 0 : (size_t)sent;
}

static size_t read_some(int socket, void *bytes, size_t size)
{
    int received = recv(socket, bytes, (int)TP_MIN(size, INT_MAX), 0);
    return received < 0 ? 0 : (size_t)received;
}

void tp_socket_ring(int socket)
{
    /* A full socket is readable already. */
    if (is_ready(socket, POLLOUT, 0)) {
        write_some(socket, "", 1);
    }
}

bool tp_socket_take_rings(int socket, bool wait)
{
    char rings[256];
    return (!wait && !is_ready(socket, POLLIN, 0)) || read_some(socket, rings, sizeof(rings));
}

bool tp_socket_wait(int socket, tp_time duration)
{
    return is_ready(socket, POLLIN, duration);
}

bool tp_socket_has_ended(int socket)
{
    return is_ready(socket, 0, 0);
}

#else

#include <fcntl.h>
#include <poll.h>
#include <sys/select.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/fork.h"

/* Lower descriptors are not moved, so that a small pool does not make the kernel enlarge its descriptor table. */
#define FIRST_TO_MOVE_UP 128

#ifdef TP_LINUX
#define SOCKET_TYPE (SOCK_STREAM | SOCK_CLOEXEC)
#else
#define SOCKET_TYPE SOCK_STREAM
#endif
#ifndef MSG_NOSIGNAL
#define MSG_NOSIGNAL 0
#endif

void tp_socket_set_up(int socket)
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
    tp_socket_set_up(ends[0]);
    tp_socket_set_up(ends[1]);
    return 0;
}

void tp_socket_close(int socket)
{
    if (socket >= 0) {
        tp_fork_set_closed_in_child(socket, false);
        close(socket);
    }
}

static int copy_up(int descriptor)
{
    bool is_in_the_way = descriptor >= FIRST_TO_MOVE_UP && descriptor < FD_SETSIZE;
    return is_in_the_way ? fcntl(descriptor, F_DUPFD_CLOEXEC, FD_SETSIZE) : -1;
}

int tp_descriptor_move_up(int descriptor)
{
    int copy = copy_up(descriptor);
    if (copy < 0) {
        return descriptor;
    }
    close(descriptor);
    return copy;
}

int tp_socket_move_up(int socket)
{
    int copy = copy_up(socket);
    if (copy < 0) {
        return socket;
    }
    tp_socket_set_up(copy);
    tp_socket_close(socket);
    return copy;
}

int tp_socket_duplicate(int socket)
{
    return fcntl(socket, F_DUPFD_CLOEXEC, 0);
}

static size_t write_some(int socket, const void *bytes, size_t size)
{
    ssize_t sent = 0;
    while ((sent = send(socket, bytes, size, MSG_NOSIGNAL)) < 0 && errno == EINTR) {
    }
    return sent < 0 ? 0 : (size_t)sent;
}

static size_t read_some(int socket, void *bytes, size_t size)
{
    ssize_t received = 0;
    while ((received = recv(socket, bytes, size, 0)) < 0 && errno == EINTR) {
    }
    return received < 0 ? 0 : (size_t)received;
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

bool tp_socket_has_ended(int socket)
{
    return poll(&(struct pollfd){.fd = socket}, 1, 0) > 0;
}

#endif

bool tp_socket_write(int socket, const void *bytes, size_t size)
{
    for (size_t done = 0, sent = 0; done < size; done += sent) {
        sent = write_some(socket, (const char *)bytes + done, size - done);
        if (!sent) {
            return false;
        }
    }
    return true;
}

bool tp_socket_read(int socket, void *bytes, size_t size)
{
    for (size_t done = 0, received = 0; done < size; done += received) {
        received = read_some(socket, (char *)bytes + done, size - done);
        if (!received) {
            return false;
        }
    }
    return true;
}
