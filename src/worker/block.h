/* Every wait of a thread that runs PHP: it spins, parks, and in between attends to stops, signals and deadlocks. */
#ifndef TP_WORKER_BLOCK_H
#define TP_WORKER_BLOCK_H

#include "engine/compat.h"
#include "sched/channel.h"
#include "sched/pool.h"

typedef enum {
    TP_WAIT_READY,
    TP_WAIT_TIMED_OUT,
    /* Nobody is left to serve the channel. */
    TP_WAIT_ABANDONED,
    /* The task is being stopped, or a signal handler threw: there is an exception. */
    TP_WAIT_INTERRUPTED,
} tp_wait_result;

/* The API's class, for a wait in which a signal handler forks. */
extern zend_class_entry *tp_closed_exception;

/* A condition that is TP_NOT_BLOCKED is a sleep: no spinning, and no part of the task's waiting time. */
tp_wait_result tp_block(const tp_condition *condition, void *context, tp_time deadline);
/* Runs no PHP code and cannot be interrupted. For what is sure to end. */
void tp_block_quietly(const tp_condition *condition, void *context);
/* For a condition whose changes wake the thread anyway. */
void tp_watch_nothing(void *context, tp_waiter *waiter);
/* True, with an exception, if the calling task is being stopped. */
bool tp_block_is_interrupted(void);

/* Keeps the call from taking or handing over a value once the calling task has been stopped. */
void tp_block_guard(tp_channel_call *call);

/* Gives a new pool its owner, parent and root. While it is owned, the thread's waits collect its outcomes. */
void tp_block_own_pool(tp_pool *pool);
void tp_block_disown_pool(tp_pool *pool);
/* Collects now. */
void tp_block_collect(void);

/* Makes sleep() and its kin end at once when their task is stopped. */
void tp_sleep_startup(void);

#endif
