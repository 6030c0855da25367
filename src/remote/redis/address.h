/* What a redis:// or rediss:// address says, and the secret that goes with it. This needs no hiredis. */
#ifndef TP_REMOTE_REDIS_ADDRESS_H
#define TP_REMOTE_REDIS_ADDRESS_H

#include "base/buffer.h"
#include "base/clock.h"

#define TP_DIGEST_SIZE 32

typedef struct {
    char host[256], user[256], password[2048], queue[129];
    /* Paths for TLS. Empty ones stand for the system's authorities, and for no certificate of our own. */
    char ca[512], cert[512], key[512];
    unsigned port, database;
    bool uses_tls;
    /* How long a silent client or server counts as alive, and how long a signed entry is valid. */
    tp_time lease, expiry;
    /* A digest, so that the secret itself is not kept. */
    uint8_t secret[TP_DIGEST_SIZE];
} tp_redis_address;

bool tp_redis_is_address(const char *text);
/* Both return null, or what the argument must be like. Neither repeats any part of it. */
const char *tp_redis_parse(const char *text, tp_redis_address *address);
const char *tp_redis_set_secret(tp_redis_address *address, tp_text secret);
/* Writes the address without its user and password. */
void tp_redis_show(const tp_redis_address *address, char *shown, size_t size);
/* Returns null, or what to install so that this build can reach the address. */
const char *tp_redis_missing_library(const tp_redis_address *address);

#endif
