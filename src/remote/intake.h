/*
 * The server's end of a carrier. An intake gets the clients' tasks into a backlog, and takes their ENDs away. server.c
 * runs the loop that calls it; unix_intake.c is one. Only `start` and `stop` may block.
 */
#ifndef TP_REMOTE_INTAKE_H
#define TP_REMOTE_INTAKE_H

#include "remote/address.h"
#include "remote/clients.h"

#define TP_MOST_INTAKE_WATCHES (1 + TP_MOST_CLIENTS)

typedef struct tp_intake tp_intake;

typedef struct tp_intake_calls {
    /* Gives an initialized backlog, whose pool, environment and bell the caller fills in. */
    tp_intake *(*create)(const tp_served_address *address, uint64_t welcome_flags, tp_backlog **backlog);
    /* Returns null, or why it failed. */
    const char *(*start)(tp_intake *intake);
    /* Writes what is queued. Returns by when it must be called again. */
    tp_time (*flush)(tp_intake *intake);
    /* Fills in the watches and returns their number. read() is given them back if any has an event. */
    size_t (*watch)(tp_intake *intake, struct pollfd *watches);
    void (*read)(tp_intake *intake, const struct pollfd *watches);
    /* It is to take no more tasks than it must. This may be called more than once. */
    void (*begin_closing)(tp_intake *intake);
    /* Whether it is closing, and has closed every account. */
    bool (*has_closed)(tp_intake *intake);
    /* Closes every account at once. */
    void (*stop)(tp_intake *intake);
    /* Frees the backlog's memory too. */
    void (*destroy)(tp_intake *intake);
} tp_intake_calls;

#endif
