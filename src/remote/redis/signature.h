/*
 * Envelopes lie in Redis as signed entries: an HMAC-SHA256, the time at which the entry expires, and then each envelope
 * after its size. The HMAC also covers what the entry is for, and whose it is. Its key is made of the secret, the
 * queue, the build and the life of the Redis process, so an entry is valid nowhere else, and not after Redis has
 * restarted.
 */
#ifndef TP_REMOTE_REDIS_SIGNATURE_H
#define TP_REMOTE_REDIS_SIGNATURE_H

#include "engine/compat.h"
#include "remote/envelope.h"
#include "remote/redis/address.h"

#include "ext/hash/php_hash.h"
#include "ext/hash/php_hash_sha.h"

typedef enum {
    TP_SIGNED_TASK = 1,
    TP_SIGNED_RESULTS,
    TP_SIGNED_BLOB,
} tp_signed_kind;

typedef struct {
    /* The hash after each of HMAC's two padded keys. */
    PHP_SHA256_CTX inner, outer;
    /* Added to tp_now(), it gives Redis's time, so that the machines' clocks need not agree. */
    tp_time clock_offset;
    tp_time expiry;
} tp_signer;

/* Returns a number that all those have in common who can check each other's entries. */
uint64_t tp_signer_init(tp_signer *signer, const tp_redis_address *address, tp_text redis_life, tp_time redis_time);

/* Adds an envelope to an entry, which starts as an empty buffer. Returns as tp_wire_put() does. */
uint8_t *tp_signed_add(tp_buffer *entry, const tp_envelope *envelope);
/* `owner` is a client's id, or a blob's name. A blob does not expire, since its name says what it is. */
void tp_signed_seal(const tp_signer *signer, tp_signed_kind kind, uint64_t owner, tp_buffer *entry);
/* Returns null and gives the entry's envelopes, or returns why it is rejected. */
const char *tp_signed_open(const tp_signer *signer, tp_signed_kind kind, uint64_t owner, tp_text entry,
                           tp_text *envelopes);
/* Takes the next envelope. False at the end, or if the rest cannot be parsed. */
bool tp_signed_next(tp_text *envelopes, tp_envelope *envelope);

/* The entries that were seen last: at least 65,536, in a constant amount of memory. A zeroed record is empty. */
#define TP_SEEN_SLOTS ((size_t)1 << 17)
typedef struct {
    uint64_t tables[2][TP_SEEN_SLOTS];
    size_t count;
} tp_seen_entries;

/* For an entry that tp_signed_open() has accepted. False if it was seen before. */
bool tp_seen_add(tp_seen_entries *seen, tp_text entry);
void tp_seen_remove(tp_seen_entries *seen, tp_text entry);

#endif
