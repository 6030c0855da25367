/* The class TaskPool\Task, and the reading of a `callable|Task` argument. */
#ifndef TP_API_TASK_H
#define TP_API_TASK_H

#include "api/api.h"
#include "submit/callable.h"

/* Returns false, with an exception, if the argument is neither a callable nor a Task. */
bool tp_callable_parse(tp_callable *callable, zval *argument, uint32_t position);
/* The same for a `callable` argument. */
bool tp_closure_parse(zval *closure, zval *argument, uint32_t position);

#endif
