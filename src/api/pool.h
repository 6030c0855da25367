/* The class TaskPool\Pool. */
#ifndef TP_API_POOL_H
#define TP_API_POOL_H

#include "api/api.h"
#include "submit/hold.h"

typedef struct {
    tp_hold *hold;
    zval completion_stream;
    bool is_starting;
    zend_object std;
} tp_pool_object;

/* Null, with an exception, if it was never constructed. */
static inline tp_hold *tp_hold_from(zend_object *pool)
{
    tp_hold *hold = TP_OBJECT_OF(tp_pool_object, pool)->hold;
    return tp_require_constructed(pool, hold) ? hold : NULL;
}

#endif
