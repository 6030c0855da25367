#include "sched/timer.h"

#include "base/alloc.h"
#include "base/fork.h"
#include "base/parker.h"

typedef struct {
    tp_thread thread;
    tp_parker parker;
    tp_time wakes_at;
    bool stopping;
} ticker;

/* Guarded by TP_LOCK_TIMERS, like the ticker's own fields. */
static struct {
    tp_list armed;
    ticker *ticker;
    unsigned users, generation;
} timers;

static void insert(tp_timer *timer, tp_time due)
{
    tp_list_node *successor = NULL;
    for (tp_list_node *node = timers.armed.last; node && ((tp_timer *)node)->due > due; node = node->previous) {
        successor = node;
    }
    timer->due = due;
    tp_list_insert_before(&timers.armed, successor, &timer->node);
}

/* Returns when the next one is due. */
static tp_time fire_due(tp_time now)
{
    tp_timer *timer = NULL;
    while ((timer = (tp_timer *)timers.armed.first) && timer->due <= now) {
        tp_list_remove(&timers.armed, &timer->node);
        tp_time again = timer->fire(timer, now);
        if (again != TP_NEVER) {
            insert(timer, TP_MAX(again, now + 1));
        }
    }
    return timer ? timer->due : TP_NEVER;
}

static void tick(void *argument)
{
    ticker *self = argument;
    tp_global_lock(TP_LOCK_TIMERS);
    while (!self->stopping) {
        tp_time now = tp_now();
        tp_gauge_sample(now);
        tp_time next = fire_due(now);
        next = self->wakes_at = TP_MIN(next, now + TP_GAUGE_SAMPLE_PERIOD);
        tp_global_unlock(TP_LOCK_TIMERS);
        tp_park(&self->parker, next);
        tp_global_lock(TP_LOCK_TIMERS);
    }
    tp_global_unlock(TP_LOCK_TIMERS);
}

static void free_ticker(ticker *self)
{
    tp_parker_destroy(&self->parker);
    tp_free(TP_MEM_SCHEDULER, self, sizeof(*self));
}

/* A forked child has neither the parent's timer thread nor the owners of its timers. */
static void lock_timers(void)
{
    tp_global_lock(TP_LOCK_TIMERS);
    if (timers.generation != tp_fork_generation) {
        timers.generation = tp_fork_generation;
        timers.armed = (tp_list){0};
        timers.users = 0;
    }
}

int tp_timers_retain(void)
{
    int error = 0;
    lock_timers();
    if (!timers.users) {
        timers.ticker = tp_alloc_or_abort(TP_MEM_SCHEDULER, sizeof(ticker));
        tp_parker_init(&timers.ticker->parker);
        error = tp_thread_start(&timers.ticker->thread, TP_SERVICE_STACK_SIZE, tick, timers.ticker);
    }
    if (error) {
        free_ticker(timers.ticker);
    } else {
        timers.users++;
    }
    tp_global_unlock(TP_LOCK_TIMERS);
    return error;
}

void tp_timers_release(void)
{
    tp_global_lock(TP_LOCK_TIMERS);
    ticker *last = --timers.users ? NULL : timers.ticker;
    if (last) {
        last->stopping = true;
    }
    tp_global_unlock(TP_LOCK_TIMERS);
    if (last) {
        tp_unpark(&last->parker);
        tp_thread_join(&last->thread);
        free_ticker(last);
    }
}

void tp_timer_arm(tp_timer *timer, tp_time due)
{
    lock_timers();
    bool armed = tp_list_holds(&timers.armed, &timer->node);
    if (!armed || due < timer->due) {
        if (armed) {
            tp_list_remove(&timers.armed, &timer->node);
        }
        insert(timer, due);
        if (timers.users && due < timers.ticker->wakes_at) {
            tp_unpark(&timers.ticker->parker);
        }
    }
    tp_global_unlock(TP_LOCK_TIMERS);
}

void tp_timer_cancel(tp_timer *timer)
{
    tp_global_lock(TP_LOCK_TIMERS);
    if (tp_list_holds(&timers.armed, &timer->node)) {
        tp_list_remove(&timers.armed, &timer->node);
    }
    tp_global_unlock(TP_LOCK_TIMERS);
}
