#include "sched/sizer.h"

#include <string.h>

#include "base/chaos.h"
#include "sched/health.h"
#include "sched/idle.h"
#include "sched/outcome.h"
#include "sched/seat.h"

/* The sizer waits this long between two looks at a pool that is in use, so that few submits have to wake it. */
#define PAUSE TP_MILLISECOND
/* A worker that falls idle does not tell the sizer, which looks once an idle timeout, but no more often than this. */
#define SHORTEST_IDLE_PAUSE (5 * TP_MILLISECOND)
#define PAUSE_AFTER_ERROR (20 * TP_MILLISECOND)
/* A pool that has no worker and cannot start one fails its tasks after this long, so that a brief shortage fails none.
 */
#define SHORTEST_TROUBLE TP_SECOND

#define FOR_EACH_SEAT(pool, seat)                                                                                      \
    for (tp_seat * (seat) = (pool)->seats; (seat) < (pool)->seats + (pool)->worker_count; (seat)++)

static bool is_idle(tp_time since)
{
    return since > TP_SEAT_BUSY && since != TP_SEAT_STARTING;
}

static bool can_be_filled(tp_seat *seat)
{
    tp_time since = atomic_load(&seat->idle_since);
    return since == TP_SEAT_VACANT || since == TP_SEAT_ENDED;
}

static int64_t count_taken(tp_pool *pool)
{
    int64_t taken = 0;
    FOR_EACH_SEAT (pool, seat) {
        taken += atomic_load(&seat->taken);
    }
    return taken;
}

/* Whether more tasks are queued than the present workers can take at once. */
static bool lacks_worker(tp_pool *pool)
{
    if (!tp_pool_has_queued(pool)) {
        return false;
    }
    int64_t taken_before = count_taken(pool);
    int64_t wanted = (int64_t)(tp_queue_length(&pool->queue) + tp_queue_length(&pool->side_queue)) + pool->ready_count;
    int64_t free_count = 0;
    int64_t broken_count = 0;
    bool has_working = false;
    FOR_EACH_SEAT (pool, seat) {
        tp_time since = atomic_load(&seat->idle_since);
        if (since >= TP_SEAT_DISMISSED && tp_health_is_healthy(seat)) {
            /* The free lanes of a busy worker do not count, because one of its tasks may be computing. */
            free_count += since == TP_SEAT_BUSY ? 0 : TP_MAX(pool->lane_count, 1);
            has_working |= since != TP_SEAT_STARTING;
        } else {
            broken_count += since >= TP_SEAT_DISMISSED || since == TP_SEAT_CLOSED;
        }
    }
    /* While every start fails, the number of starts doubles, so that the tasks soon get the error. */
    if (wanted && !has_working) {
        wanted = TP_MAX(wanted, broken_count);
    }
    /* A worker that looked busy may have taken one of the tasks that were counted as queued. */
    return wanted > free_count + TP_MAX(count_taken(pool) - taken_before, 0);
}

static tp_seat *find_seat_to_fill(tp_pool *pool)
{
    tp_seat *first = NULL;
    FOR_EACH_SEAT (pool, seat) {
        if (can_be_filled(seat) && !tp_queue_is_empty(&seat->inbox)) {
            return seat;
        }
        first = !first && can_be_filled(seat) ? seat : first;
    }
    return first && lacks_worker(pool) ? first : NULL;
}

static void join_if_ended(tp_seat *seat)
{
    if (atomic_load(&seat->idle_since) == TP_SEAT_ENDED) {
        seat->pool->backend->vacate(seat);
        atomic_store(&seat->idle_since, TP_SEAT_VACANT);
    }
}

