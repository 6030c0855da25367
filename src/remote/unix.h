/*
 * The system calls of a pool that is served on a Unix socket. None of its sockets block, and neither a fork nor an exec
 * inherits them. On Windows, listening and connecting fail with ENOTSUP.
 */
#ifndef TP_REMOTE_UNIX_H
#define TP_REMOTE_UNIX_H

#ifdef _WIN32
#include <winsock2.h>
#else
#include <poll.h>
#endif

#include "base/bell.h"
#include "base/clock.h"

/* The smallest limit among the systems, with the NUL. */
#define TP_SOCKET_PATH_SIZE 104

typedef struct {
    char path[TP_SOCKET_PATH_SIZE];
    /* Empty for the process's own group. */
    char group[64];
    unsigned mode;
} tp_unix_address;

typedef struct {
    /* `spare` is closed for a moment when descriptors run out, so that the next client can still be refused. */
    int socket, spare;
    /* The socket's file, which another server may have replaced by the time this one stops. */
    uint64_t device, inode;
} tp_unix_listener;

/* Parses what follows "unix://". Returns null, or what the address must be like. */
const char *tp_unix_parse(const char *text, tp_unix_address *address);

/* Takes over a socket on which nobody listens. Returns null, or why it failed. */
const char *tp_unix_listen(const tp_unix_address *address, tp_unix_listener *listener);
/* Returns -1 if nobody waits. With `*is_spare`, close the socket soon, and then call tp_unix_restore_spare(). */
int tp_unix_accept(tp_unix_listener *listener, bool *is_spare);
void tp_unix_restore_spare(tp_unix_listener *listener);
/* Removes the socket's file. Those who have connected already can still be accepted. */
void tp_unix_unlink(const tp_unix_address *address, const tp_unix_listener *listener);
void tp_unix_close_listener(tp_unix_listener *listener);

/* Returns the socket, or -1 with errno set. */
int tp_unix_connect(const tp_unix_address *address, tp_time deadline);
/* Both set `*size` to what they moved, which may be 0. False if the peer has gone. */
bool tp_unix_send(int socket, const void *bytes, size_t *size);
bool tp_unix_receive(int socket, void *bytes, size_t *size);
/* The peer sees the end, and the descriptor stays valid for a thread that polls it. */
void tp_unix_hang_up(int socket);
/* Whether any of the watches has an event. A signal ends the wait early. */
bool tp_unix_poll(struct pollfd *watches, size_t count, tp_time deadline);

enum {
    TP_SIGNAL_STOP = 1,
    TP_SIGNAL_RELOAD = 2,
};

/* Has SIGTERM, SIGINT and SIGHUP ring the bell. False if another thread has caught them already. */
bool tp_unix_catch_signals(tp_bell *bell);
/* Returns the TP_SIGNAL_ flags of the signals since the last call. */
unsigned tp_unix_take_signals(void);
void tp_unix_restore_signals(void);

#endif
