/*
 * A pool whose workers are threads with no PHP, and the owner's side of it. A task is a number, and returns that
 * number plus one, unless it is one of the orders below.
 */
#ifndef TP_TESTS_FAKE_POOL_H
#define TP_TESTS_FAKE_POOL_H

#include "support.h"

#include <errno.h>

#include "sched/seat.h"

#define MOST_WORKERS 4

enum {
    /* Runs until it is stopped. */
    BLOCK = 1000001,
    /* Runs until the gate opens. */
    WAIT_AT_GATE,
    THROW,
    /* Its time runs out as it ends. */
    EXPIRE,
    RETURN_RENEWALS,
    /* Its time runs out, and it is stopped. */
    OVERRUN,
};

typedef struct {
    tp_thread thread;
    tp_control control;
    uint64_t renewals;
} fake_worker;

static fake_worker workers[MOST_WORKERS];
static unsigned startable_workers = MOST_WORKERS;
/* The workers from this one on break their seats as they start. */
static unsigned first_broken_worker = MOST_WORKERS;
static _Atomic bool gate_open;
static tp_waiter owner;
static tp_completions completions = {.waiter = &owner};
static tp_submitter submitter = {.completions = &completions};
static tp_pool *pool;

static inline tp_result run_job(tp_seat *seat, const tp_job *job)
{
    fake_worker *self = seat->backend_state;
    uint64_t number = tp_cursor_varint(&(tp_cursor){job->bytes});
    if (number == BLOCK) {
        WAIT_UNTIL(self->control.stop_run == job->run || self->control.abort);
        return (tp_result){.phase = TP_CANCELLED};
    }
    if (number == OVERRUN) {
        tp_seat_expire(seat);
        return (tp_result){.phase = TP_CANCELLED};
    }
    if (number == THROW) {
        return (tp_result){.phase = TP_THREW};
    }
    WAIT_UNTIL(number != WAIT_AT_GATE || gate_open);
    if (number == EXPIRE) {
        tp_seat_expire(seat);
    }
    /* A batch returns its size in bytes. */
    number = number == RETURN_RENEWALS ? self->renewals : job->items > 1 ? job->size : number + 1;
    tp_result result = {.phase = TP_RETURNED, .metrics.items_done = job->items, .outcome = message_of(number)};
    result.metrics.result_bytes = (int64_t)tp_message_size(&result.outcome);
    return result;
}

static inline void work(void *argument)
{
    tp_seat *seat = argument;
    tp_job job;
    if (seat->index >= first_broken_worker) {
        tp_seat_break(seat, &(tp_failure){.outcome = message_of(1)}, false);
    }
    for (tp_order order; (order = tp_seat_take(seat, &job)) != TP_ORDER_LEAVE;) {
        if (order == TP_ORDER_RENEW) {
            workers[seat->index].renewals++;
        } else {
            tp_result result = run_job(seat, &job);
            tp_seat_finish(seat, &result);
        }
    }
    tp_seat_leave(seat);
}

static inline int start_worker(tp_seat *seat)
{
    fake_worker *self = seat->backend_state = memset(&workers[seat->index], 0, sizeof(fake_worker));
    seat->control = &self->control;
    return seat->index < startable_workers ? tp_thread_start(&self->thread, TP_SERVICE_STACK_SIZE, work, seat) : EAGAIN;
}

static inline void join_worker(tp_seat *seat)
{
    tp_thread_join(&workers[seat->index].thread);
}

/* The workers poll their control block. */
static inline void nudge_worker(tp_seat *seat)
{
    (void)seat;
}

static inline bool is_worker_stuck(tp_seat *seat, tp_stuck_report *report)
{
    return tp_waiter_is_stuck(&seat->waiter, report);
}

static inline int start_pool_on(const tp_backend *backend, unsigned worker_count, int64_t queue_size)
{
    gate_open = false;
    tp_parker_init(&owner.parker);
    pool = tp_pool_create(worker_count);
    pool->backend = backend;
    tp_mutex_init(&completions.lock);
    pool->owner = &submitter;
    pool->root = &owner;
    pool->queue_size = queue_size;
    return tp_pool_start(pool);
}

static inline int start_pool(unsigned worker_count, int64_t queue_size)
{
    static const tp_backend backend = {
        .start = start_worker, .join = join_worker, .nudge = nudge_worker, .is_stuck = is_worker_stuck};
    return start_pool_on(&backend, worker_count, queue_size);
}

/* Sleeps with no polling, so that a lost wake-up fails the test. */
#define PARK_UNTIL(condition)                                                                                          \
    for (tp_time give_up_at = tp_now() + PATIENCE; !(condition);) {                                                    \
        tp_park(&owner.parker, give_up_at);                                                                            \
        REQUIRE(tp_now() < give_up_at);                                                                                \
    }

static inline void release_completions(tp_completions *queue)
{
    for (tp_task *task = NULL; (task = tp_completions_next(queue));) {
        tp_task_release(task, TP_TASK_KEPT_BY_COMPLETION);
    }
}

/* Returns the final counts. */
static inline tp_stats end_pool(void)
{
    tp_pool_close(pool);
    PARK_UNTIL(pool->workers_present == 0);
    tp_pool_join(pool);
    tp_stats stats = tp_pool_stats(pool);
    CHECK(stats.pending == 0 && stats.running == 0);
    tp_pool_release(pool);
    release_completions(&completions);
    tp_submitter_close_bell(&submitter);
    tp_mutex_destroy(&completions.lock);
    tp_parker_destroy(&owner.parker);
    return stats;
}

static inline tp_task *submit_to(tp_seat *seat, uint64_t number, uint32_t flags)
{
    tp_task *task = tp_task_create();
    task->arguments = message_of(number);
    task->state |= flags;
    REQUIRE(tp_pool_submit(pool, task, seat));
    return task;
}

static inline tp_task *submit(uint64_t number)
{
    return submit_to(NULL, number, 0);
}

static inline tp_task *submit_and_see_it_run(uint64_t number)
{
    tp_task *task = submit(number);
    WAIT_UNTIL(tp_task_phase(task) == TP_RUNNING);
    return task;
}

static inline tp_phase await(tp_task *task)
{
    if (tp_task_state(task) & TP_TASK_SUBSCRIBED_TO_FAILURE) {
        WAIT_UNTIL(tp_task_has_ended(task));
        return tp_task_phase(task);
    }
    bool is_subscribed = tp_task_state(task) & TP_TASK_SUBSCRIBED_TO_END;
    PARK_UNTIL(!tp_task_mark_unless_ended(task, TP_TASK_SUBSCRIBED_TO_END));
    /* A test that has subscribed looks at the completions itself. */
    if (!is_subscribed) {
        release_completions(&completions);
    }
    return tp_task_phase(task);
}

static inline void drop(tp_task *task)
{
    tp_task_release(task, TP_TASK_KEPT_BY_SUBMITTER);
}

/* These two wait for the task, and drop it. */
static inline bool ends_as(tp_task *task, tp_phase phase)
{
    bool same = await(task) == phase;
    drop(task);
    return same;
}

static inline bool returns(tp_task *task, uint64_t number)
{
    bool same = await(task) == TP_RETURNED && number_in(&task->outcome) == number;
    drop(task);
    return same;
}

#endif
