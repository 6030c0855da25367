/* Submits one call of a task, to any worker or to each. */
#ifndef TP_SUBMIT_CALL_H
#define TP_SUBMIT_CALL_H

#include "submit/callable.h"
#include "submit/hold.h"

typedef struct {
    tp_hold *hold;
    tp_callable callable;
    zval *arguments;
    uint32_t count;
    HashTable *named;
} tp_call;

/* Null, with an exception, on failure. The caller releases the task, or gives it to a future. */
tp_task *tp_call_submit(tp_call *call);
/* Fills in one task for each worker that is alive, and their number. False, with an exception and none of them left, on
 * failure. */
bool tp_call_broadcast(tp_call *call, tp_task **tasks, unsigned *count);

#endif
