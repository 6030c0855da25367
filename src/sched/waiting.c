#include "sched/waiting.h"

#include "base/alloc.h"
#include "sched/idle.h"
#include "sched/inputs.h"
#include "sched/ready.h"

/* About a century, so that adding the time of day cannot overflow. */
#define LONGEST_BACKOFF (TP_NEVER / 3)

struct tp_waker {
    tp_thread thread;
    tp_parker parker;
    /* Both are guarded by the schedules' lock. */
    bool must_feed, must_stop;
};

/* The state of one pass, which lasts from taking the schedules' lock to releasing it. */
typedef struct {
    /* The schedules of ended tasks whose dependents have yet to hear of it. A list, since a chain can be long. */
    tp_list ended;
    /* The first task that becomes ready in this pool needs no wake-up, since the caller sees to it. */
    tp_pool *taker;
} step;

static tp_schedule *schedule_at(tp_list_node *node)
{
    return TP_CONTAINER_OF(node, tp_schedule, node);
}

static void wake_workers(tp_pool *pool, bool all)
{
    TP_ASSERT(pool);
    tp_waker *waker = pool->waker;
    if (!pool->backend->feed) {
        (all ? tp_idle_wake_all : tp_idle_wake_one)(pool);
    } else if (waker && !waker->must_feed) {
        waker->must_feed = true;
        tp_unpark(&waker->parker);
    }
}

static void unlist(tp_schedule *schedule)
{
    tp_list_remove(&schedule->pool->waiting, &schedule->node);
    for (uint32_t i = 0; i < schedule->input_count; i++) {
        tp_input_unlink(&schedule->inputs[i]);
    }
}

static void count_down(tp_pool *pool)
{
    if (atomic_fetch_sub(&pool->waiting_count, 1) == 1 && atomic_load(&pool->closed)) {
        wake_workers(pool, true);
    }
}

void tp_waiting_count_down(tp_pool *pool)
{
    if (atomic_fetch_sub(&pool->waiting_count, 1) == 1 && atomic_load(&pool->closed)) {
        tp_schedules_lock();
        wake_workers(pool, true);
        tp_schedules_unlock();
    }
}

/* For a task that is not listed. It may have been cancelled since it became TP_QUEUED. */
static void end_unlisted(step *state, tp_task *task, tp_phase from, tp_phase to)
{
    tp_pool *pool = task->schedule->pool;
    _Atomic int64_t *counter = to == TP_CANCELLED ? &pool->cancelled_queued : &pool->failed_waiting;
    /* Counted first, so that a submitter that sees the end finds it counted. */
    *counter += task->items;
    if (tp_task_end_alone(task, from, to, 0)) {
        if (tp_task_state(task) & TP_TASK_KEPT_BY_DEPENDENTS) {
            tp_list_append(&state->ended, &task->schedule->node);
        }
    } else {
        *counter -= task->items;
    }
    tp_task_release(task, TP_TASK_KEPT_BY_WORKER);
    tp_pool_offer_room(pool);
    count_down(pool);
}

static void end_without_running(step *state, tp_schedule *schedule, tp_phase phase)
{
    tp_pool *pool = schedule->pool;
    if (schedule->ranking) {
        tp_ranking_remove(&pool->backoffs, &schedule->rank);
        schedule->ranking = NULL;
        pool->backoff_count--;
    }
    unlist(schedule);
    tp_message_free(&schedule->task->arguments);
    end_unlisted(state, schedule->task, TP_WAITING, phase);
}

static void make_ready(step *state, tp_schedule *schedule)
{
    tp_pool *pool = schedule->pool;
    tp_seat *seat = schedule->seat;
    tp_task *task = schedule->task;
    unlist(schedule);
    task->submitted_at = tp_now();
    task->state &= ~(uint32_t)TP_TASK_PHASE;
    if (!seat) {
        tp_ready_add(schedule);
    } else if (!tp_seat_push(seat, task)) {
        end_unlisted(state, task, TP_QUEUED, TP_REFUSED);
        return;
    }
    if (state->taker == pool && !seat) {
        state->taker = NULL;
    } else {
        wake_workers(pool, seat != NULL);
    }
    count_down(pool);
}

