#include "sched/pool.h"

#include <errno.h>

#include "base/chaos.h"
#include "base/cpus.h"
#include "base/fork.h"
#include "sched/health.h"
#include "sched/idle.h"
#include "sched/lanes.h"
#include "sched/ready.h"
#include "sched/sizer.h"
#include "sched/timer.h"
#include "sched/waiting.h"

/* Fewer cancelled tasks than this are left in the queue for the workers to drop. */
#define FEWEST_TO_SWEEP 64

/* Runs are numbered in 32 bits, which wrap. A number that is less than this far ahead is taken for a later run. */
#define RECENT_RUNS (1U << 16)
/* A lane's runs are numbered in large steps. Its stop slot is reset for each, so it never holds an old number. */
#define RECENT_LANE_RUNS (1U << 30)
/* Guests' tasks are numbered from here, apart from the owner's. JSON keeps such numbers exact. */
#define FIRST_GUEST_SEQUENCE ((uint64_t)1 << 52)

/* Guarded by TP_LOCK_POOLS. */
static tp_list live_pools;

static size_t pool_size(unsigned worker_count)
{
    return sizeof(tp_pool) + worker_count * sizeof(tp_seat);
}

tp_pool *tp_pool_create(unsigned worker_count)
{
    tp_pool *pool = tp_alloc_or_abort(TP_MEM_SCHEDULER, pool_size(worker_count));
    pool->references = 1;
    pool->worker_count = worker_count;
    pool->queue_size = TP_QUEUE_UNBOUNDED;
    pool->ends_by = TP_NEVER;
    pool->most_spinners = tp_cpu_affinity_count();
    pool->fork_generation = tp_fork_generation;
    tp_mutex_init(&pool->lock);
    tp_parker_init(&pool->sizer.parker);
    for (unsigned i = 0; i < worker_count; i++) {
        pool->seats[i].pool = pool;
        pool->seats[i].index = i;
        tp_parker_init(&pool->seats[i].waiter.parker);
    }
    return pool;
}

int tp_pool_start(tp_pool *pool)
{
    int error = 0;
    if (pool->is_elastic) {
        tp_sizer_prepare(pool);
    }
    /* Under the lock, so that no search for deadlocks sees workers without their pool. */
    tp_global_lock(TP_LOCK_POOLS);
    tp_list_append(&live_pools, &pool->node);
    while (!error && pool->started_count < pool->worker_count) {
        unsigned starts_worker = !pool->seats[pool->started_count].left;
        atomic_fetch_add(&pool->workers_present, starts_worker);
        error = pool->backend->start(&pool->seats[pool->started_count]);
        if (error) {
            atomic_fetch_sub(&pool->workers_present, starts_worker);
        } else {
            pool->started_count++;
        }
    }
    tp_global_unlock(TP_LOCK_POOLS);
    /*
     * The timer thread starts last, because workers take far longer to start. It is needed even after an error, to
     * abort the workers that did start.
     */
    int timer_error = tp_timers_retain();
    pool->uses_timers = !timer_error;
    error = error ? error : timer_error;
    return error || !pool->is_elastic ? error : tp_sizer_start(pool);
}

/*
 * Sets the flag under the lock, so that a guest's task is either refused or queued before the flag is seen. Returns
 * false if the flag was set already.
 */
static bool set_once(tp_pool *pool, _Atomic bool *flag)
{
    tp_mutex_lock(&pool->lock);
    bool was_set = atomic_exchange(flag, true);
    tp_mutex_unlock(&pool->lock);
    return !was_set;
}

void tp_pool_close_as_guest(tp_pool *pool, bool may_feed)
{
    pool->guests_inside++;
    if (set_once(pool, &pool->closed)) {
        for (unsigned i = 0; i < pool->started_count; i++) {
            TP_POKE(pool->seats[i].control->closed, true);
        }
        if (may_feed || !pool->backend->feed) {
            tp_idle_wake_all(pool);
        }
    }
    pool->guests_inside--;
}

void tp_pool_close(tp_pool *pool)
{
    tp_pool_close_as_guest(pool, true);
}

static void cancel_queued(tp_pool *pool, tp_queue *queue)
{
    uint64_t position = 0;
    for (tp_task *task = NULL; (task = tp_queue_peek(queue, &position));) {
        if (tp_queue_claim(queue, position)) {
            tp_pool_cancel(pool, task);
            tp_task_release(task, TP_TASK_KEPT_BY_WORKER);
        }
    }
}

