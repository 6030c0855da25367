/*
 * Connected pairs of local sockets, which neither a fork nor an exec inherits. They have no address, except on
 * Windows, where they are a loopback connection.
 */
#ifndef TP_BASE_SOCKET_H
#define TP_BASE_SOCKET_H

#include "base/clock.h"

/*
 * Moves a long-lived descriptor to a high number, because select() accepts only numbers below FD_SETSIZE and the
 * program needs those. Returns the new number. Returns the old one if few descriptors are open, or if the process's
 * limit allows no higher number.
 */
int tp_descriptor_move_up(int descriptor);

/* Returns 0 or an errno value. */
int tp_socket_pair(int ends[2]);
/* Gives an inherited socket the same settings as one from tp_socket_pair(). */
void tp_socket_set_up(int socket);
void tp_socket_close(int socket);
/* Like tp_descriptor_move_up(), for one of these sockets. */
int tp_socket_move_up(int socket);
/* Returns a duplicate that the caller must close, or -1 on failure. */
int tp_socket_duplicate(int socket);

/* Both block until done, and return false if the other end has gone. */
bool tp_socket_write(int socket, const void *bytes, size_t size);
bool tp_socket_read(int socket, void *bytes, size_t size);

/* Makes the other end readable; never blocks. */
void tp_socket_ring(int socket);
/* Discards the rings received so far. With `wait`, first waits for one. Returns false if the other end has gone. */
bool tp_socket_take_rings(int socket, bool wait);
/* Waits at most this long, and returns whether the socket is readable. */
bool tp_socket_wait(int socket, tp_time duration);
/* Whether the other end has gone, even if bytes from it are still unread. */
bool tp_socket_has_ended(int socket);

#endif
