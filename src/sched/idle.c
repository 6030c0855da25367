#include "sched/idle.h"

#include "base/chaos.h"
#include "sched/health.h"
#include "sched/sizer.h"

/* The sleeper counts as spinning from this moment, so that the next submit does not wake another. */
static bool wake_sleeper(tp_pool *pool)
{
    tp_mutex_lock(&pool->lock);
    /* The latest to fall asleep has the warmest caches. */
    tp_list_node *node = pool->sleepers.last;
    if (node) {
        tp_list_remove(&pool->sleepers, node);
        atomic_fetch_add(&pool->spinners, 1);
        atomic_fetch_sub(&pool->sleeper_count, 1);
    }
    tp_mutex_unlock(&pool->lock);
    if (node) {
        tp_waiter_wake(&TP_CONTAINER_OF(node, tp_seat, sleeper)->waiter);
    }
    return node != NULL;
}

/* Every worker with a free lane is woken, because any one of them may be in the middle of computing. */
static void wake_lanes(tp_pool *pool)
{
    for (tp_seat *seat = pool->seats; seat < pool->seats + pool->worker_count; seat++) {
        if (!atomic_load(&seat->wants_news) || !atomic_exchange(&seat->wants_news, false)) {
            continue;
        }
        if (pool->backend->announce) {
            pool->backend->announce(seat);
        } else {
            tp_waiter_wake(&seat->waiter);
        }
    }
}

void tp_idle_wake_one(tp_pool *pool)
{
    if (TP_UNLIKELY(pool->lane_count)) {
        wake_lanes(pool);
    }
    if (pool->backend->feed) {
        pool->backend->feed(pool, false);
    } else if (atomic_load(&pool->spinners) == 0 && atomic_load(&pool->sleeper_count) > 0) {
        wake_sleeper(pool);
    }
    tp_sizer_notify(pool);
}

void tp_idle_wake_all(tp_pool *pool)
{
    if (pool->lane_count) {
        wake_lanes(pool);
    }
    tp_sizer_notify(pool);
    if (pool->backend->feed) {
        pool->backend->feed(pool, true);
        return;
    }
    for (unsigned i = 0; i < pool->worker_count; i++) {
        tp_waiter_wake(&pool->seats[i].waiter);
    }
}

/* The changes after which every seat is woken, and not just one. */
static bool has_own_news(void *context)
{
    tp_seat *seat = context;
    return !tp_queue_is_empty(&seat->inbox) || tp_pool_is_running_out(seat->pool) ||
           atomic_load(&seat->pool->generation) != seat->generation ||
           atomic_load(&seat->idle_since) == TP_SEAT_DISMISSED;
}

static bool has_news(void *context)
{
    return tp_pool_has_queued(((tp_seat *)context)->pool) || has_own_news(context);
}

static void watch_nothing(void *context, tp_waiter *waiter)
{
    (void)context;
    (void)waiter;
}

static void watch_for_news(void *context, tp_waiter *waiter)
{
    tp_seat *seat = context;
    tp_pool *pool = seat->pool;
    tp_mutex_lock(&pool->lock);
    if (waiter) {
        tp_list_append(&pool->sleepers, &seat->sleeper);
        atomic_fetch_add(&pool->sleeper_count, 1);
        atomic_fetch_sub(&pool->spinners, seat->spinning);
    } else if (tp_list_holds(&pool->sleepers, &seat->sleeper)) {
        tp_list_remove(&pool->sleepers, &seat->sleeper);
        atomic_fetch_add(&pool->spinners, 1);
        atomic_fetch_sub(&pool->sleeper_count, 1);
    }
    seat->spinning = !waiter;
    tp_mutex_unlock(&pool->lock);
}

void tp_idle_begin(tp_seat *seat)
{
    if (!seat->spinning && TP_PEEK(seat->pool->spinners) < seat->pool->most_spinners) {
        atomic_fetch_add(&seat->pool->spinners, 1);
        seat->spinning = true;
    }
}

void tp_idle_wait(tp_seat *seat)
{
    static const tp_condition news = {has_news, watch_for_news, TP_BLOCKED_ON_POOL};
    static const tp_condition own_news = {has_own_news, watch_nothing, TP_BLOCKED_ON_POOL};
    if (TP_UNLIKELY(TP_PEEK(seat->broken_under)) && tp_health_leaves_queue_to_others(seat)) {
        /*
         * A broken seat must not count as a spinner or a sleeper, or it would use up the wake-up that a new task needs.
         */
        tp_idle_end(seat);
        tp_wait_round(&seat->waiter, &own_news, seat, TP_NEVER, true);
        return;
    }
    tp_idle_begin(seat);
    if (!seat->spinning || !tp_spin(&seat->waiter.spinner, has_news, seat)) {
        while (!tp_wait_round(&seat->waiter, &news, seat, TP_NEVER, true) &&
               !tp_spin(&seat->waiter.spinner, has_news, seat)) {
        }
    }
}

void tp_idle_end(tp_seat *seat)
{
    if (!seat->spinning) {
        return;
    }
    seat->spinning = false;
    TP_ASSERT(seat->pool->spinners > 0);
    TP_CHAOS("idle.end");
    if (atomic_fetch_sub(&seat->pool->spinners, 1) == 1 && tp_pool_has_queued(seat->pool)) {
        tp_idle_wake_one(seat->pool);
    }
}