/* Returns 0 or an errno value. */
static int fill(tp_seat *seat)
{
    tp_pool *pool = seat->pool;
    join_if_ended(seat);
    /* `left` is cleared first, so that a search for deadlocks sees either the sizer's work or the new worker. */
    atomic_store(&seat->left, false);
    pool->workers_present++;
    pool->sizer.workers_alive++;
    atomic_store(&seat->idle_since, TP_SEAT_STARTING);
    seat->generation = atomic_load(&pool->generation);
    TP_CHAOS("sizer.fill");
    int error = pool->backend->fill(seat);
    if (error) {
        atomic_store(&seat->idle_since, TP_SEAT_VACANT);
        pool->sizer.workers_alive--;
        pool->workers_present--;
        atomic_store(&seat->left, true);
        /* The owner may have begun to wait for this worker's start. */
        tp_pool_wake_owner(pool);
    }
    return error;
}

static bool has_healthy_worker(tp_pool *pool)
{
    FOR_EACH_SEAT (pool, seat) {
        if (tp_seat_is_staffed(seat) && tp_health_is_healthy(seat)) {
            return true;
        }
    }
    return false;
}

/* The sizer acts for the vacant seat, and fails the next task that the seat can take. False if there is none. */
static bool fail_task(tp_seat *seat, int error)
{
    tp_job job;
    tp_pool *pool = seat->pool;
    tp_buffer cause = tp_buffer_empty(TP_MEM_SCHEDULER);
    tp_buffer_printf(&cause, "The pool could not start a worker %s: %s", pool->backend->worker_noun, strerror(error));
    bool has_task = tp_seat_try_take(seat, &job) == TP_ORDER_RUN;
    if (has_task) {
        tp_result result = {.phase = atomic_load(&pool->aborted) ? TP_CANCELLED : TP_WORKER_DIED,
                            .metrics = {.argument_bytes = (int64_t)job.size},
                            .outcome = tp_outcome_of_summary((tp_text){(const char *)cause.bytes, cause.size})};
        tp_seat_finish(seat, &result);
    }
    tp_idle_end(seat);
    atomic_store(&seat->is_leaving, false);
    tp_buffer_free(&cause);
    return has_task;
}

/* Returns false if a start failed. `failing_since` is the time of the first failure in a row, or 0. */
static bool grow(tp_pool *pool, tp_time *failing_since)
{
    for (tp_seat *seat = NULL; (seat = find_seat_to_fill(pool));) {
        int error = fill(seat);
        if (!error) {
            *failing_since = 0;
            continue;
        }
        *failing_since = *failing_since ? *failing_since : tp_now();
        /* One task fails for each failed start, so that none fails after the shortage is over. */
        if (tp_now() - *failing_since < SHORTEST_TROUBLE || has_healthy_worker(pool) || !fail_task(seat, error)) {
            return false;
        }
    }
    *failing_since = 0;
    return true;
}

/* Dismisses the workers above the minimum that have been idle for long enough. Returns when to look again. */
static tp_time shrink(tp_pool *pool)
{
    unsigned staffed = 0;
    unsigned staying = 0;
    unsigned healthy = 0;
    FOR_EACH_SEAT (pool, seat) {
        tp_time since = atomic_load(&seat->idle_since);
        bool stays = since >= TP_SEAT_BUSY;
        staffed += since >= TP_SEAT_DISMISSED;
        staying += stays;
        healthy += stays && tp_health_is_healthy(seat);
    }
    if (pool->idle_timeout == TP_NEVER) {
        return TP_NEVER;
    }
    tp_time now = tp_now();
    tp_time next = now + TP_MAX(pool->idle_timeout, SHORTEST_IDLE_PAUSE);
    bool has_dismissed = false;
    /* The last seats go first, since a backend that feeds its seats begins with the first. */
    for (unsigned i = pool->worker_count; i-- > 0;) {
        tp_seat *seat = &pool->seats[i];
        tp_time since = atomic_load(&seat->idle_since);
        bool is_healthy = tp_health_is_healthy(seat);
        /* A broken worker stays while a task is queued, or its seat could be tried again without end. */
        bool may_go = is_healthy ? healthy > pool->min_workers : !tp_pool_has_queued(pool);
        if (staying <= pool->min_workers || !may_go || !is_idle(since)) {
            continue;
        }
        if (now - since < pool->idle_timeout) {
            next = TP_MIN(next, since + pool->idle_timeout);
        } else if (atomic_compare_exchange_strong(&seat->idle_since, &since, TP_SEAT_DISMISSED)) {
            staying--;
            healthy -= is_healthy;
            has_dismissed = true;
        }
    }
    if (has_dismissed) {
        TP_CHAOS("sizer.dismissed");
        tp_idle_wake_all(pool);
    }
    /* A dismissed worker counts, since it stays if it finds a task. */
    return staffed > pool->min_workers ? next : TP_NEVER;
}

