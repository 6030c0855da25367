/* A 64-bit hash (SipHash-1-3) for naming contents. It is not practical to find other bytes that have a given hash. */
#ifndef TP_BASE_HASH_H
#define TP_BASE_HASH_H

#include "base/platform.h"

/* To hash several pieces, pass each one's hash as the next one's seed. */
uint64_t tp_hash(uint64_t seed, const void *bytes, size_t size);

#endif
