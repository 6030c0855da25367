/*
 * The one place where a thread that runs PHP waits. The caller gives a condition, and the wait spins and then parks
 * until the condition holds. Each time the thread wakes, it runs the script's signal handlers and obeys a stop of its
 * task; a thread that is not a worker also looks for a deadlock. So any PHP code may run during tp_block(). All state
 * here belongs to the calling thread.
 *
 * If the thread has a scheduler (see suspension.h), a wait suspends its fiber instead of parking, and other fibers run
 * and wait meanwhile.
 */
#ifndef TP_WAIT_BLOCK_H
#define TP_WAIT_BLOCK_H

#include "engine/errors.h"
#include "sched/channel.h"
#include "sched/pool.h"
#include "wait/suspension.h"

typedef enum {
    TP_WAIT_READY,
    TP_WAIT_TIMED_OUT,
    /* A deadlock: no thread that could serve the channel, or free the actor, is able to run. */
    TP_WAIT_ABANDONED,
    /* The task is being stopped, a signal handler threw, or the script is in a deadlock: there is an exception. */
    TP_WAIT_INTERRUPTED,
} tp_wait_result;

/* What a wait needs to know about the worker in which it runs. The functions answer for the calling thread's task. */
typedef struct {
    tp_waiter *waiter;
    tp_control *control;
    /* Null in a worker process. */
    tp_pool *pool;
    unsigned fork_generation;
    const _Atomic uint32_t *run;
    const _Atomic tp_time *deadline;
    bool (*is_stop_wanted)(void);
    /* False while a stopped task runs its finally blocks, which may wait and receive again. */
    bool (*may_stop_now)(void);
    /* Returns whether the task must unwind now. Also takes a profiler sample if one is due. */
    bool (*attend)(void);
} tp_waiting_worker;

/* Sets the worker whose code the calling thread runs from now on, or null. */
void tp_block_enter_worker(const tp_waiting_worker *worker);
tp_waiter *tp_block_waiter(void);

/* Waits for the condition. One that is TP_NOT_BLOCKED is a sleep, which neither spins nor counts as waiting time. */
tp_wait_result tp_block(const tp_condition *condition, void *context, tp_time deadline);
/* Times out at `pause_at`, but counts as a wait without end in the search for deadlocks: the caller will wait again. */
tp_wait_result tp_block_for_now(const tp_condition *condition, void *context, tp_time pause_at);
/*
 * Like tp_block(), where one change lets only one of several waits go on. `queue` is any address that identifies what
 * they all wait for.
 */
tp_wait_result tp_block_in_queue(const tp_condition *condition, void *context, tp_time deadline, const void *queue);
/* Never suspends the fiber, for a wait at a place where the program cannot expect other fibers to run. */
tp_wait_result tp_block_thread(const tp_condition *condition, void *context, tp_time deadline);
/* Whether the calling code runs inside a wait that blocks the thread, so that no event loop can run. */
bool tp_block_is_parking(void);
/* Whether a wait for a pool would now suspend the calling fiber. */
bool tp_block_would_suspend(void);
/* Lets other fibers run, if there is a scheduler and they have not run for a while. False with an exception. */
bool tp_block_give_way(void);
/*
 * For a scheduler that only suspended waits keep alive. This takes part in the search for deadlocks. Unless `is_empty`,
 * the scheduler has other callbacks, which may yet end a wait.
 */
void tp_block_note_idle(bool is_empty);
/* Adds to the waiting time of the calling worker's task, if there is one. A scheduler does this for suspended waits. */
void tp_block_count_wait(tp_time duration);
/* Whether the calling thread is a worker whose task is being stopped. */
bool tp_block_is_stopping(void);
/*
 * Waits without running PHP code, other than inline tasks, and cannot be interrupted. Use it only for a condition that
 * is sure to come true.
 */
void tp_block_quietly(const tp_condition *condition, void *context);
/* The `watch` function of a condition whose changes wake the thread anyway. */
void tp_watch_nothing(void *context, tp_waiter *waiter);
/* Starts to unwind if the calling task is being stopped. Returns whether an exception is pending. */
bool tp_block_is_interrupted(void);

/* Keeps the call from taking or handing over a value once the calling task has been stopped. */
void tp_block_guard(tp_channel_call *call);

/*
 * Records the worker, if any, in which a new pool is nested. Until the pool is disowned, the calling thread also
 * collects the pool's outcomes from its backend whenever the thread waits.
 */
void tp_block_own_pool(tp_pool *pool);
void tp_block_disown_pool(tp_pool *pool);

/* Something other than a pool from which the calling thread collects outcomes while it spins. */
typedef struct tp_collector {
    tp_list_node node;
    unsigned fork_generation;
    void (*collect)(struct tp_collector *collector);
    /* The thread is about to sleep. Returns whether outcomes are still to come, in which case it is in no deadlock. */
    bool (*stop_collecting)(struct tp_collector *collector);
} tp_collector;

void tp_block_add_collector(tp_collector *collector);
void tp_block_remove_collector(tp_collector *collector);
/* Collects the outcomes of the calling thread's pools without waiting. Inline tasks get a turn to run. */
void tp_block_collect(void);

#endif
