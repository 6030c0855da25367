#include "sched/seat.h"

#include "base/chaos.h"
#include "sched/health.h"
#include "sched/idle.h"
#include "sched/ready.h"
#include "sched/sizer.h"
#include "sched/waiting.h"

/* The submitter frees arguments up to this size. Freeing them here would contend for its counters and free lists. */
#define SMALL_ARGUMENTS 256

/* Returns false if the task was cancelled in the queue. */
static inline bool mark_running(tp_seat *seat, tp_task *task, uint32_t run)
{
    TP_ASSERT(tp_task_state(task) & TP_TASK_KEPT_BY_WORKER);
    task->run = run;
    task->worker = (uint16_t)seat->index;
    TP_CHAOS("seat.start");
    for (uint32_t state = tp_task_state(task); tp_phase_of(state) != TP_CANCELLED;) {
        if (tp_phase_of(state) == TP_FILLING) {
            tp_thread_yield();
            state = tp_task_state(task);
        } else if (atomic_compare_exchange_weak(&task->state, &state, state | TP_RUNNING | TP_TASK_STARTED)) {
            TP_BUMP(seat->taken, task->items);
            tp_pool_offer_room(seat->pool);
            return true;
        }
    }
    tp_task_release(task, TP_TASK_KEPT_BY_WORKER);
    return false;
}

static bool start(tp_seat *seat, tp_task *task)
{
    TP_ASSERT(!seat->task);
    uint32_t step = seat->pool->lane_mask + 1;
    if (TP_UNLIKELY(step > 1)) {
        atomic_store(tp_stop_slot(seat->control, seat->run), seat->run);
    }
    /* Run 0 stands for "none". */
    seat->run += seat->run + step ? step : 2 * step;
    seat->task = mark_running(seat, task, seat->run) ? task : NULL;
    seat->busy_lanes += seat->lanes && seat->task;
    return seat->task != NULL;
}

static inline void describe(const tp_seat *seat, const tp_task *task, tp_job *job)
{
    *job = (tp_job){.bytes = tp_message_bytes(&task->arguments),
                    .size = tp_message_size(&task->arguments),
                    .environment = task->environment,
                    .submitted_at = task->submitted_at,
                    .run = seat->run,
                    .items = task->items};
}

void tp_seat_job(tp_seat *seat, tp_job *job)
{
    describe(seat, seat->task, job);
}

bool tp_seat_start_in_place(tp_seat *seat, tp_task *task, tp_job *job)
{
    bool has_started = tp_task_phase(task) == TP_QUEUED && tp_ready_take(task) && mark_running(seat, task, 0);
    if (has_started) {
        describe(seat, task, job);
        job->environment = NULL;
    }
    return has_started;
}

static void let_workers_go(tp_seat *seat)
{
    if (TP_UNLIKELY(seat->keeps_workers)) {
        seat->keeps_workers = false;
        tp_waiting_count_down(seat->pool);
    }
}

bool tp_seat_may_leave(tp_seat *seat)
{
    tp_pool *pool = seat->pool;
    let_workers_go(seat);
    if (atomic_load(&seat->idle_since) == TP_SEAT_ENDING) {
        return true;
    }
    bool may_leave = tp_pool_is_running_out(pool) && !tp_pool_has_queued(pool) && tp_queue_is_empty(&seat->inbox);
    if (may_leave) {
        /*
         * The flag is set before a second check. So either this seat sees a task that was just given back, or the seat
         * that gave it back sees that this one is leaving.
         */
        atomic_store(&seat->is_leaving, true);
        may_leave = tp_pool_is_running_out(pool) && !tp_pool_has_queued(pool);
    }
    atomic_store(&seat->is_leaving, may_leave);
    return may_leave;
}

/* The task that is next for the seat, with its queue and its position there; or null. If a ready task is next, the
 * queue is null too. */
