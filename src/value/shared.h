/*
 * Stores a value as one immutable block that PHP reads in place, as it reads OPcache's constants. Nothing in the block
 * is reference-counted, so any number of threads may read it at once. Another process gets a copy of the bytes, and
 * adjusts the pointers in it.
 */
#ifndef TP_VALUE_SHARED_H
#define TP_VALUE_SHARED_H

#include "engine/compat.h"
#include "sched/message.h"

void tp_shared_startup(void);
/* Null, with `*problem` set, if the value holds more than scalars, strings and arrays. */
tp_blob *tp_shared_create(zval *value, zend_string **problem);
/* Nothing tells us when PHP stops using the value, so this thread keeps the block until its request has ended. */
void tp_shared_get(tp_blob *blob, zval *value);
/*
 * Whether this thread keeps more than `bytes` in blocks that no Shared object refers to any more. Always true if
 * `bytes` is negative.
 */
bool tp_shared_unused_exceeds(int64_t bytes);
/* Whether this thread has begun to keep another block since the last call. */
bool tp_shared_held_has_grown(void);
/* A hash of the value, which does not depend on where its block lies. */
uint64_t tp_shared_hash(const tp_blob *blob);
void tp_shared_after_request(void);

#endif
