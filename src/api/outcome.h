/* What an ended task means in PHP. */
#ifndef TP_API_OUTCOME_H
#define TP_API_OUTCOME_H

#include "api/api.h"
#include "sched/task.h"
#include "value/decode.h"

/* What our own errors say about a task, after their text. */
typedef struct {
    tp_task *task;
    /* The limit that ran out, if the error is about one: the task's timeout, or that of a wait. */
    tp_time timeout;
    /* Names the item of a map, or is null. */
    zend_string *item;
} tp_subject;

/* Throws one of our own errors. */
void tp_outcome_throw_text(zend_class_entry *class, tp_text text, const tp_subject *subject);
/* For a result that the decoder could not make. It leaves an exception of user code as it is. */
void tp_outcome_refuse_result(const tp_decoder *decoder, const tp_subject *subject);
/* For a task that did not return. */
void tp_outcome_throw(const tp_subject *subject);
/* Whether it has ended with results that nobody has read, and among them objects of value/destructor.h. */
static inline bool tp_outcome_has_destructors(tp_task *task)
{
    tp_phase phase = tp_task_phase(task);
    /* The worker of a stopped task may still be writing. */
    return phase >= TP_RETURNED && phase != TP_CANCELLED && phase != TP_TIMED_OUT && task->metrics.has_destructors;
}

/* For results that nobody will read: a moved object destructs only on this side, so they are made and dropped. */
void tp_outcome_drop_results(tp_task *task);

/* Takes the task's `holder` hold first, since an error handler may never come back. */
void tp_outcome_warn(tp_task *task, uint32_t holder);

#endif