static tp_task *peek(tp_seat *seat, bool leaves_queue_to_others, tp_queue **queue, uint64_t *position)
{
    tp_pool *pool = seat->pool;
    if (TP_UNLIKELY(leaves_queue_to_others)) {
        return tp_queue_peek(*queue = &seat->inbox, position);
    }
    for (;;) {
        if (TP_UNLIKELY(tp_ready_is_next(pool))) {
            *queue = NULL;
            return NULL;
        }
        *queue = TP_LIKELY(tp_queue_is_empty(&pool->side_queue)) ? &pool->queue : &pool->side_queue;
        tp_task *task = tp_queue_peek(*queue, position);
        if (task) {
            return task;
        }
        task = tp_queue_peek(*queue = &seat->inbox, position);
        if (!tp_pool_has_queued(pool)) {
            return task;
        }
    }
}

/* The sizer changes neither of the states that this replaces. */
static void begin_idle_time(tp_seat *seat)
{
    tp_time since = atomic_load(&seat->idle_since);
    if ((since == TP_SEAT_BUSY || since == TP_SEAT_STARTING) && !seat->busy_lanes) {
        atomic_store(&seat->idle_since, tp_now());
    }
}

/* For a seat of an elastic pool that has found no task. */
static tp_order wait_or_leave(tp_seat *seat)
{
    if (atomic_load(&seat->idle_since) != TP_SEAT_DISMISSED) {
        begin_idle_time(seat);
        return TP_ORDER_NONE;
    }
    TP_CHAOS("seat.ending");
    atomic_store(&seat->idle_since, TP_SEAT_ENDING);
    return TP_ORDER_LEAVE;
}

tp_order tp_seat_try_take(tp_seat *seat, tp_job *job)
{
    tp_pool *pool = seat->pool;
    bool is_broken = TP_PEEK(seat->broken_under) != 0;
    for (;;) {
        let_workers_go(seat);
        /* `closed` is read before the queue, so that a task that was queued before the closing is not missed. */
        bool closed = tp_pool_is_running_out(pool);
        bool leaves_queue_to_others = TP_UNLIKELY(is_broken) && tp_health_leaves_queue_to_others(seat);
        uint64_t position = 0;
        tp_queue *queue = NULL;
        tp_task *task = peek(seat, leaves_queue_to_others, &queue, &position);
        if (!task && queue && closed) {
            if (leaves_queue_to_others || tp_seat_may_leave(seat)) {
                return TP_ORDER_LEAVE;
            }
            continue;
        }
        /* Read after the queue, so that a task queued after a reload never meets an old worker. */
        uint32_t generation = atomic_load(&pool->generation);
        if (generation != seat->generation) {
            seat->generation = generation;
            tp_seat_restore(seat);
            atomic_fetch_add(&pool->restarts, 1);
            return TP_ORDER_RENEW;
        }
        if (TP_UNLIKELY(TP_PEEK(seat->started_under) != generation)) {
            atomic_store(&seat->started_under, generation);
            tp_pool_wake_owner(pool);
        }
        if (!task && queue) {
            return TP_UNLIKELY(pool->is_elastic) ? wait_or_leave(seat) : TP_ORDER_NONE;
        }
        /* The count rises before the claim, or another seat could find the queue empty and leave too early. */
        if (TP_UNLIKELY(TP_PEEK(pool->has_submitting_tasks))) {
            seat->keeps_workers = true;
            pool->waiting_count++;
        }
        bool is_claimed = queue ? tp_queue_claim(queue, position) : (task = tp_ready_take_if_next(seat)) != NULL;
        if (!is_claimed || !start(seat, task)) {
            continue;
        }
        if (TP_UNLIKELY(is_broken)) {
            tp_seat_refuse(seat);
            continue;
        }
        /* The seat is vacant if the sizer is failing the tasks for which it cannot start a worker. */
        if (TP_UNLIKELY(pool->is_elastic) && tp_seat_is_staffed(seat)) {
            atomic_store(&seat->idle_since, TP_SEAT_BUSY);
        }
        /* The healthy seats are taking the tasks, so no task will tell the owner of a broken one. */
        if (TP_UNLIKELY(TP_PEEK(pool->owes_warning)) && task->sequence) {
            tp_health_warn(pool);
        }
        tp_seat_job(seat, job);
        return TP_ORDER_RUN;
    }
}

tp_order tp_seat_take(tp_seat *seat, tp_job *job)
{
    tp_order order = TP_ORDER_NONE;
    while ((order = tp_seat_try_take(seat, job)) == TP_ORDER_NONE) {
        tp_idle_wait(seat);
    }
    tp_idle_end(seat);
    return order;
}

