/*
 * Starts and ends the workers of an elastic pool: one that may have fewer workers than seats. Each such pool has a
 * thread for that, its sizer, so that submitting never waits for a worker to start.
 *
 * - The sizer starts a worker for each queued task that no free worker will take, and for a vacant seat's inbox. It
 *   keeps looking while a task is queued, so a task that arrives as a worker ends is not left waiting.
 * - The sizer only dismisses a worker. The worker itself ends, once it finds no task; taking one undoes the dismissal.
 * - A vacant seat is healthy (see health.h), so tasks fail with a bootstrap's error only once every seat has tried it.
 * - The sizer counts in `workers_present` until the pool is closed, has no task left, and every worker has left.
 */
#ifndef TP_SCHED_SIZER_H
#define TP_SCHED_SIZER_H

#include "sched/pool.h"

/* The values of a seat's `idle_since` that are not times. In a pool that is not elastic it is always TP_SEAT_BUSY. */
#define TP_SEAT_STARTING TP_NEVER
#define TP_SEAT_BUSY 0
#define TP_SEAT_DISMISSED (-1)
#define TP_SEAT_ENDING (-2)
/* The worker has left, and the sizer has yet to join its thread. */
#define TP_SEAT_ENDED (-3)
#define TP_SEAT_VACANT (-4)
/* The worker has left a closed pool, and gets no successor. */
#define TP_SEAT_CLOSED (-5)

/* Any thread. Whether the seat has a worker that will still ask for a task. */
static inline bool tp_seat_is_staffed(tp_seat *seat)
{
    return atomic_load(&seat->idle_since) >= TP_SEAT_DISMISSED;
}

/* Any thread. Whether the seat has no worker at all, not even one that is ending. */
static inline bool tp_seat_is_empty(tp_seat *seat)
{
    return atomic_load(&seat->idle_since) <= TP_SEAT_ENDED;
}

/* Any thread, after a task has been queued or the pool has changed. */
static inline void tp_sizer_notify(tp_pool *pool)
{
    if (TP_UNLIKELY(pool->is_elastic) && atomic_load(&pool->sizer.wants_news) &&
        atomic_exchange(&pool->sizer.wants_news, false)) {
        tp_unpark(&pool->sizer.parker);
    }
}

/* For the owner of an elastic pool. The first comes before the backend starts the seats, and the second after. */
void tp_sizer_prepare(tp_pool *pool);
/* Returns 0 or an errno value. */
int tp_sizer_start(tp_pool *pool);
void tp_sizer_join(tp_pool *pool);

/* Any thread. Whether the sizer is going to start a worker, or to leave, without another thread's help. */
bool tp_sizer_has_work(tp_pool *pool);

#endif
