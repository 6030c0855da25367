/* TLS for rediss://. It exists only with TP_HIREDIS_TLS. */
#ifndef TP_REMOTE_REDIS_TLS_H
#define TP_REMOTE_REDIS_TLS_H

#include <hiredis/hiredis.h>

#include "remote/redis/address.h"

/* Shakes hands on a socket that blocks, and checks the certificate and its host name. Returns null, or why not. */
const char *tp_redis_start_tls(redisContext *context, const tp_redis_address *address);

#endif
