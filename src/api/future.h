/* The class TaskPool\Future. */
#ifndef TP_API_FUTURE_H
#define TP_API_FUTURE_H

#include "api/api.h"
#include "submit/future.h"

/* The caller goes on with tp_future_init(). */
tp_future *tp_future_create(zval *future);
/* Null, with an exception, if it is not a usable Future. */
tp_future *tp_future_from(zval *value);

#endif
