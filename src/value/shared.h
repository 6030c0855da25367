/*
 * A value as one immutable block that PHP can read in place, as it reads OPcache's constants: nothing in it is
 * counted, so any number of threads may read it at once. Another process gets the bytes and moves their pointers.
 */
#ifndef TP_VALUE_SHARED_H
#define TP_VALUE_SHARED_H

#include "engine/compat.h"
#include "sched/message.h"

void tp_shared_startup(void);
/* Null, with `*problem` set, if the value holds more than scalars, strings and arrays. */
tp_blob *tp_shared_create(zval *value, zend_string **problem);
/* Nothing can tell when the value's last copy goes, so this thread holds the block until its request has ended. */
void tp_shared_get(tp_blob *blob, zval *value);
/*
 * Whether the blocks that this thread holds, and whose last handle is gone, come to more than this many bytes. That is
 * so for any negative number.
 */
bool tp_shared_unused_exceeds(int64_t bytes);
/* Whether this thread has come to hold another block since the last call. */
bool tp_shared_held_has_grown(void);
void tp_shared_after_request(void);

#endif
