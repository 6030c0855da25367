#include "worker/block.h"

#include "base/fork.h"
#include "engine/frames.h"
#include "observe/meter.h"
#include "sched/deadlock.h"
#include "worker/worker.h"

/* The top thread looks for deadlocks, and for signals that came just before it parked, this often. */
#define FIRST_SLICE (2 * TP_MILLISECOND)
#define LONGEST_SLICE (100 * TP_MILLISECOND)

typedef struct {
    const tp_condition *condition;
    void *context;
    /* Null while no stop can end the wait. */
    tp_stopper *stopper;
    bool is_ready;
} wait;

static _Thread_local struct {
    tp_waiter own_waiter;
    bool has_own_waiter;
    tp_list collected;
} thread;

static tp_waiter *this_waiter(void)
{
    if (tp_this_worker) {
        return tp_this_worker->link->waiter;
    }
    if (TP_UNLIKELY(!thread.has_own_waiter)) {
        tp_parker_init(&thread.own_waiter.parker);
        thread.has_own_waiter = true;
    }
    return &thread.own_waiter;
}

void tp_block_own_pool(tp_pool *pool)
{
    pool->owner = this_waiter();
    pool->parent = tp_this_worker ? tp_this_worker->link->pool : NULL;
    pool->root = pool->parent ? pool->parent->root : pool->owner;
    if (pool->transport->collect) {
        tp_list_append(&thread.collected, &pool->collected);
    }
}

void tp_block_disown_pool(tp_pool *pool)
{
    if (tp_list_holds(&thread.collected, &pool->collected)) {
        tp_list_remove(&thread.collected, &pool->collected);
    }
}

void tp_block_collect(void)
{
    TP_LIST_FOREACH (&thread.collected, node) {
        tp_pool *pool = TP_CONTAINER_OF(node, tp_pool, collected);
        if (pool->fork_generation == tp_fork_generation) {
            pool->transport->collect(pool);
        }
    }
}

void tp_watch_nothing(void *context, tp_waiter *waiter)
{
    (void)context;
    (void)waiter;
}

/* A stop comes first: a cancelled task must not take a value that was sent after its cancellation. */
static bool should_wake(void *context)
{
    wait *state = context;
    if (state->stopper && tp_stop_is_wanted(state->stopper)) {
        return true;
    }
    state->is_ready = state->condition->ready(state->context);
    return state->is_ready;
}

static bool collect_and_check(void *context)
{
    tp_block_collect();
    return should_wake(context);
}

static void watch(void *context, tp_waiter *waiter)
{
    wait *state = context;
    state->condition->watch(state->context, waiter);
}

bool tp_block_is_interrupted(void)
{
    /* A wait is inside a function or a destructor, and either may throw. */
    if (tp_this_worker && tp_worker_attend(tp_this_worker, EG(current_execute_data))) {
        tp_frames_unwind();
    }
    return EG(exception) != NULL;
}

void tp_block_guard_receive(tp_channel_call *call)
{
    tp_worker *worker = tp_this_worker;
    /* A finally block of the stopped task may receive again. */
    call->number = worker && !TP_PEEK(worker->stopper.noticed_at) ? TP_PEEK(worker->stopper.run) : 0;
    call->stop_run = call->number ? &worker->link->control->stop_run : NULL;
}

/* Other scripts are spared the call in each wait. */
static _Atomic bool has_signal_handlers;
static zif_handler original_signal;

static ZEND_NAMED_FUNCTION(noted_signal)
{
    has_signal_handlers = true;
    original_signal(INTERNAL_FUNCTION_PARAM_PASSTHRU);
}

void tp_block_startup(void)
{
    original_signal = tp_replace_builtin("pcntl_signal", noted_signal);
    tp_sleep_startup();
}

bool tp_block_dispatch_signals(void)
{
    zval result;
    if (TP_LIKELY(!TP_PEEK(has_signal_handlers)) || !EG(active) || EG(exception)) {
        return true;
    }
    if (tp_call_builtin("pcntl_signal_dispatch", &result, 0, NULL)) {
        zval_ptr_dtor(&result);
    }
    return !EG(exception);
}

static bool spin(wait *state, tp_waiter *waiter)
{
    tp_blocked_on blocked_on = state->condition->blocked_on;
    /* In a worker process, each look at a channel is a call to the submitter. */
    bool is_worth_it = blocked_on == TP_BLOCKED_ON_POOL || (blocked_on == TP_BLOCKED_ON_CHANNEL && !tp_upstream);
    return is_worth_it && tp_spin(&waiter->spinner, thread.collected.first ? collect_and_check : should_wake, state);
}

/* True if it abandoned some waits, or tried to. */
static bool break_deadlock(wait *state, tp_waiter *waiter)
{
    if (!tp_family_is_stuck(waiter) || should_wake(state)) {
        return false;
    }
    return tp_family_abandon_waits(waiter, false);
}

static tp_wait_result park_until_ready(wait *state, tp_waiter *waiter, tp_time deadline)
{
    tp_worker *worker = tp_this_worker;
    const tp_condition condition = {should_wake, watch, state->condition->blocked_on};
    bool open_ended = deadline == TP_NEVER && (!worker || worker->stopper.deadline == TP_NEVER);
    for (tp_time slice = FIRST_SLICE; !state->is_ready; slice = TP_MIN(slice * 2, LONGEST_SLICE)) {
        if (tp_block_is_interrupted()) {
            return TP_WAIT_INTERRUPTED;
        }
        /* A stop that is wanted and was not delivered is giving a finally block its time. */
        state->stopper = worker && !worker->stopper.noticed_at && EG(current_execute_data) ? &worker->stopper : NULL;
        tp_time now = tp_now();
        tp_time until = worker ? deadline : TP_MIN(deadline, now + slice);
        if (now >= deadline) {
            return TP_WAIT_TIMED_OUT;
        }
        if (tp_wait_round(waiter, &condition, state, until, open_ended)) {
            continue;
        }
        if (atomic_exchange(&waiter->abandoned, false) && open_ended && condition.blocked_on == TP_BLOCKED_ON_CHANNEL) {
            return TP_WAIT_ABANDONED;
        }
        if (zend_atomic_bool_load_ex(&EG(timed_out))) {
            zend_timeout();
        }
        tp_block_dispatch_signals();
        if (!worker && open_ended && !EG(exception) && tp_now() >= until && break_deadlock(state, waiter)) {
            slice = FIRST_SLICE / 4;
        }
    }
    return TP_WAIT_READY;
}

tp_wait_result tp_block(const tp_condition *condition, void *context, tp_time deadline)
{
    tp_worker *worker = tp_this_worker;
    tp_waiter *waiter = this_waiter();
    wait state = {condition, context, worker && !worker->stopper.noticed_at ? &worker->stopper : NULL, false};
    /* Before the first look, so that a handler that throws loses no value. */
    if (!tp_block_dispatch_signals()) {
        return TP_WAIT_INTERRUPTED;
    }
    if (collect_and_check(&state) && state.is_ready) {
        return TP_WAIT_READY;
    }
    tp_time start = worker || deadline != TP_NEVER ? tp_now() : 0;
    if (start < deadline) {
        spin(&state, waiter);
    }
    TP_POKE(waiter->abandoned, false);
    tp_wait_result result = park_until_ready(&state, waiter, deadline);
    if (worker && condition->blocked_on != TP_NOT_BLOCKED) {
        tp_meter_add_wait(tp_now() - start);
    }
    return result;
}

void tp_block_quietly(const tp_condition *condition, void *context)
{
    while (!tp_wait_round(this_waiter(), condition, context, TP_NEVER, false)) {
    }
}