static void count(tp_seat *seat, tp_phase phase, int64_t items, int64_t done, int64_t sign)
{
    TP_BUMP(seat->completed, sign * done);
    if (phase == TP_RETURNED) {
        TP_BUMP(seat->given_back, sign * (items - done));
    } else {
        int64_t failed = phase != TP_CANCELLED;
        TP_BUMP(seat->failed, sign * failed);
        TP_BUMP(seat->cancelled, sign * (items - done - failed));
    }
}

/* The task was cancelled or timed out while it ran; an owner may be waiting for its metrics. */
static void release_stopped(tp_pool *pool, tp_task *task)
{
    tp_task_release(task, TP_TASK_KEPT_BY_WORKER);
    tp_pool_wake_owner(pool);
}

static void note_restart(tp_seat *seat)
{
    seat->generation = atomic_load(&seat->pool->generation);
    atomic_fetch_add(&seat->pool->restarts, 1);
}

/* Takes the outcome if it returns true. */
static bool retry(tp_seat *seat, tp_task *task, tp_result *result, bool takes_next)
{
    tp_phase phase = task->schedule->has_expired && result->phase != TP_RETURNED ? TP_TIMED_OUT : result->phase;
    if (!tp_waiting_would_retry(task, phase, result->metrics.is_retried) || !tp_waiting_retry(seat, task, takes_next)) {
        return false;
    }
    tp_message_free(&result->outcome);
    return true;
}

static bool end(tp_seat *seat, tp_task *task, const tp_result *result, bool takes_next)
{
    /*
     * A seat that its backend feeds asks for its next task in this same call, so the waker need not be woken for that
     * task.
     */
    if (TP_LIKELY(!(tp_task_state(task) & TP_TASK_KEPT_BY_DEPENDENTS)) || !seat->pool->backend->feed || !takes_next) {
        return tp_task_end(task, TP_RUNNING, result->phase, TP_TASK_KEPT_BY_WORKER);
    }
    bool has_ended = tp_task_end_alone(task, TP_RUNNING, result->phase, TP_TASK_KEPT_BY_WORKER);
    if (has_ended) {
        tp_waiting_pass_on(task, seat->pool);
    }
    return has_ended;
}

static inline void finish(tp_seat *seat, tp_task *task, tp_result *result, bool is_in_place)
{
    tp_pool *pool = seat->pool;
    bool takes_next = !is_in_place && !result->restarts && !seat->lanes;
    TP_ASSERT(task && (tp_task_state(task) & TP_TASK_STARTED) && result->phase >= TP_RETURNED);
    TP_ASSERT(result->metrics.items_done <= task->items);
    /* Before the task moves on, so that an owner that sees its end finds the restart counted. */
    if (TP_UNLIKELY(result->restarts)) {
        note_restart(seat);
    }
    /* Likewise, so that the owner's next task does not make the pool grow. */
    if (TP_UNLIKELY(pool->is_elastic) && !is_in_place) {
        begin_idle_time(seat);
    }
    if (TP_UNLIKELY(task->schedule) && retry(seat, task, result, takes_next)) {
        return;
    }
    int64_t items = task->items;
    if (tp_message_size(&task->arguments) > SMALL_ARGUMENTS) {
        tp_message_free(&task->arguments);
    }
    task->outcome = result->outcome;
    task->metrics = result->metrics;
    if (pool->observe) {
        pool->observe(seat, task, tp_task_has_ended(task) ? tp_task_phase(task) : result->phase);
    }
    /* All this comes first, so that an owner that sees the end finds it counted, and wakes no second worker. */
    if (takes_next && !pool->backend->feed && tp_queue_is_empty(&pool->queue)) {
        tp_idle_begin(seat);
    }
    int64_t is_ours = !tp_task_has_ended(task);
    count(seat, result->phase, items, result->metrics.items_done, is_ours);
    if (!is_in_place) {
        seat->task = NULL;
    }
    if (!end(seat, task, result, takes_next)) {
        count(seat, result->phase, items, result->metrics.items_done, -is_ours);
        release_stopped(pool, task);
    }
    tp_pool_offer_room(pool);
}