static void tell_dependents(step *state, tp_task *source)
{
    for (tp_input *input = NULL; (input = source->dependents);) {
        tp_input_unlink(input);
        tp_phase phase = tp_input_receive(input, source);
        if (input->schedule->gate) {
            if (phase != TP_RETURNED || !input->schedule->inputs_missing) {
                input->schedule->let_pass(input->schedule, (int)phase);
            }
        } else if (phase != TP_RETURNED) {
            end_without_running(state, input->schedule, phase);
        } else if (!input->schedule->inputs_missing) {
            make_ready(state, input->schedule);
        }
    }
    tp_task_release(source, TP_TASK_KEPT_BY_DEPENDENTS);
}

static void complete(step *state)
{
    for (tp_list_node *node = NULL; (node = state->ended.first);) {
        tp_list_remove(&state->ended, node);
        tell_dependents(state, schedule_at(node)->task);
    }
}

void tp_waiting_pass_on(tp_task *input, tp_pool *taker)
{
    step state = {.taker = taker};
    tp_schedules_lock();
    tell_dependents(&state, input);
    complete(&state);
    tp_schedules_unlock();
}

static void pass_on_without_taker(tp_task *input)
{
    tp_waiting_pass_on(input, NULL);
}

/* Returns when the next backoff ends. */
static tp_time end_backoffs(tp_pool *pool)
{
    step state = {0};
    tp_time now = tp_now();
    for (tp_rank *first = NULL; (first = pool->backoffs.first) && first->key <= now;) {
        tp_schedule *schedule = TP_CONTAINER_OF(first, tp_schedule, rank);
        tp_ranking_remove(&pool->backoffs, first);
        schedule->ranking = NULL;
        make_ready(&state, schedule);
        /* The count falls last, so that a search for deadlocks sees either the backoff or a worker that was woken. */
        pool->backoff_count--;
    }
    complete(&state);
    return pool->backoffs.first ? pool->backoffs.first->key : TP_NEVER;
}

static void run_waker(void *argument)
{
    tp_pool *pool = argument;
    tp_schedules_lock();
    tp_waker *waker = pool->waker;
    while (!waker->must_stop) {
        tp_time until = end_backoffs(pool);
        bool must_feed = waker->must_feed;
        waker->must_feed = false;
        tp_schedules_unlock();
        if (must_feed) {
            tp_idle_wake_all(pool);
        }
        tp_park(&waker->parker, until);
        tp_schedules_lock();
    }
    tp_schedules_unlock();
}

static void free_waker(tp_waker *waker)
{
    tp_parker_destroy(&waker->parker);
    tp_free(TP_MEM_SCHEDULER, waker, sizeof(*waker));
}

bool tp_waiting_prepare(tp_pool *pool, const tp_schedule *schedule)
{
    if (pool->waker || !(pool->backend->feed || schedule->options.backoff)) {
        return true;
    }
    tp_schedules_lock();
    /* A guest may come after the pool has been joined, and is then refused by the caller. */
    bool is_ready = pool->waker || pool->has_joined_waker;
    if (!is_ready) {
        tp_waker *waker = tp_alloc_or_abort(TP_MEM_SCHEDULER, sizeof(*waker));
        tp_parker_init(&waker->parker);
        is_ready = tp_thread_start(&waker->thread, TP_SERVICE_STACK_SIZE, run_waker, pool) == 0;
        if (is_ready) {
            pool->waker = waker;
        } else {
            free_waker(waker);
        }
    }
    tp_schedules_unlock();
    return is_ready;
}

tp_phase tp_waiting_link_inputs(tp_schedule *schedule)
{
    tp_phase phase = TP_RETURNED;
    if (!tp_on_input_ended) {
        tp_on_input_ended = pass_on_without_taker;
    }
    for (uint32_t i = 0; i < schedule->input_count && phase == TP_RETURNED; i++) {
        tp_input *input = &schedule->inputs[i];
        input->schedule = schedule;
        if (input->task && !tp_input_link(input)) {
            phase = tp_input_receive(input, input->task);
            input->task = NULL;
        }
    }
    return phase;
}

void tp_waiting_enter(tp_pool *pool, tp_task *task, tp_seat *seat)
{
    step state = {.taker = pool};
    tp_schedule *schedule = task->schedule;
    schedule->task = task;
    schedule->pool = pool;
    schedule->seat = seat;
    /* Guests' tasks come before the owner's queue, as their plain ones do. */
    schedule->queue_position = task->submitter == pool->owner ? TP_PEEK(pool->queue.tail) : 0;
    TP_POKE(task->state, TP_PEEK(task->state) | TP_WAITING | TP_TASK_KEPT_BY_WORKER);
    tp_schedules_lock();
    schedule->rank.order = pool->schedules_entered++;
    tp_list_append(&pool->waiting, &schedule->node);
    tp_phase phase = atomic_load(&pool->aborted) ? TP_CANCELLED : tp_waiting_link_inputs(schedule);
    if (phase != TP_RETURNED) {
        end_without_running(&state, schedule, phase);
    } else if (!schedule->inputs_missing) {
        make_ready(&state, schedule);
    }
    complete(&state);
    tp_schedules_unlock();
    if (!state.taker) {
        tp_idle_wake_one(pool);
    }
}

