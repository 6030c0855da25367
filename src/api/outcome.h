/* What an ended task means in PHP. */
#ifndef TP_API_OUTCOME_H
#define TP_API_OUTCOME_H

#include "api/api.h"
#include "sched/task.h"
#include "value/decode.h"

/* The decoder's next result. False, with an exception, if it cannot be made. */
bool tp_outcome_next_result(tp_decoder *decoder, zval *result);
/* For a task that did not return. */
void tp_outcome_throw(tp_task *task);
/* Takes the task's `holder` hold first, since an error handler may never come back. */
void tp_outcome_warn(tp_task *task, uint32_t holder);

#endif
