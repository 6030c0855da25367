/* The class TaskPool\Future. */
#ifndef TP_API_FUTURE_H
#define TP_API_FUTURE_H

#include "api/api.h"
#include "submit/future.h"

/* Creates a Future, which the caller must then pass to tp_future_init(). */
tp_future *tp_future_create(zval *future);
/* Returns null, with an exception, if the value is not a usable Future. */
tp_future *tp_future_from(zval *value);

#endif