void tp_seat_finish(tp_seat *seat, tp_result *result)
{
    bool has_lanes = seat->lanes != NULL;
    seat->busy_lanes -= has_lanes;
    finish(seat, seat->task, result, false);
    /* This lane may not be the next one to ask for a task. */
    if (TP_UNLIKELY(has_lanes)) {
        let_workers_go(seat);
    }
}

void tp_seat_finish_in_place(tp_seat *seat, tp_task *task, tp_result *result)
{
    finish(seat, task, result, true);
}

bool tp_seat_is_stopped(tp_seat *seat)
{
    return tp_task_has_ended(seat->task) || (seat->task->schedule && seat->task->schedule->has_expired);
}

void tp_seat_expire(tp_seat *seat)
{
    tp_seat_expire_task(seat, seat->task);
}

void tp_seat_expire_task(tp_seat *seat, tp_task *task)
{
    /* The next attempt must not overlap this one, so it is left to tp_seat_finish(). */
    if (tp_waiting_would_retry(task, TP_TIMED_OUT, false)) {
        task->schedule->has_expired = true;
        return;
    }
    atomic_fetch_add(&seat->timed_out, 1);
    if (!tp_task_end(task, TP_RUNNING, TP_TIMED_OUT, 0)) {
        atomic_fetch_sub(&seat->timed_out, 1);
    }
    tp_pool_offer_room(seat->pool);
}

bool tp_seat_requeue(tp_seat *seat)
{
    tp_pool *pool = seat->pool;
    tp_task *task = seat->task;
    /* Read first, since the owner may add items to a batch that is queued. */
    int64_t items = task->items;
    uint32_t state = tp_task_state(task);
    do {
        if (!task->sequence || pool->is_actor || tp_phase_of(state) != TP_RUNNING) {
            return false;
        }
    } while (!atomic_compare_exchange_weak(&task->state, &state, state & ~(TP_TASK_PHASE | TP_TASK_STARTED)));
    seat->task = NULL;
    TP_BUMP(seat->taken, -items);
    tp_mutex_lock(&pool->lock);
    bool pushed = tp_queue_push(&pool->side_queue, task);
    tp_mutex_unlock(&pool->lock);
    return pushed || !start(seat, task);
}

void tp_seat_break(tp_seat *seat, tp_failure *cause, bool warns)
{
    /* An abort makes a bootstrap fail too, and that is no news to the owner. */
    tp_health_break(seat, cause, warns && !atomic_load(&seat->control->abort));
    tp_pool_offer_room(seat->pool);
}

void tp_seat_restore(tp_seat *seat)
{
    if (TP_PEEK(seat->broken_under)) {
        tp_health_restore(seat);
        tp_pool_offer_room(seat->pool);
    }
}

void tp_seat_refuse(tp_seat *seat)
{
    tp_failure cause = tp_health_cause_for_task(seat);
    tp_result result = {.phase = atomic_load(&seat->control->abort) ? TP_CANCELLED : TP_WORKER_DIED,
                        .metrics = {.argument_bytes = (int64_t)tp_message_size(&seat->task->arguments),
                                    .result_bytes = cause.value_bytes},
                        .outcome = cause.outcome};
    tp_seat_finish(seat, &result);
}

static void tell_sizer_of_leaving(tp_seat *seat)
{
    tp_pool *pool = seat->pool;
    bool was_dismissed = atomic_load(&seat->idle_since) == TP_SEAT_ENDING;
    if (was_dismissed) {
        tp_seat_restore(seat);
    }
    pool->sizer.workers_alive--;
    atomic_store(&seat->idle_since, was_dismissed ? TP_SEAT_ENDED : TP_SEAT_CLOSED);
    tp_unpark(&pool->sizer.parker);
}

void tp_seat_leave(tp_seat *seat)
{
    TP_ASSERT(!seat->task && !seat->left && (seat->pool->closed || seat->idle_since == TP_SEAT_ENDING));
    let_workers_go(seat);
    if (seat->pool->is_elastic) {
        tell_sizer_of_leaving(seat);
    }
    atomic_fetch_sub(&seat->pool->workers_present, 1);
    tp_pool_wake_owner(seat->pool);
    /* This is set last, because it makes the seat count as stuck in a search for deadlocks. */
    atomic_store(&seat->left, true);
}
