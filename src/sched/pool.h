/*
 * A pool: the queued tasks, and a seat for each worker. seat.h has the workers' side.
 *
 * The thread that made a pool is its owner. Any other thread that submits is a guest. Only the owner may call the
 * functions here, unless their comment says otherwise.
 *
 * A pool is open, then closed, perhaps aborted, then joined:
 * - Open: the owner pushes to `queue` with no lock, and guests push to `side_queue` with `lock` held.
 * - Closed: only a task that the pool is running can still submit. A worker leaves once nothing is queued for it,
 *   and no task is waiting (see waiting.h).
 * - Aborted: nobody can submit, and every task has ended or is being stopped.
 * - Joined: the workers are gone, the queues are empty, and every task has ended.
 */
#ifndef TP_SCHED_POOL_H
#define TP_SCHED_POOL_H

#include "sched/completion.h"
#include "sched/queue.h"

#define TP_MAX_WORKERS 1024
#define TP_MAX_LANES 10000
#define TP_QUEUE_UNBOUNDED INT64_MAX

typedef struct tp_pool tp_pool;
typedef struct tp_seat tp_seat;
typedef struct tp_seat_lane tp_seat_lane;
typedef struct tp_waker tp_waker;

/* The control block: what submitters ask of a busy worker. It has no pointers, so it can be shared with a process. */
typedef struct {
    /* The run that is to stop, and the batch that is to give back the items it has not begun. */
    _Atomic uint32_t stop_run, split_run;
    /* A seat with several lanes has a slot for each in place of `stop_run`, this many bytes from here. */
    uint32_t lane_mask;
    uintptr_t stop_slots;
    /* Stop the running task and every later one. */
    _Atomic bool abort;
    /* The pool takes no more tasks. */
    _Atomic bool closed;
    /* The owner has given up root for good. The pool's latest environment has the owner's new ids. */
    _Atomic bool has_left_root;
    /* The pool has been reloaded at some time, perhaps before this worker started. */
    _Atomic bool was_reloaded;
    /* The profiler's period, or 0. */
    _Atomic tp_time sample_period;
    _Atomic bool sample_wall_clock;
} tp_control;

/* The place that holds this run's number once the run is to stop. */
static inline _Atomic uint32_t *tp_stop_slot(tp_control *control, uint32_t run)
{
    if (TP_LIKELY(!control->lane_mask)) {
        return &control->stop_run;
    }
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): the slots are outside the control block. */
    return (_Atomic uint32_t *)((uintptr_t)control + control->stop_slots) + (run & control->lane_mask);
}

static inline bool tp_run_is_stopped(tp_control *control, uint32_t run)
{
    return run && atomic_load(tp_stop_slot(control, run)) == run;
}

/* The pools in which the search for deadlocks abandons waits. Each includes the pools nested in it. */
typedef enum {
    /* This only makes a worker process answer anew whether it is stuck. */
    TP_ABANDON_NOWHERE,
    TP_ABANDON_IN_ENDING,
    TP_ABANDON_IN_ACTORS,
    TP_ABANDON_EVERYWHERE,
} tp_abandon_scope;

/* How a pool reaches its workers. */
typedef struct {
    /* The name of the backend's case in TaskPool\Backend, and the word for its workers in error messages. */
    const char *name, *worker_noun;
    /* Sets the seat's `control`. Starts its worker too, unless the seat has `left`. Returns 0 or an errno value. */
    int (*start)(tp_seat *seat);
    /*
     * For the sizer of an elastic pool. The first starts a worker on a vacant seat, and returns 0 or an errno value.
     * The second is called after a dismissed worker has left.
     */
    int (*fill)(tp_seat *seat);
    void (*vacate)(tp_seat *seat);
    /* Called after the worker has left. */
    void (*join)(tp_seat *seat);
    /* Makes the worker look at its control block. */
    void (*nudge)(tp_seat *seat);
    bool (*is_stuck)(tp_seat *seat, tp_stuck_report *report);
    /* Abandons waits in the pools that a worker process made. TP_ABANDON_EVERYWHERE includes any worker's own. */
    void (*abandon)(tp_seat *seat, tp_abandon_scope scope);
    /* Hands queued tasks to one worker, or to all. Null in a backend whose workers take their own tasks. */
    void (*feed)(tp_pool *pool, bool all);
    /* Collects outcomes while the owner spins. Null if the workers end their tasks themselves. */
    void (*collect)(tp_pool *pool);
    /* Adds a worker process's gauges to this process's. Null for threads. */
    void (*fold_gauges)(tp_seat *seat);
    /* Tells a worker with lanes to ask for a task. Null if waking the seat's waiter does that. */
    void (*announce)(tp_seat *seat);
} tp_backend;

/* Tasks are counted in items. */
typedef struct {
    int64_t workers;
    int64_t pending, running, completed, failed, cancelled, restarts, retries;
} tp_stats;

