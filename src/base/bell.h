/* A descriptor that an event loop can watch, and that any thread can make readable. All zeroes is closed. */
#ifndef TP_BASE_BELL_H
#define TP_BASE_BELL_H

#include "base/platform.h"

typedef struct {
    bool open;
    /* Sockets, as those are what select() takes everywhere. */
    int listen, ring;
} tp_bell;

bool tp_bell_open(tp_bell *bell);
void tp_bell_close(tp_bell *bell);
/* Neither blocks. */
void tp_bell_ring(tp_bell *bell);
void tp_bell_silence(tp_bell *bell);
/* Another descriptor for `listen`, which the caller closes; or -1. */
int tp_bell_share(const tp_bell *bell);

#endif
