/*
 * The one place where a thread that runs PHP waits. A wait spins, then parks. Whenever it wakes, it runs the script's
 * signal handlers, obeys a stop of its task, and looks for a deadlock. It knows only a condition, not what that is
 * about.
 */
#ifndef TP_WAIT_BLOCK_H
#define TP_WAIT_BLOCK_H

#include "engine/errors.h"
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

/* What a wait needs to know about the worker that it happens in. The functions are about the calling thread's task. */
typedef struct {
    tp_waiter *waiter;
    tp_control *control;
    /* Null in a worker process. */
    tp_pool *pool;
    unsigned fork_generation;
    const _Atomic uint32_t *run;
    const _Atomic tp_time *deadline;
    bool (*is_stop_wanted)(void);
    /* False while a stop is giving code its time: a finally block of the stopped task may wait and receive again. */
    bool (*may_stop_now)(void);
    /* Whether the task must unwind now. It also takes a profiler's sample that is due. */
    bool (*attend)(void);
} tp_waiting_worker;

/* Makes the calling thread a worker's, for good. */
void tp_block_enter_worker(const tp_waiting_worker *worker);
tp_waiter *tp_block_waiter(void);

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

/* Gives a new pool its place among the pools of this process. While it is owned, the thread's waits collect its
 * outcomes. */
void tp_block_own_pool(tp_pool *pool);
void tp_block_disown_pool(tp_pool *pool);
/* Collects now. */
void tp_block_collect(void);

#endif
