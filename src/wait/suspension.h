/*
 * Waits that suspend their fiber instead of blocking the thread. A scheduler does the switching: an event loop behind a
 * TaskPool\Waiter, or one written in C. This module knows which suspended waits are to be resumed.
 *
 * - A suspension lies on its fiber's stack, and lasts for one wait, which may suspend several times.
 * - Whatever wakes a suspension also wakes the thread's waiter. The scheduler must then call tp_suspensions_dispatch().
 * - Only the waiting fiber checks its condition, so a fiber that is never resumed takes nothing from a channel.
 * - Waits for the same thing form a queue in which only the first one watches, so a change resumes one fiber, not all.
 * - Any thread may wake a suspension's waiter. Everything else belongs to the suspension's thread.
 */
#ifndef TP_WAIT_SUSPENSION_H
#define TP_WAIT_SUSPENSION_H

#include "sched/waiter.h"

typedef struct tp_suspension tp_suspension;

typedef struct {
    /* Whether the calling code is to be suspended. If not, it blocks the thread. TP_NOT_BLOCKED means a sleep. */
    bool (*accepts)(tp_blocked_on blocked_on);
    /* Suspends the calling fiber until resume() or `until`. It may return sooner, and with an exception. */
    void (*suspend)(tp_suspension *suspension, tp_time until);
    /* Called at most once for each suspend(), and only by tp_suspensions_dispatch(). It may switch to the fiber. */
    void (*resume)(tp_suspension *suspension);
    /*
     * Its fibers are workers' lanes. No program can tell that one is suspended, so every wait may suspend, and none
     * spins. The scheduler also ends its own waits at the end of a request.
     */
    bool is_for_lanes;
} tp_scheduler;

struct tp_suspension {
    /* What the condition's watch() is given. */
    tp_waiter waiter;
    const tp_scheduler *scheduler;
    /* For the scheduler's own use. */
    void *scheduler_state;
    /* The condition's watch() may set these, to have something undone when the watch is withdrawn. */
    void (*release_watch)(void *watch_state);
    void *watch_state;
    /* Set when this wait is found to be a deadlock: the first in a task, and the second, to the cause, in a script. */
    bool is_abandoned;
    const char *deadlock;
    /* The wait has no timeout, but pauses to look for a change that would not wake it. */
    bool is_polling;

    /* The rest is private. */
    const tp_condition *condition;
    void *context;
    struct tp_suspensions *thread;
    tp_list_node in_all, in_woken, in_unspecific;
    const void *queue;
    tp_suspension *ahead, *behind;
    bool is_watching, is_suspended, ignores_thread_wakes;
};

/* The calling thread's scheduler. Null makes waits block. A suspended wait stays with the scheduler that it has. */
extern _Thread_local const tp_scheduler *tp_this_scheduler;

/* Null if the waiter is a thread's own. */
static inline tp_suspension *tp_suspension_of(tp_waiter *waiter)
{
    return waiter && waiter->wake ? (tp_suspension *)waiter : NULL;
}

/*
 * For a condition's watch() that has asked for this very waiter to be woken by every change that matters. Any other
 * suspended wait is resumed whenever its thread is woken.
 */
static inline void tp_ignore_thread_wakes(tp_waiter *waiter)
{
    if (tp_suspension_of(waiter)) {
        tp_suspension_of(waiter)->ignores_thread_wakes = true;
    }
}

/* For block.c. Waits with the same `queue`, unless that is null, must be able to go on under the same condition. */
void tp_suspension_begin(tp_suspension *self, tp_waiter *thread_waiter, const tp_condition *condition, void *context,
                         const void *queue);
/* Suspends once, unless the condition holds, and returns whether it did hold. A bailout ends the suspension. */
bool tp_suspension_round(tp_suspension *self, tp_time until);
void tp_suspension_end(tp_suspension *self);

/* Resumes the waits that have been woken. Call it once after each wake-up of the thread's waiter. */
void tp_suspensions_dispatch(void);
/* Sets the function with which a dispatch first turns the thread's completions into wake-ups. */
void tp_suspensions_set_delivery(void (*deliver)(void));
/* Sets the function that each dispatch calls last, or null. While there is one, waits that block dispatch too. */
void tp_suspensions_set_runner(void (*run)(void));
extern _Thread_local void (*tp_this_runner)(void);
/* Has the next dispatch end the suspended waits for channels and actors, as a deadlock. */
void tp_suspensions_abandon_waits(void);
/* The same for all waits but those of lanes. They throw an Error with this message, which must be static. */
void tp_suspensions_fail_waits(const char *deadlock);
bool tp_suspensions_are_woken(void);
bool tp_suspensions_exist(void);
/* What the suspended waits are for, or TP_NOT_BLOCKED if there is no wait or one is a sleep. */
tp_blocked_on tp_suspensions_blocked_on(void);
/* Withdraws the watches of the fibers that a fatal error has left suspended for good. */
void tp_suspensions_end_request(void);
/* Whether tp_suspensions_end_request() is running, so that a watch() can undo what its fiber would have undone. */
bool tp_suspensions_are_ending(void);

#endif
