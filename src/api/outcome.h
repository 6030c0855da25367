/* What an ended task means in PHP. */
#ifndef TP_API_OUTCOME_H
#define TP_API_OUTCOME_H

#include "api/api.h"
#include "sched/task.h"
#include "value/decode.h"

void tp_outcome_refuse_result(const tp_decoder *decoder);

/* The decoder's next result. False, with an exception, if it cannot be made. */
static zend_always_inline bool tp_outcome_next_result(tp_decoder *decoder, zval *result)
{
    bool decoded = tp_decode_whole(decoder, result);
    if (TP_UNLIKELY(!decoded)) {
        tp_outcome_refuse_result(decoder);
    }
    return decoded;
}

/* For a task that did not return. */
void tp_outcome_throw(tp_task *task);
/* Takes the task's `holder` hold first, since an error handler may never come back. */
void tp_outcome_warn(tp_task *task, uint32_t holder);

#endif
