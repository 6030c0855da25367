/* The two ends of the carrier for Redis. They exist only with TP_HIREDIS. scripts.h describes what lies in Redis. */
#ifndef TP_REMOTE_REDIS_CARRIER_H
#define TP_REMOTE_REDIS_CARRIER_H

#include "remote/intake.h"
#include "remote/proxies.h"

extern const tp_carrier tp_redis_carrier;
extern const tp_intake_calls tp_redis_intake;

/* Adds a report on the queue in JSON; or the reason for a failure, and then returns false. */
bool tp_redis_status(const tp_redis_address *address, tp_buffer *out);

#endif
