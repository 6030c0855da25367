#include "sched/ready.h"

static tp_schedule *first_of(const tp_pool *pool)
{
    return pool->ready.first ? TP_CONTAINER_OF(pool->ready.first, tp_schedule, rank) : NULL;
}

static uint64_t turn_of(const tp_schedule *schedule)
{
    if (!schedule) {
        return TP_TURN_NONE;
    }
    if (schedule->options.priority == 0) {
        return TP_TURN_IN_QUEUE + schedule->queue_position;
    }
    return schedule->options.priority > 0 ? TP_TURN_FIRST : TP_TURN_LAST;
}

void tp_ready_add(tp_schedule *schedule)
{
    tp_pool *pool = schedule->pool;
    TP_ASSERT(!schedule->ranking);
    /* This reverses the order, and unlike a negation it cannot overflow. */
    schedule->rank.key = -1 - schedule->options.priority;
    schedule->ranking = &pool->ready;
    tp_ranking_add(&pool->ready, &schedule->rank);
    TP_BUMP(pool->ready_count, 1);
    atomic_store(&pool->ready_turn, turn_of(first_of(pool)));
}

static tp_task *take(tp_schedule *schedule)
{
    tp_pool *pool = schedule->pool;
    tp_ranking_remove(&pool->ready, &schedule->rank);
    schedule->ranking = NULL;
    TP_BUMP(pool->ready_count, -1);
    atomic_store_explicit(&pool->ready_turn, turn_of(first_of(pool)), memory_order_release);
    return schedule->task;
}

tp_task *tp_ready_take_if_next(tp_seat *seat)
{
    tp_pool *pool = seat->pool;
    tp_schedules_lock();
    /* A task that was queued after a reload must not meet an old worker. */
    bool may_take = tp_ready_is_next(pool) && atomic_load(&pool->generation) == seat->generation;
    tp_task *task = may_take ? take(first_of(pool)) : NULL;
    tp_schedules_unlock();
    return task;
}

tp_task *tp_ready_take_any(tp_pool *pool)
{
    tp_schedules_lock();
    tp_task *task = pool->ready.first ? take(first_of(pool)) : NULL;
    tp_schedules_unlock();
    return task;
}

bool tp_ready_take(tp_task *task)
{
    tp_schedule *schedule = task->schedule;
    tp_schedules_lock();
    bool is_listed = schedule->ranking == &schedule->pool->ready;
    if (is_listed) {
        take(schedule);
    }
    tp_schedules_unlock();
    return is_listed;
}

void tp_ready_drop(tp_task *task)
{
    if (tp_ready_take(task)) {
        tp_task_release(task, TP_TASK_KEPT_BY_WORKER);
    }
}
