/*
 * Hands the calling thread's completions (see sched/completion.h) to those that asked for them. await(), await_all(),
 * as_completed(), select(), onDone() and batches all learn of an end in this way.
 *
 * - A subscription is told at most once, and is then over.
 * - Telling runs no PHP code, so any wait may do it. What does need PHP code is put off: see cleanup.h.
 */
#ifndef TP_SUBMIT_SUBSCRIPTION_H
#define TP_SUBMIT_SUBSCRIPTION_H

#include "sched/completion.h"
#include "wait/block.h"

typedef struct tp_subscription {
    /* May be called from inside any wait. */
    void (*on_end)(struct tp_subscription *subscription, tp_task *task);
    /* The task's list of subscriptions. `link` points to the pointer to this one, and is null once this one is over. */
    struct tp_subscription *next, **link;
} tp_subscription;

/* Returns the calling thread's queue of completions. */
tp_completions *tp_own_completions(void);

/*
 * `flags` has a TP_TASK_SUBSCRIBED_TO_ flag. A null subscription only asks that the thread be woken. False, with
 * nothing done, if the task has ended.
 */
bool tp_subscribe(tp_task *task, tp_subscription *subscription, uint32_t flags);
/* For a condition's watch(): the end of the task is to wake this waiter, which may be a suspended wait's, or null. */
void tp_subscribe_waiter(tp_task *task, tp_waiter *waiter);
/* Does nothing if the subscription is over. */
void tp_unsubscribe(tp_subscription *subscription);
/* Must be called before the submitter releases the task. */
void tp_unsubscribe_all(tp_task *task);
/* Empties the thread's queue of completions, and tells each task's subscriptions. */
void tp_subscriptions_deliver(void);

#endif
