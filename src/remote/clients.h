/*
 * The server's end of each connection: it reads a client's envelopes, checks that they may come now, and acts on them.
 * A client that does anything wrong gets a REFUSAL, and its tasks are cancelled. Nothing here blocks.
 */
#ifndef TP_REMOTE_CLIENTS_H
#define TP_REMOTE_CLIENTS_H

#include "remote/backlog.h"
#include "remote/store.h"
#include "remote/unix.h"

#define TP_MOST_CLIENTS 1024

typedef struct {
    tp_backlog backlog;
    tp_store store;
    /* The flags of each WELCOME. */
    uint64_t welcome_flags;
    tp_list list;
    unsigned count;
    bool is_closing;
} tp_clients;

/* The caller has zeroed it, and filled in the backlog's pool, environment and bell. */
void tp_clients_init(tp_clients *clients);
/* Takes the socket. A `refusal` that is not null is sent at once, and the socket is closed. */
void tp_clients_add(tp_clients *clients, int socket, const char *refusal);
/* Writes what is queued, and removes the clients that are done or overdue. Returns by when it must be called again. */
tp_time tp_clients_flush(tp_clients *clients);
/* Fills in one watch for each client. The list must not change until tp_clients_read() has been given them back. */
void tp_clients_watch(const tp_clients *clients, struct pollfd *watches);
void tp_clients_read(tp_clients *clients, const struct pollfd *watches);
/* Asks the clients to send no more tasks. Each is removed once it has agreed, and has its results. */
void tp_clients_begin_closing(tp_clients *clients);
void tp_clients_remove_all(tp_clients *clients);

#endif
