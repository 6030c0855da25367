/* Turns the outcome of a task that did not return into an exception or a warning. */
#ifndef TP_SUBMIT_TASK_ERROR_H
#define TP_SUBMIT_TASK_ERROR_H

#include "engine/errors.h"
#include "sched/task.h"
#include "value/decode.h"

/* What our own errors say about a task, after their text. */
typedef struct {
    tp_task *task;
    /* The limit that ran out, if the error is about one: the task's timeout, or that of a wait. */
    tp_time timeout;
    /* Names the item of a map, or is null. */
    zend_string *item;
    /* Null, or the label to give in place of the task's. */
    tp_handle *label;
} tp_subject;

/* Throws one of our own errors. */
void tp_task_error_throw_text(zend_class_entry *class, tp_text text, const tp_subject *subject);
/* Throws the error for a result that could not be decoded, unless user code has thrown already. */
void tp_task_error_refuse_result(const tp_decoder *decoder, const tp_subject *subject);
/* Throws the failure of a task that did not return. */
void tp_task_error_throw(const tp_subject *subject);
/* Throws a WorkerError for a failure that is no task's, and takes that failure. */
void tp_task_error_throw_failure(tp_failure *failure);
/*
 * Warns of an unobserved failure. First releases `keeper`, unless that is 0, since an error handler may never return.
 */
void tp_task_error_warn(tp_task *task, uint32_t keeper);

#endif