/* Whether a task is queued that a new worker could take. */
static bool may_have_to_grow(tp_pool *pool)
{
    bool has_queued = tp_pool_has_queued(pool);
    FOR_EACH_SEAT (pool, seat) {
        if (can_be_filled(seat) && (has_queued || !tp_queue_is_empty(&seat->inbox))) {
            return true;
        }
    }
    return false;
}

static bool may_leave(tp_pool *pool)
{
    if (!atomic_load(&pool->closed)) {
        return false;
    }
    FOR_EACH_SEAT (pool, seat) {
        if (!tp_seat_is_empty(seat)) {
            return false;
        }
    }
    return tp_pool_is_running_out(pool) && !may_have_to_grow(pool);
}

static void run_sizer(void *argument)
{
    tp_pool *pool = argument;
    tp_time failing_since = 0;
    while (!may_leave(pool)) {
        bool has_grown = grow(pool, &failing_since);
        FOR_EACH_SEAT (pool, seat) {
            join_if_ended(seat);
        }
        tp_park(&pool->sizer.parker, tp_now() + (has_grown ? PAUSE : PAUSE_AFTER_ERROR));
        tp_time until = shrink(pool);
        /* A full pool needs no news of tasks, and a worker that leaves wakes the sizer in any case. */
        atomic_store(&pool->sizer.wants_news, pool->sizer.workers_alive < pool->worker_count);
        bool has_ended_worker = false;
        FOR_EACH_SEAT (pool, seat) {
            has_ended_worker |= atomic_load(&seat->idle_since) == TP_SEAT_ENDED;
        }
        if (!has_ended_worker && !may_have_to_grow(pool) && !may_leave(pool)) {
            TP_CHAOS("sizer.park");
            tp_park(&pool->sizer.parker, until);
        }
        atomic_store(&pool->sizer.wants_news, false);
    }
    pool->workers_present--;
    tp_pool_wake_owner(pool);
    atomic_store(&pool->sizer.has_left, true);
}

void tp_sizer_prepare(tp_pool *pool)
{
    pool->sizer.workers_alive = pool->min_workers;
    FOR_EACH_SEAT (pool, seat) {
        seat->left = seat->index >= pool->min_workers;
        seat->idle_since = seat->left ? TP_SEAT_VACANT : TP_SEAT_STARTING;
    }
}

int tp_sizer_start(tp_pool *pool)
{
    pool->workers_present++;
    int error = tp_thread_start(&pool->sizer.thread, TP_SERVICE_STACK_SIZE, run_sizer, pool);
    pool->workers_present -= error != 0;
    pool->sizer.has_thread = !error;
    return error;
}

void tp_sizer_join(tp_pool *pool)
{
    if (pool->sizer.has_thread) {
        tp_thread_join(&pool->sizer.thread);
        pool->sizer.has_thread = false;
    }
}

bool tp_sizer_has_work(tp_pool *pool)
{
    if (!pool->is_elastic || atomic_load(&pool->sizer.has_left)) {
        return false;
    }
    return find_seat_to_fill(pool) != NULL || may_leave(pool);
}
