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
        tp_waiter_note_running(waiter);
    }
    condition->watch(context, NULL);
    return ready || condition->ready(context);
}

void tp_waiter_wake(void *waiter)
{
    tp_waiter *self = waiter;
    if (TP_UNLIKELY(self->wake)) {
        self->wake(self);
        return;
    }
    tp_unpark(&self->parker);
    if (TP_UNLIKELY(atomic_load(&self->is_bell_armed))) {
        atomic_fetch_add(&self->ringers, 1);
        if (atomic_exchange(&self->is_bell_armed, false)) {
            tp_bell_ring(&self->bell);
        }
        atomic_fetch_sub(&self->ringers, 1);
    }
}

bool tp_waiter_open_bell(tp_waiter *waiter)
{
    bool is_open = tp_bell_open(&waiter->bell);
    atomic_store(&waiter->is_bell_armed, is_open);
    return is_open;
}

void tp_waiter_silence_bell(tp_waiter *waiter)
{
    tp_waiter_note_running(waiter);
    tp_bell_silence(&waiter->bell);
    atomic_store(&waiter->is_bell_armed, true);
}

void tp_waiter_close_bell(tp_waiter *waiter, bool is_inherited)
{
    atomic_store(&waiter->is_bell_armed, false);
    if (is_inherited) {
        atomic_store(&waiter->ringers, 0);
    }
    while (atomic_load(&waiter->ringers)) {
        tp_thread_yield();
    }
    tp_bell_close(&waiter->bell);
}

void tp_waiter_note_running(tp_waiter *waiter)
{
    atomic_fetch_add(&waiter->wake_ups, 1);
    atomic_store(&waiter->blocked_on, TP_NOT_BLOCKED);
    atomic_store_explicit(&waiter->self_waking, TP_WAKES_NEVER, memory_order_release);
}

void tp_stuck_report_add(tp_stuck_report *report, const tp_stuck_report *part)
{
    report->wake_ups += part->wake_ups;
    report->changes += part->changes;
    report->blocked_on = TP_MAX(report->blocked_on, part->blocked_on);
    report->is_polling |= part->is_polling;
    report->may_end_by_itself |= part->may_end_by_itself;
    report->has_queued |= part->has_queued;
}

bool tp_waiter_is_stuck(tp_waiter *waiter, tp_stuck_report *report)
{
    tp_stuck_report own = {.wake_ups = atomic_load(&waiter->wake_ups)};
    own.blocked_on = atomic_load(&waiter->blocked_on);
    tp_self_waking self_waking = atomic_load(&waiter->self_waking);
    own.is_polling = self_waking == TP_WAKES_TO_POLL;
    own.may_end_by_itself = self_waking == TP_WAKES_LATER;
    tp_stuck_report_add(report, &own);
    return own.blocked_on != TP_NOT_BLOCKED &&
           (tp_parker_is_parked(&waiter->parker) || atomic_load(&waiter->is_bell_armed)) &&
           atomic_load(&waiter->wake_ups) == own.wake_ups;
}

void tp_waiter_abandon(tp_waiter *waiter)
{
    if (atomic_load(&waiter->blocked_on) >= TP_BLOCKED_ON_ACTOR) {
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