void tp_pool_abort(tp_pool *pool)
{
    if (!set_once(pool, &pool->aborted)) {
        return;
    }
    pool->ends_by = 0;
    tp_waiting_cancel_all(pool);
    for (tp_task *task = NULL; (task = tp_ready_take_any(pool));) {
        tp_pool_cancel(pool, task);
        tp_task_release(task, TP_TASK_KEPT_BY_WORKER);
    }
    cancel_queued(pool, &pool->side_queue);
    cancel_queued(pool, &pool->queue);
    for (unsigned i = 0; i < pool->started_count; i++) {
        cancel_queued(pool, &pool->seats[i].inbox);
        atomic_store(&pool->seats[i].control->abort, true);
        pool->backend->nudge(&pool->seats[i]);
    }
    tp_pool_close(pool);
}

void tp_pool_join(tp_pool *pool)
{
    TP_ASSERT(pool->closed && pool->workers_present == 0);
    while (atomic_load(&pool->guests_inside)) {
        tp_thread_yield();
    }
    tp_sizer_join(pool);
    tp_waiting_join(pool);
    tp_global_lock(TP_LOCK_POOLS);
    if (tp_list_holds(&live_pools, &pool->node)) {
        tp_list_remove(&live_pools, &pool->node);
    }
    tp_global_unlock(TP_LOCK_POOLS);
    if (pool->uses_timers) {
        tp_timers_release();
        pool->uses_timers = false;
    }
    for (unsigned i = 0; i < pool->started_count; i++) {
        pool->backend->join(&pool->seats[i]);
    }
    pool->started_count = 0;
    tp_health_warn(pool);
    tp_queue_free(&pool->queue);
    tp_queue_free(&pool->side_queue);
    for (unsigned i = 0; i < pool->worker_count; i++) {
        tp_health_restore(&pool->seats[i]);
        tp_queue_free(&pool->seats[i].inbox);
    }
    tp_pool_set_environment(pool, NULL);
    tp_blob_release(pool->settings);
    pool->settings = NULL;
}

void tp_pool_release(tp_pool *pool)
{
    if (--pool->references) {
        return;
    }
    for (unsigned i = 0; i < pool->worker_count; i++) {
        tp_parker_destroy(&pool->seats[i].waiter.parker);
    }
    tp_parker_destroy(&pool->sizer.parker);
    tp_pool_free_lanes(pool);
    tp_mutex_destroy(&pool->lock);
    tp_free(TP_MEM_SCHEDULER, pool, pool_size(pool->worker_count));
}

void tp_pool_reload(tp_pool *pool)
{
    tp_health_warn(pool);
    for (unsigned i = 0; i < pool->started_count; i++) {
        atomic_store(&pool->seats[i].control->was_reloaded, true);
    }
    atomic_fetch_add(&pool->generation, 1);
    tp_idle_wake_all(pool);
}

static bool submit_with_schedule(tp_pool *pool, tp_task *task, tp_seat *seat)
{
    if (!tp_waiting_prepare(pool, task->schedule)) {
        return false;
    }
    task->sequence = seat ? 0 : ++pool->last_sequence;
    TP_BUMP(pool->submitted, task->items);
    pool->waiting_count++;
    tp_waiting_enter(pool, task, seat);
    return true;
}

bool tp_pool_submit(tp_pool *pool, tp_task *task, tp_seat *seat)
{
    uint32_t state = TP_PEEK(task->state);
    TP_ASSERT(tp_phase_of(state) == TP_QUEUED && !(state & TP_TASK_KEPT_BY_WORKER) && !pool->closed);
    task->submitter = pool->owner;
    if (TP_UNLIKELY(task->schedule)) {
        return submit_with_schedule(pool, task, seat);
    }
    task->sequence = seat ? 0 : ++pool->last_sequence;
    task->submitted_at = tp_now();
    TP_POKE(task->state, state | TP_TASK_KEPT_BY_WORKER);
    TP_BUMP(pool->submitted, task->items);
    if (!(seat ? tp_seat_push(seat, task) : tp_queue_push(&pool->queue, task))) {
        TP_BUMP(pool->submitted, -(int64_t)task->items);
        pool->last_sequence -= !seat;
        TP_POKE(task->state, state);
        return false;
    }
    TP_CHAOS("pool.submitted");
    if (seat) {
        tp_idle_wake_all(pool);
    } else {
        tp_idle_wake_one(pool);
    }
    return true;
}

