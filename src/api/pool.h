/* The class TaskPool\Pool. */
#ifndef TP_API_POOL_H
#define TP_API_POOL_H

#include "api/api.h"
#include "submit/hold.h"

typedef struct {
    tp_hold *hold;
    /* Null until one of an inline pool's own tasks uses the owner's object. */
    tp_hold *guest_hold;
    zval completion_stream;
    bool is_starting, owns_inline_pool;
    zend_object std;
} tp_pool_object;

/* An inline task may find the owner's object in a global. It is a guest all the same, so that it cannot deadlock. */
tp_hold *tp_hold_from_inline_owner(tp_pool_object *self);

/* Null, with an exception, if it was never constructed. */
static inline tp_hold *tp_hold_from(zend_object *pool)
{
    tp_pool_object *self = TP_OBJECT_OF(tp_pool_object, pool);
    if (TP_UNLIKELY(self->owns_inline_pool)) {
        return tp_hold_from_inline_owner(self);
    }
    return tp_require_constructed(pool, self->hold) ? self->hold : NULL;
}

#endif
