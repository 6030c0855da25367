/*
 * The state of a Future: its task, and the value that was made from the task's outcome.
 *
 * The value is made at the first read and then kept, so that each await() gives the same objects. A failure counts as
 * observed once it has been read. One that is not observed when the future is dropped gives a warning (see cleanup.h).
 */
#ifndef TP_SUBMIT_FUTURE_H
#define TP_SUBMIT_FUTURE_H

#include "submit/hold.h"
#include "submit/subscription.h"

typedef struct tp_future tp_future;

/* What most futures never need. */
typedef struct {
    /* For callbacks.c: its place in one of the hold's two lists, either of which keeps the future. */
    tp_list_node node;
    tp_list *list;
    tp_subscription subscription;
    tp_future *future;
    HashTable *callbacks;
    /* The result or the failure, once it has been made. */
    zval value;
    /* Names the item, if settle() made the future and it failed. */
    zend_string *item;
} tp_future_extras;

struct tp_future {
    /* Null in an object that was never constructed. */
    tp_task *task;
    tp_hold *hold;
    tp_future_extras *extras;
    /* The task's, for its error. */
    tp_time timeout;
    bool is_observed;
    /* Decoding runs user code, which may await it again. */
    uint32_t readers;
    /* For inputs.c: its place among the inputs of the last call that it was given to. */
    uint32_t input_index;
    zend_object std;
};

static inline tp_future *tp_future_of(zval *value)
{
    ZVAL_DEREF(value);
    return TP_CONTAINER_OF(Z_OBJ_P(value), tp_future, std);
}

/* Takes the task's TP_TASK_KEPT_BY_SUBMITTER. */
static inline void tp_future_init(tp_future *future, tp_hold *hold, tp_task *task, tp_time timeout)
{
    future->task = task;
    future->hold = hold;
    future->timeout = timeout;
    hold->references++;
}

tp_future_extras *tp_future_extras_of(tp_future *future);
/* Its failure will give no warning. */
void tp_future_observe(tp_future *future);
/* For one that has ended: its result, or false with its failure thrown. */
bool tp_future_result(tp_future *future, zval *result);
/* A stopped task ends before its worker has unwound it. False if the worker is stuck, or the task never ran. */
bool tp_future_wait_for_metrics(tp_future *future);
/* For the object's destructor, and for its freeing. */
void tp_future_drop(tp_future *future);
void tp_future_free(tp_future *future);

#endif