static int push_as_guest(tp_pool *pool, tp_task *task, bool is_from_task)
{
    if (pool->aborted || (pool->closed && !is_from_task)) {
        return EPIPE;
    }
    int64_t items = task->items;
    task->sequence = FIRST_GUEST_SEQUENCE + pool->last_guest_sequence++;
    pool->submitted_by_guests += items;
    if (task->schedule) {
        /* This keeps the workers from leaving until the caller has handed the task over. */
        pool->waiting_count++;
        return 0;
    }
    task->state |= TP_TASK_KEPT_BY_WORKER;
    if (!tp_queue_push(&pool->side_queue, task)) {
        pool->submitted_by_guests -= items;
        task->state &= ~(uint32_t)TP_TASK_KEPT_BY_WORKER;
        return ENOMEM;
    }
    return 0;
}

int tp_pool_submit_as_guest(tp_pool *pool, tp_task *task, bool is_from_task)
{
    TP_ASSERT(tp_task_phase(task) == TP_QUEUED && task->submitter);
    task->submitted_at = tp_now();
    bool has_schedule = task->schedule != NULL;
    int error = ENOMEM;
    pool->guests_inside++;
    if (!has_schedule || tp_waiting_prepare(pool, task->schedule)) {
        tp_mutex_lock(&pool->lock);
        error = push_as_guest(pool, task, is_from_task);
        tp_mutex_unlock(&pool->lock);
    }
    if (!error && has_schedule) {
        tp_waiting_enter(pool, task, NULL);
    } else if (!error) {
        TP_CHAOS("pool.submitted");
        tp_idle_wake_one(pool);
    }
    pool->guests_inside--;
    return error;
}

bool tp_pool_add_item(tp_pool *pool, tp_task *batch, tp_draft *item)
{
    uint32_t state = tp_task_state(batch);
    if (tp_phase_of(state) != TP_QUEUED || !atomic_compare_exchange_strong(&batch->state, &state, state | TP_FILLING)) {
        return false;
    }
    TP_CHAOS("pool.filling");
    bool added = tp_message_extend(&batch->arguments, item);
    batch->items += added;
    TP_ASSERT(batch->submitter == pool->owner);
    TP_BUMP(pool->submitted, added);
    atomic_store_explicit(&batch->state, state, memory_order_release);
    return added;
}

/* Counts the items that are queued or running. */
static int64_t count_unfinished(tp_pool *pool)
{
    int64_t unfinished = pool->submitted + pool->submitted_by_guests - pool->cancelled_queued - pool->failed_waiting;
    for (tp_seat *seat = pool->seats; seat < pool->seats + pool->worker_count; seat++) {
        /*
         * `taken` is read first and caps the sum, because two threads that race to end a task both count it for a
         * moment.
         */
        int64_t taken = seat->taken;
        int64_t ended = seat->completed + seat->failed + seat->cancelled + seat->given_back;
        ended += seat->cancelled_running + seat->timed_out;
        unfinished -= TP_MIN(ended, taken);
    }
    return unfinished;
}

/* If no seat is healthy, the broken ones take the tasks. */
static unsigned count_takers(tp_pool *pool)
{
    unsigned healthy = 0;
    for (unsigned i = 0; i < pool->worker_count; i++) {
        healthy += tp_health_is_healthy(&pool->seats[i]);
    }
    return (healthy ? healthy : pool->worker_count) * TP_MAX(pool->lane_count, 1);
}

bool tp_pool_has_room(tp_pool *pool)
{
    if (pool->queue_size == TP_QUEUE_UNBOUNDED) {
        return true;
    }
    return pool->queue_size ? tp_pool_stats(pool).pending < pool->queue_size
                            : count_unfinished(pool) < count_takers(pool);
}

static bool keep_unless_cancelled(void *task)
{
    bool is_cancelled = tp_task_has_ended(task);
    if (is_cancelled) {
        tp_task_release(task, TP_TASK_KEPT_BY_WORKER);
    }
    return !is_cancelled;
}

/*
 * Busy workers do not remove cancelled tasks, so the owner does once they may be half of the queue. That costs a
 * constant time for each cancellation.
 */
static void sweep_if_worth_it(tp_pool *pool)
{
    uint64_t cancelled = ++pool->cancelled_since_sweep;
    /* The queue looks empty during a sweep, and the workers of a closed pool would leave. */
    if (cancelled >= FEWEST_TO_SWEEP && 2 * cancelled >= tp_queue_length(&pool->queue) && !pool->closed &&
        !pool->aborted) {
        pool->cancelled_since_sweep = 0;
        tp_queue_filter(&pool->queue, keep_unless_cancelled);
        if (!tp_queue_is_empty(&pool->queue)) {
            tp_idle_wake_all(pool);
        }
    }
}

