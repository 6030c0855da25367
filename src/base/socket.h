/*
 * Connected pairs of local sockets, which neither a fork nor an exec inherits. They have no address, except on
 * Windows, where they are a loopback connection.
 */
#ifndef TP_BASE_SOCKET_H
#define TP_BASE_SOCKET_H

#include "base/clock.h"

/*
 * select() takes only descriptors below FD_SETSIZE, so many that are kept for long must leave those numbers to the
 * program. Returns the new number, or the old one if that is low enough to be harmless or the limit allows no other.
 */
int tp_descriptor_move_up(int descriptor);

/* Returns 0 or an errno value. */
int tp_socket_pair(int ends[2]);
/* Treats an inherited socket like one of ours. */
void tp_socket_set_up(int socket);
void tp_socket_close(int socket);
/* The same socket under a number that tp_descriptor_move_up() chooses. */
int tp_socket_move_up(int socket);
/* For someone else to close; -1 on failure. */
int tp_socket_duplicate(int socket);

/* Both block until done, and return false if the other end has gone. */
bool tp_socket_write(int socket, const void *bytes, size_t size);
bool tp_socket_read(int socket, void *bytes, size_t size);

/* Makes the other end readable; never blocks. */
void tp_socket_ring(int socket);
/* Discards the rings so far, with `wait` after waiting for one. False if the other end has gone. */
bool tp_socket_take_rings(int socket, bool wait);
/* Whether it became readable in that time. */
bool tp_socket_wait(int socket, tp_time duration);

#endif
