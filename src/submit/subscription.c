#include "submit/subscription.h"

#include "base/fork.h"
#include "submit/hold.h"

/* Wakes one suspended wait. Those of a wait form a chain. */
typedef struct wake_up {
    tp_subscription subscription;
    tp_waiter *waiter;
    struct wake_up *next;
} wake_up;

static _Thread_local struct {
    tp_completions completions;
    unsigned fork_generation;
} thread;

tp_completions *tp_own_completions(void)
{
    /* A forked process starts a new queue, because a thread that it has lost may have had the lock. */
    if (!thread.completions.waiter || thread.fork_generation != tp_fork_generation) {
        thread.completions = (tp_completions){.waiter = tp_block_waiter()};
        thread.fork_generation = tp_fork_generation;
        tp_mutex_init(&thread.completions.lock);
        tp_suspensions_set_delivery(tp_subscriptions_deliver);
    }
    return &thread.completions;
}

bool tp_subscribe(tp_task *task, tp_subscription *subscription, uint32_t flags)
{
    bool is_running = tp_task_mark_unless_ended(task, flags);
    if (is_running && subscription) {
        subscription->next = task->subscriptions;
        if (subscription->next) {
            subscription->next->link = &subscription->next;
        }
        subscription->link = &task->subscriptions;
        task->subscriptions = subscription;
    }
    return is_running;
}

void tp_unsubscribe(tp_subscription *subscription)
{
    if (subscription->link) {
        *subscription->link = subscription->next;
        if (subscription->next) {
            subscription->next->link = subscription->link;
        }
        subscription->link = NULL;
    }
}

void tp_unsubscribe_all(tp_task *task)
{
    while (task->subscriptions) {
        tp_unsubscribe(task->subscriptions);
    }
}

/* Ends the task's subscriptions, and returns them in the order in which they were made. */
static tp_subscription *take_subscriptions(tp_task *task)
{
    tp_subscription *oldest = NULL;
    for (tp_subscription *newest = NULL; (newest = task->subscriptions); oldest = newest) {
        tp_unsubscribe(newest);
        newest->next = oldest;
    }
    return oldest;
}

static void deliver(tp_task *task)
{
    for (tp_subscription *subscription = take_subscriptions(task); subscription; subscription = subscription->next) {
        subscription->on_end(subscription, task);
    }
    if (!(tp_task_state(task) & (TP_TASK_DROPPED | TP_TASK_KEEPS_ORIGINALS))) {
        tp_task_release(task, TP_TASK_KEPT_BY_COMPLETION);
        return;
    }
    tp_hold *hold = tp_hold_of(task);
    *(hold->first_to_clean_up ? &hold->last_to_clean_up->next_completion : &hold->first_to_clean_up) = task;
    hold->last_to_clean_up = task;
}

void tp_subscriptions_deliver(void)
{
    if (atomic_load(&thread.completions.has_any)) {
        tp_completions *completions = tp_own_completions();
        for (tp_task *task = NULL; (task = tp_completions_next(completions));) {
            deliver(task);
        }
    }
}

static void wake(tp_subscription *subscription, tp_task *task)
{
    (void)task;
    tp_waiter_wake(((wake_up *)subscription)->waiter);
}

static void release_wake_ups(void *first)
{
    for (wake_up *spent = first, *next = NULL; spent; spent = next) {
        next = spent->next;
        tp_unsubscribe(&spent->subscription);
        efree(spent);
    }
}

void tp_subscribe_waiter(tp_task *task, tp_waiter *waiter)
{
    tp_suspension *suspension = tp_suspension_of(waiter);
    wake_up *added = NULL;
    if (suspension) {
        added = emalloc(sizeof(*added));
        *added = (wake_up){.subscription.on_end = wake, .waiter = waiter, .next = suspension->watch_state};
        suspension->watch_state = added;
        suspension->release_watch = release_wake_ups;
    }
    if (waiter) {
        tp_subscribe(task, (tp_subscription *)added, TP_TASK_SUBSCRIBED_TO_END);
    }
}