struct tp_seat {
    tp_pool *pool;
    unsigned index;
    tp_control *control;
    void *backend_state, *observer_state;
    /* The seat has no worker. Only in an elastic pool can it get one again. */
    _Atomic bool left;
    /* The worker will take no more tasks. */
    _Atomic bool is_leaving;
    /* 0, or one more than the generation under which it broke: see health.h. */
    _Atomic uint64_t broken_under;
    /* The latest generation under which its worker has started, or failed to, and then asked for a task. */
    _Atomic uint32_t started_under;
    tp_list_node sleeper;
    tp_waiter waiter;
    /* Tasks for this worker alone. They come after everything in the shared queue. Pushing needs the pool's `lock`. */
    tp_queue inbox;
    /* Items whose end came from the owner or the timer while the worker had them. */
    _Atomic int64_t cancelled_running, timed_out;
    /* In an elastic pool: since when its worker has had no task, or one of the states in sizer.h. */
    _Atomic tp_time idle_since;
    /* A free lane has found no task, so the worker is to be woken for the next. */
    _Atomic bool wants_news;
    /* Only the thread that acts for the seat writes the remaining fields. The first three are for lanes.h. */
    tp_seat_lane *lanes;
    unsigned lane, busy_lanes;
    tp_task *task;
    uint32_t run, generation;
    bool spinning;
    /*
     * The seat's task may submit more, so it counts in the pool's `waiting_count`, which keeps other workers from
     * leaving.
     */
    bool keeps_workers;
    /* Why the seat is broken, and whether the owner must be told. Changing the cause needs the pool's `lock`. */
    bool cause_warns;
    tp_failure cause;
    _Atomic int64_t taken, completed, failed, cancelled, given_back;
    TP_LINE_GAP(gap);
};

/* See sizer.h. */
typedef struct {
    tp_thread thread;
    tp_parker parker;
    /* Only the owner uses this. */
    bool has_thread;
    _Atomic bool wants_news, has_left;
    /* This includes the workers that are starting or ending. */
    _Atomic unsigned workers_alive;
} tp_sizer;

struct tp_pool {
    tp_list_node node;
    const tp_backend *backend;
    /* What a worker needs to start. */
    tp_blob *settings;
    tp_submitter *owner;
    /* The pool whose worker owns this one, if in this process; and the owner at the top of that chain. */
    tp_pool *outer;
    tp_waiter *root;
    int64_t queue_size;
    unsigned worker_count, started_count, most_spinners, fork_generation;
    /* For each seat, as in lanes.h. Both are 0 if the seats have no lanes. */
    unsigned lane_count, lane_mask;
    /* An elastic pool has from `min_workers` to `worker_count` workers. Other pools do not use the two limits. */
    bool is_elastic;
    unsigned min_workers;
    tp_time idle_timeout;
    /* Runs on a worker's side just before each task that it took ends. */
    void (*observe)(tp_seat *seat, tp_task *task, tp_phase phase);
    void *observer_state;
    /* The profile that gets the pool's samples. Guarded by TP_LOCK_METRICS. */
    struct tp_profile *profile;
    /* The pool's node in the list of pools whose outcomes the owner's thread collects. */
    tp_list_node collected;
    /* When the owner wants the pool to have ended. It is 0 once the pool is aborted. */
    tp_time ends_by;
    bool uses_timers;
    /* An actor's pool has one worker. Its owner submits as the guests do, so that all calls keep their order. */
    bool is_actor;
    _Atomic bool has_submitting_tasks;
    _Atomic bool closed, aborted, draining, owner_wants_room, owes_warning;
    /* The observer may have to wait, so the owner leaves the collecting of outcomes to other threads. */
    _Atomic bool observer_is_behind;
    _Atomic uint32_t generation;
    /* See ready.h and waiting.h. They change only for tasks that have a schedule. */
    _Atomic uint64_t ready_turn, waiting_count;
    TP_LINE_GAP(before_owner);
    _Atomic int64_t submitted, submitted_by_guests, cancelled_queued, restarts;
    /* Only the owner uses these: the last task's sequence, and the number of cancellations since the last sweep. */
    uint64_t last_sequence, cancelled_since_sweep;
    /* For backend/process/parent/rest.c: the seat that last ran a burst of tiny tasks, and when it last ended one. */
    _Atomic(tp_seat *) burst_seat;
    _Atomic tp_time burst_seen_at;
    tp_queue queue;
    /* Guests' tasks, and those whose worker died before it began them. They come first. Pushing needs `lock`. */
    tp_queue side_queue;
    _Atomic unsigned spinners, sleeper_count;
    TP_LINE_GAP(before_lock);
    /* Guards the fields from here to the seats. */
    tp_mutex lock;
    tp_list sleepers;
    tp_handle *latest_environment;
    uint64_t last_guest_sequence;
    /* Guests that are inside a call. Joining waits for them, since they use the seats. */
    _Atomic unsigned guests_inside;
    /* The failure that `owes_warning` is about, and the `broken_under` of the last seat that set it. */
    tp_failure warning;
    uint64_t warned_under;
    _Atomic unsigned workers_present;
    /* The owner's reference, and that of its address. */
    _Atomic unsigned references;
    /* For an actor: the call that its worker waits for, and the actor that has it. Guarded by TP_LOCK_GUESTS. */
    tp_task *awaited_call;
    tp_pool *awaited_actor;
    TP_LINE_GAP(before_schedules);
    /* From here to the seats, writing needs the schedules' lock. */
    tp_list waiting;
    tp_ranking ready, backoffs;
    uint64_t schedules_entered;
    /* `failed_waiting` counts the items that failed because an input had. */
    _Atomic int64_t ready_count, backoff_count, retries, failed_waiting;
    _Atomic(tp_waker *) waker;
    bool has_joined_waker;
    TP_LINE_GAP(before_sizer);
    tp_sizer sizer;
    TP_LINE_GAP(before_seats);
    tp_seat seats[];
};

