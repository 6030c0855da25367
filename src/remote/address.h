/* Where a pool is served, and which carrier takes envelopes there. */
#ifndef TP_REMOTE_ADDRESS_H
#define TP_REMOTE_ADDRESS_H

#include "remote/redis/address.h"
#include "remote/unix.h"

typedef struct {
    /* The carrier's two ends, as in proxies.h and intake.h. */
    const struct tp_carrier *carrier;
    const struct tp_intake_calls *intake;
    /* The address as messages show it. */
    char shown[512];
    union {
        tp_unix_address socket;
        tp_redis_address redis;
    };
} tp_served_address;

#endif
