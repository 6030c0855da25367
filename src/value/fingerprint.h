/* Hashes an object and everything that it refers to, so that a change can be noticed. It calls no user code. */
#ifndef TP_VALUE_FINGERPRINT_H
#define TP_VALUE_FINGERPRINT_H

#include "engine/compat.h"

/* Covers at most `most_values` values, the nearest first. An exception may be pending. */
uint64_t tp_fingerprint(zend_object *object, size_t most_values);

#endif
