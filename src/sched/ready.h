/*
 * A pool's queued tasks that have a schedule, by priority and then in the order of their submission.
 *
 * Workers take, in this order: priorities above 0; the side queue; the owner's queue, and between its tasks those of
 * priority 0; priorities below 0; their own inbox. The pool's `ready_turn` says where the first ready task belongs, so
 * a worker takes the schedules' lock only when that task is next.
 */
#ifndef TP_SCHED_READY_H
#define TP_SCHED_READY_H

#include "sched/pool.h"

/* The values of `ready_turn`. TP_TURN_IN_QUEUE + N is the turn before position N of the owner's queue. */
#define TP_TURN_NONE 0
#define TP_TURN_FIRST 1
#define TP_TURN_IN_QUEUE 2
#define TP_TURN_LAST UINT64_MAX

/* Any thread. */
static inline bool tp_ready_is_next(tp_pool *pool)
{
    uint64_t turn = atomic_load(&pool->ready_turn);
    if (TP_LIKELY(turn == TP_TURN_NONE)) {
        return false;
    }
    return turn == TP_TURN_FIRST ||
           (tp_queue_is_empty(&pool->side_queue) &&
            (turn <= TP_TURN_IN_QUEUE + atomic_load(&pool->queue.head) || tp_queue_is_empty(&pool->queue)));
}

/* Adds a ready task. The caller has the schedules' lock. This ends with a full barrier, and wakes no worker. */
void tp_ready_add(tp_schedule *schedule);

/* The rest take the lock. These two pass on the TP_TASK_KEPT_BY_WORKER of the task that they return, if any. */
tp_task *tp_ready_take_if_next(tp_seat *seat);
tp_task *tp_ready_take_any(tp_pool *pool);
/* Whether the task was ready, and so has been taken. */
bool tp_ready_take(tp_task *task);
/* For a task with a schedule that has left TP_QUEUED. If it is still listed, it is removed and released. */
void tp_ready_drop(tp_task *task);

#endif