bool tp_waiting_would_retry(const tp_task *task, tp_phase phase, bool is_retried_throwable)
{
    const tp_schedule *schedule = task->schedule;
    return schedule && schedule->retries_used < schedule->options.retries &&
           (phase == TP_THREW ? is_retried_throwable : (schedule->options.retried_phases >> phase & 1) != 0);
}

static tp_time next_backoff(const tp_schedule *schedule)
{
    tp_time backoff = schedule->options.backoff;
    for (uint32_t i = 0; i < schedule->retries_used && backoff && backoff < LONGEST_BACKOFF; i++) {
        backoff *= 2;
    }
    return TP_MIN(backoff, LONGEST_BACKOFF);
}

static void begin_backoff(tp_schedule *schedule, tp_time backoff)
{
    tp_pool *pool = schedule->pool;
    schedule->rank.key = tp_now() + backoff;
    schedule->ranking = &pool->backoffs;
    tp_ranking_add(&pool->backoffs, &schedule->rank);
    pool->backoff_count++;
    if (pool->backoffs.first == &schedule->rank) {
        tp_unpark(&pool->waker->parker);
    }
}

static bool take_back(tp_task *task)
{
    uint32_t state = tp_task_state(task);
    while (tp_phase_of(state) == TP_RUNNING) {
        uint32_t waiting = (state & ~(uint32_t)(TP_TASK_PHASE | TP_TASK_STARTED)) | TP_WAITING;
        if (atomic_compare_exchange_weak(&task->state, &state, waiting)) {
            return true;
        }
    }
    return false;
}

bool tp_waiting_retry(tp_seat *seat, tp_task *task, bool takes_next)
{
    tp_pool *pool = seat->pool;
    tp_schedule *schedule = task->schedule;
    step state = {.taker = takes_next ? pool : NULL};
    tp_schedules_lock();
    bool is_taken = take_back(task);
    if (is_taken) {
        bool is_aborted = atomic_load(&pool->aborted);
        tp_time backoff = next_backoff(schedule);
        if (task == seat->task) {
            seat->task = NULL;
        }
        TP_BUMP(seat->taken, -(int64_t)task->items);
        schedule->has_expired = false;
        schedule->retries_used++;
        pool->retries += !is_aborted;
        pool->waiting_count++;
        tp_list_append(&pool->waiting, &schedule->node);
        if (is_aborted) {
            end_without_running(&state, schedule, TP_CANCELLED);
        } else if (backoff) {
            begin_backoff(schedule, backoff);
        } else {
            make_ready(&state, schedule);
        }
        complete(&state);
    }
    tp_schedules_unlock();
    return is_taken;
}

bool tp_waiting_cancel(tp_task *task)
{
    step state = {0};
    tp_schedules_lock();
    bool is_waiting = tp_task_phase(task) == TP_WAITING;
    if (is_waiting) {
        end_without_running(&state, task->schedule, TP_CANCELLED);
        complete(&state);
    }
    tp_schedules_unlock();
    return is_waiting;
}

void tp_waiting_cancel_all(tp_pool *pool)
{
    step state = {0};
    tp_schedules_lock();
    /* The last task is cancelled first, so that each one's error names that task, and not one of its inputs. */
    while (pool->waiting.last) {
        end_without_running(&state, schedule_at(pool->waiting.last), TP_CANCELLED);
    }
    complete(&state);
    tp_schedules_unlock();
}

void tp_waiting_join(tp_pool *pool)
{
    tp_schedules_lock();
    TP_ASSERT(!pool->waiting.first && !pool->ready.first && pool->waiting_count == 0);
    tp_waker *waker = pool->waker;
    pool->has_joined_waker = true;
    if (waker) {
        waker->must_stop = true;
    }
    tp_schedules_unlock();
    if (waker) {
        tp_unpark(&waker->parker);
        tp_thread_join(&waker->thread);
        pool->waker = NULL;
        free_waker(waker);
    }
}
