/*
 * A bell is a descriptor that an event loop can watch, and that any thread can make readable by ringing it. It stays
 * readable until it is silenced. A zeroed tp_bell is closed.
 */
#ifndef TP_BASE_BELL_H
#define TP_BASE_BELL_H

#include "base/platform.h"

typedef struct {
    bool open;
    /* A pair of sockets, because select() accepts sockets on every system. */
    int listen, ring;
} tp_bell;

bool tp_bell_open(tp_bell *bell);
void tp_bell_close(tp_bell *bell);
/* Neither ringing nor silencing blocks. */
void tp_bell_ring(tp_bell *bell);
void tp_bell_silence(tp_bell *bell);
/* Returns a duplicate of `listen`, which the caller must close, or -1 on failure. */
int tp_bell_share(const tp_bell *bell);

#endif
