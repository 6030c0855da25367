/* TaskPool\Sequence: an iterator over whatever a source produces. */
#ifndef TP_API_SEQUENCE_H
#define TP_API_SEQUENCE_H

#include "api/api.h"

typedef struct {
    /* False at the end, or with an exception. It is not called again after that. */
    bool (*next)(void *state, zval *key, zval *value);
    void (*free)(void *state);
    /* Shows the collector what the state holds. May be null. */
    void (*show)(void *state, zend_get_gc_buffer *buffer);
} tp_sequence_source;

/* Takes the state. */
void tp_sequence_create(zval *result, const tp_sequence_source *source, void *state);

#endif
