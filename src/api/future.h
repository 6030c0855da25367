#ifndef TP_API_FUTURE_H
#define TP_API_FUTURE_H

#include "api/owner.h"
#include "worker/block.h"

typedef struct {
    /* The result or the failure, once it has been made. */
    zval value;
    HashTable *callbacks;
    /* Names the item, if settle() made the future and it failed. */
    zend_string *item;
} tp_future_extras;

typedef struct {
    tp_task *task;
    tp_owner *owner;
    tp_future_extras *extras;
    /* The task's, for its error. */
    tp_time timeout;
    /* Someone has been told of its failure, or has had the chance. */
    bool is_observed;
    bool is_dropped;
    /* Decoding runs user code, which may await it again. */
    uint32_t readers;
    zend_object std;
} tp_future;

/* Takes the owner's hold on the task. */
tp_future *tp_future_create(zval *future, tp_owner *owner, tp_task *task);
/* Takes `item`, by which the future's error will name its item of settle(). */
void tp_future_name_item(tp_future *future, zend_string *item);
/* Null, with an exception, if it is not a usable Future. */
tp_future *tp_future_from(zval *value);
tp_wait_result tp_task_wait(tp_task *task, tp_time deadline);
/* For one that has ended: its result, or false with its failure thrown. */
bool tp_future_result(tp_future *future, zval *result);

/* Takes the report's hold. */
void tp_future_on_report(tp_task *task);
/* Calls the callbacks that are due, and returns how many. */
zend_long tp_futures_dispatch(tp_owner *owner);

/* In await.c. */
void tp_await_on_report(tp_future *future);
/* Under the futures' keys. False with an exception. */
bool tp_await_all(HashTable *futures, tp_time deadline, zval *results);

#endif