/* Two submitters may be stopping two runs of one worker, and the earlier run must not take the later one's place. */
static void name_run_to_stop(tp_control *control, uint32_t run)
{
    _Atomic uint32_t *slot = tp_stop_slot(control, run);
    uint32_t recent = control->lane_mask ? RECENT_LANE_RUNS : RECENT_RUNS;
    uint32_t named = *slot;
    while (named - run >= recent && !atomic_compare_exchange_weak(slot, &named, run)) {
    }
}

static bool cancel(tp_pool *pool, tp_task *task)
{
    TP_CHAOS("pool.cancel");
    /* A loop, since a running task goes back if it is retried, or if its worker dies before beginning it. */
    do {
        if (tp_task_phase(task) == TP_WAITING && tp_waiting_cancel(task)) {
            return true;
        }
        if (tp_task_end(task, TP_QUEUED, TP_CANCELLED, 0)) {
            pool->cancelled_queued += task->items;
            tp_message_free(&task->arguments);
            if (task->schedule) {
                tp_ready_drop(task);
            } else if (!(tp_task_state(task) & TP_TASK_OF_GUEST) && task->submitter == pool->owner) {
                sweep_if_worth_it(pool);
            }
            return true;
        }
        if (tp_task_has_ended(task)) {
            return false;
        }
    } while (!tp_task_end(task, TP_RUNNING, TP_CANCELLED, 0));
    tp_seat *seat = &pool->seats[task->worker];
    seat->cancelled_running += task->items;
    TP_CHAOS("pool.stop");
    /* A task that runs in place has no run of its own, and stops with the task that it runs inside. */
    if (task->run) {
        name_run_to_stop(seat->control, task->run);
        pool->backend->nudge(seat);
    }
    return true;
}

bool tp_pool_cancel(tp_pool *pool, tp_task *task)
{
    pool->guests_inside++;
    bool is_cancelled = cancel(pool, task);
    pool->guests_inside--;
    return is_cancelled;
}

bool tp_pool_split(tp_pool *pool, tp_task *batch)
{
    bool is_running = tp_task_phase(batch) == TP_RUNNING;
    if (is_running) {
        TP_POKE(pool->seats[batch->worker].control->split_run, batch->run);
    }
    return is_running;
}

void tp_pool_count_cancelled(tp_pool *pool, int64_t items)
{
    TP_BUMP(pool->submitted, items);
    pool->cancelled_queued += items;
}

tp_stats tp_pool_stats(tp_pool *pool)
{
    /* Later stages are read first, so that an item on the move is not missed. */
    tp_stats stats = {.restarts = pool->restarts, .retries = pool->retries};
    stats.workers = pool->is_elastic ? pool->sizer.workers_alive : pool->worker_count;
    int64_t all_taken = 0;
    for (tp_seat *seat = pool->seats; seat < pool->seats + pool->worker_count; seat++) {
        int64_t completed = seat->completed;
        int64_t failed = seat->failed + seat->timed_out;
        int64_t cancelled = seat->cancelled + seat->cancelled_running;
        int64_t given_back = seat->given_back;
        int64_t taken = seat->taken;
        stats.completed += completed;
        stats.failed += failed;
        stats.cancelled += cancelled;
        stats.running += TP_MAX(taken - given_back - completed - failed - cancelled, 0);
        all_taken += taken;
    }
    int64_t cancelled_queued = pool->cancelled_queued;
    int64_t failed_waiting = pool->failed_waiting;
    stats.pending = pool->submitted + pool->submitted_by_guests - cancelled_queued - failed_waiting - all_taken;
    stats.failed += failed_waiting;
    stats.cancelled += cancelled_queued;
    return stats;
}

void tp_pool_set_environment(tp_pool *pool, tp_handle *environment)
{
    tp_handle *old = pool->latest_environment;
    if (old != environment) {
        tp_mutex_lock(&pool->lock);
        pool->latest_environment = tp_handle_retain(environment);
        tp_mutex_unlock(&pool->lock);
        tp_handle_release(old);
    }
}

tp_handle *tp_pool_environment(tp_pool *pool)
{
    tp_mutex_lock(&pool->lock);
    tp_handle *environment = tp_handle_retain(pool->latest_environment);
    tp_mutex_unlock(&pool->lock);
    return environment;
}

void tp_pools_visit(void (*visit)(tp_pool *pool, void *context), void *context)
{
    tp_global_lock(TP_LOCK_POOLS);
    TP_LIST_FOREACH (&live_pools, node) {
        if (((tp_pool *)node)->fork_generation == tp_fork_generation) {
            visit((tp_pool *)node, context);
        }
    }
    tp_global_unlock(TP_LOCK_POOLS);
}