/* Whether a task waits for any worker. */
static inline bool tp_pool_has_queued(tp_pool *pool)
{
    return !tp_queue_is_empty(&pool->queue) || !tp_queue_is_empty(&pool->side_queue) || atomic_load(&pool->ready_turn);
}

/* Whether only a running task can still add to the queues. Read it before them. */
static inline bool tp_pool_is_running_out(tp_pool *pool)
{
    return atomic_load(&pool->closed) && atomic_load(&pool->waiting_count) == 0;
}

/* Any thread. False if memory ran out. */
static inline bool tp_seat_push(tp_seat *seat, tp_task *task)
{
    tp_mutex_lock(&seat->pool->lock);
    bool is_pushed = tp_queue_push(&seat->inbox, task);
    tp_mutex_unlock(&seat->pool->lock);
    return is_pushed;
}

/* Any thread. */
static inline void tp_pool_wake_owner(tp_pool *pool)
{
    tp_waiter_wake(pool->owner->completions->waiter);
}

/* Any thread, after a change that may have made room in a bounded queue. */
static inline void tp_pool_offer_room(tp_pool *pool)
{
    if (pool->queue_size != TP_QUEUE_UNBOUNDED && atomic_exchange(&pool->owner_wants_room, false)) {
        tp_pool_wake_owner(pool);
    }
}

/* The caller fills in the fields up to `observer_state`, then starts it. */
tp_pool *tp_pool_create(unsigned worker_count);
/* Returns 0 or an errno value. Either way the pool must be closed and joined. */
int tp_pool_start(tp_pool *pool);
/* The workers leave once the queue is empty. */
void tp_pool_close(tp_pool *pool);
/* The same for any thread. Without `may_feed` it takes no lock of a backend, and a worker process leaves a little
 * later. */
void tp_pool_close_as_guest(tp_pool *pool, bool may_feed);
/* Closes, cancels what is queued and stops what runs. */
void tp_pool_abort(tp_pool *pool);
/* Call this once no worker is present. */
void tp_pool_join(tp_pool *pool);
/* Any thread may call this. Releasing the last reference frees the pool. */
void tp_pool_release(tp_pool *pool);
void tp_pool_reload(tp_pool *pool);

/* A null seat means any worker. False if memory ran out. Here and for a guest, the task may have a schedule. */
bool tp_pool_submit(tp_pool *pool, tp_task *task, tp_seat *seat);
/*
 * For a guest, which has set the task's `submitter`. It ignores the queue's size. With `is_from_task` the guest is a
 * task that this pool is running, and so may submit after the pool has closed. Returns 0, ENOMEM, or EPIPE if the pool
 * takes no more.
 */
int tp_pool_submit_as_guest(tp_pool *pool, tp_task *task, bool is_from_task);
/* Moves the draft into a batch as one more item, unless a worker has taken the batch. */
bool tp_pool_add_item(tp_pool *pool, tp_task *batch, tp_draft *item);
bool tp_pool_has_room(tp_pool *pool);
/* For the task's submitter, which may be a guest. False if the task had ended. */
bool tp_pool_cancel(tp_pool *pool, tp_task *task);
/* Asks a running batch to give back the items that it has not begun. False if it is not running. */
bool tp_pool_split(tp_pool *pool, tp_task *batch);
/* Counts items that were cancelled before they were queued. */
void tp_pool_count_cancelled(tp_pool *pool, int64_t items);
/* Any thread. */
tp_stats tp_pool_stats(tp_pool *pool);

void tp_pool_set_environment(tp_pool *pool, tp_handle *environment);
/* Any thread. Returns a new reference. */
tp_handle *tp_pool_environment(tp_pool *pool);

/* The started and not yet joined pools of this process, under TP_LOCK_POOLS. Any thread. */
void tp_pools_visit(void (*visit)(tp_pool *pool, void *context), void *context);

#endif
