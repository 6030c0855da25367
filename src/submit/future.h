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

/* The fields that most futures never need, allocated on demand. */
typedef struct {
    /* For callbacks.c: the future's node in one of the hold's two lists. Either list keeps the future alive. */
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
    /* The task's timeout, for the message of its error. */
    tp_time timeout;
    bool is_observed;
    /* The number of decodings in progress. Decoding runs user code, which may await this future again. */
    uint32_t readers;
    /* For inputs.c: the future's index among the inputs of the last call that it was given to. */
    uint32_t input_index;
    /*
     * Null, or a list of value/destructor.h that the tasks which were given this future keep. If the future is dropped
     * before they have ended, and its result may have destructors, it enters that list.
     */
    HashTable *loan;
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
/* Marks the future as observed, so that its failure gives no warning. */
void tp_future_observe(tp_future *future);
/* For a future that has ended: gives its result, or throws its failure and returns false. */
bool tp_future_result(tp_future *future, zval *result);
/*
 * Waits for the worker to release the task, since a stopped task ends before its worker has unwound it. Returns false
 * if the worker is stuck, or the task never ran.
 */
bool tp_future_wait_for_metrics(tp_future *future);
/* The first is the Future's destructor, and the second runs when the object is freed. */
void tp_future_drop(tp_future *future);
void tp_future_free(tp_future *future);

#endif
