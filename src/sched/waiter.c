#include "sched/waiter.h"

#include "base/chaos.h"

bool tp_wait_round(tp_waiter *waiter, const tp_condition *condition, void *context, tp_time until, bool open_ended)
{
    TP_CHAOS("wait.watch");
    condition->watch(context, waiter);
    bool ready = condition->ready(context);
    if (!ready) {
        TP_CHAOS("wait.park");
        atomic_store(&waiter->blocked_on, open_ended ? condition->blocked_on : TP_NOT_BLOCKED);
        tp_park(&waiter->parker, until);
        atomic_fetch_add(&waiter->wake_ups, 1);
        atomic_store(&waiter->blocked_on, TP_NOT_BLOCKED);
    }
    condition->watch(context, NULL);
    return ready || condition->ready(context);
}

void tp_waiter_wake(void *waiter)
{
    tp_unpark(&((tp_waiter *)waiter)->parker);
}

bool tp_waiter_is_stuck(tp_waiter *waiter, uint64_t *progress)
{
    uint64_t wake_ups = atomic_load(&waiter->wake_ups);
    *progress += wake_ups;
    return atomic_load(&waiter->blocked_on) != TP_NOT_BLOCKED && tp_parker_is_parked(&waiter->parker) &&
           atomic_load(&waiter->wake_ups) == wake_ups;
}

void tp_waiter_abandon(tp_waiter *waiter)
{
    if (atomic_load(&waiter->blocked_on) == TP_BLOCKED_ON_CHANNEL) {
        atomic_store(&waiter->abandoned, true);
        tp_waiter_wake(waiter);
    }
}

void tp_watch_list_init(tp_watch_list *list)
{
    tp_mutex_init(&list->lock);
}

void tp_watch_add(tp_watch_list *list, tp_watch *watch)
{
    tp_mutex_lock(&list->lock);
    if (!tp_list_holds(&list->watches, &watch->node)) {
        tp_list_append(&list->watches, &watch->node);
    }
    atomic_store(&list->watched, true);
    tp_mutex_unlock(&list->lock);
}

void tp_watch_remove(tp_watch_list *list, tp_watch *watch)
{
    tp_mutex_lock(&list->lock);
    if (tp_list_holds(&list->watches, &watch->node)) {
        tp_list_remove(&list->watches, &watch->node);
        atomic_store(&list->watched, list->watches.first != NULL);
    }
    tp_mutex_unlock(&list->lock);
}

unsigned tp_watch_list_wake(tp_watch_list *list)
{
    unsigned count = 0;
    TP_CHAOS("watch.wake");
    tp_mutex_lock(&list->lock);
    atomic_store(&list->watched, false);
    for (tp_watch *watch = NULL; (watch = (tp_watch *)list->watches.first); count++) {
        tp_list_remove(&list->watches, &watch->node);
        watch->wake(watch->target);
    }
    tp_mutex_unlock(&list->lock);
    return count;
}
