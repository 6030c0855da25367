#include "wait/block.h"

#include "base/fork.h"
#include "engine/frames.h"
#include "engine/unwind.h"
#include "observe/meter.h"
#include "sched/deadlock.h"
#include "wait/signals.h"

/*
 * A thread that is not a worker parks in slices, which double from the first to the longest. After each slice it looks
 * for a deadlock, and for a signal that arrived just before it parked.
 */
#define FIRST_SLICE (2 * TP_MILLISECOND)
#define LONGEST_SLICE (100 * TP_MILLISECOND)
/* How long a thread parks before it tries again to keep up with a chain that has been moving. */
#define CHAIN_PAUSE (200 * TP_MICROSECOND)
/* A wait is not treated as a deadlock if its own timeout, or its task's, will end it within this time. */
#define SHORT_WAIT TP_SECOND
/* How long a fiber may go on spinning, or taking results that are ready, before it lets other fibers run. */
#define LONGEST_TURN (500 * TP_MICROSECOND)

typedef struct {
    const tp_condition *condition;
    void *context;
    /* The worker whose stop would end this wait. Null outside a worker, and while the task may not be stopped. */
    const tp_waiting_worker *stoppable;
    bool is_ready;
    /* What count_waiting() last gave. */
    uint64_t waiting;
    /* When the wait is to return although its caller will wait again; or TP_NEVER. */
    tp_time pause_at;
    /* As for tp_block_in_queue(), or null. */
    const void *queue;
    bool may_suspend;
} wait;

static _Thread_local struct {
    const tp_waiting_worker *worker;
    tp_waiter own_waiter;
    bool has_own_waiter;
    tp_list collected, collectors;
    /* For waits that suspend: when the turn of the fiber that was last resumed ends, and their spinner. */
    tp_time turn_ends_at;
    tp_spinner fiber_spinner;
    bool is_parking;
    tp_deadlock_search search;
} thread;

/*
 * Null outside a worker, and also in a process that a task forked: the task's stops do not apply to that process, and
 * its pools are not nested in the worker's.
 */
static const tp_waiting_worker *this_worker(void)
{
    const tp_waiting_worker *worker = thread.worker;
    return worker && worker->fork_generation == tp_fork_generation ? worker : NULL;
}

void tp_block_enter_worker(const tp_waiting_worker *worker)
{
    thread.worker = worker;
}

tp_waiter *tp_block_waiter(void)
{
    if (this_worker()) {
        return this_worker()->waiter;
    }
    if (TP_UNLIKELY(!thread.has_own_waiter)) {
        tp_parker_init(&thread.own_waiter.parker);
        thread.has_own_waiter = true;
    }
    return &thread.own_waiter;
}

void tp_block_own_pool(tp_pool *pool)
{
    pool->outer = this_worker() ? this_worker()->pool : NULL;
    pool->root = pool->outer ? pool->outer->root : tp_block_waiter();
    if (pool->backend->collect) {
        tp_list_append(&thread.collected, &pool->collected);
    }
}

void tp_block_disown_pool(tp_pool *pool)
{
    if (tp_list_holds(&thread.collected, &pool->collected)) {
        tp_list_remove(&thread.collected, &pool->collected);
    }
}

void tp_block_add_collector(tp_collector *collector)
{
    collector->fork_generation = tp_fork_generation;
    tp_list_append(&thread.collectors, &collector->node);
}

void tp_block_remove_collector(tp_collector *collector)
{
    tp_list_remove(&thread.collectors, &collector->node);
}

/* Returns whether outcomes are still to come from outside this process. */
static bool stop_collecting(void)
{
    bool expects_more = false;
    TP_LIST_FOREACH (&thread.collectors, node) {
        tp_collector *collector = (tp_collector *)node;
        expects_more |= collector->fork_generation == tp_fork_generation && collector->stop_collecting(collector);
    }
    return expects_more;
}

static void collect(void)
{
    TP_LIST_FOREACH (&thread.collectors, node) {
        tp_collector *collector = (tp_collector *)node;
        if (collector->fork_generation == tp_fork_generation) {
            collector->collect(collector);
        }
    }
    TP_LIST_FOREACH (&thread.collected, node) {
        tp_pool *pool = TP_CONTAINER_OF(node, tp_pool, collected);
        if (pool->fork_generation == tp_fork_generation) {
            pool->backend->collect(pool);
        }
    }
}

void tp_block_collect(void)
{
    collect();
    if (TP_UNLIKELY(tp_this_runner)) {
        tp_suspensions_dispatch();
    }
}

static bool is_in_lane(void)
{
    return tp_this_scheduler && tp_this_scheduler->is_for_lanes;
}

static void give_lanes_a_turn(void *unused)
{
    (void)unused;
    bool was_parking = thread.is_parking;
    thread.is_parking = true;
    zend_try
    {
        tp_suspensions_dispatch();
    }
    zend_catch
    {
        thread.is_parking = was_parking;
        zend_bailout();
    }
    zend_end_try();
    thread.is_parking = was_parking;
}

bool tp_block_is_parking(void)
{
    return thread.is_parking;
}

void tp_watch_nothing(void *context, tp_waiter *waiter)
{
    (void)context;
    (void)waiter;
}

/* The stop is checked first, because a cancelled task must not take a value that was sent after its cancellation. */
static bool should_wake(void *context)
{
    wait *state = context;
    if (state->stoppable && state->stoppable->is_stop_wanted()) {
        return true;
    }
    state->is_ready = state->condition->ready(state->context);
    return state->is_ready;
}

static bool collect_and_check(void *context)
{
    collect();
    return should_wake(context);
}

static void watch(void *context, tp_waiter *waiter)
{
    wait *state = context;
    state->condition->watch(state->context, waiter);
}

bool tp_block_is_interrupted(void)
{
    /* Unwinding is safe here, because a wait is always inside a function or a destructor, and both may throw. */
    if (this_worker() && this_worker()->attend()) {
        tp_unwind();
    }
    return EG(exception) != NULL;
}

static const tp_waiting_worker *if_stoppable(const tp_waiting_worker *worker)
{
    return worker && worker->may_stop_now() ? worker : NULL;
}

void tp_block_guard(tp_channel_call *call)
{
    const tp_waiting_worker *worker = this_worker();
    call->number = if_stoppable(worker) ? TP_PEEK(*worker->run) : 0;
    call->stop_run = call->number ? tp_stop_slot(worker->control, call->number) : NULL;
}

static bool spin(wait *state, tp_spinner *spinner)
{
    tp_blocked_on blocked_on = state->condition->blocked_on;
    /* A child does not spin on a channel here, because each check could be a call to the parent. */
    bool is_worth_it = blocked_on == TP_BLOCKED_ON_POOL || (blocked_on == TP_BLOCKED_ON_CHANNEL && !tp_parent);
    bool (*ready)(void *) = thread.collected.first || thread.collectors.first ? collect_and_check : should_wake;
    /* Nor does a thread that has lanes, since one of those may be what it waits for. */
    return is_worth_it && !tp_this_runner && (tp_parent ? tp_parent->spin : tp_spin)(spinner, ready, state);
}

/* The tasks that wait for an input or a backoff in this thread's process pools. */
static uint64_t count_waiting(void)
{
    uint64_t count = 0;
    TP_LIST_FOREACH (&thread.collected, node) {
        count += TP_PEEK(TP_CONTAINER_OF(node, tp_pool, collected)->waiting_count);
    }
    return count;
}

static bool is_ready_or_has_moved(void *context)
{
    return collect_and_check(context) || count_waiting() < ((wait *)context)->waiting;
}

/*
 * A child hands an outcome over several times faster to a spinning submitter than to its supervisor. So a thread that
 * waits while a chain of short tasks runs spins for as long as the chain moves. Returns the time until which it may
 * park: none at all if the chain is still moving, and not long if it may move again.
 */
static tp_time spin_along_chains(wait *state, tp_spinner *spinner, tp_time until)
{
    bool is_moving = count_waiting() < state->waiting;
    tp_time pause_at = TP_MIN(until, tp_now() + FIRST_SLICE);
    for (state->waiting = count_waiting(); is_moving && state->waiting; state->waiting = count_waiting()) {
        if (!tp_spin(spinner, is_ready_or_has_moved, state)) {
            return TP_MIN(until, tp_now() + CHAIN_PAUSE);
        }
        if (state->is_ready || count_waiting() >= state->waiting || tp_now() >= pause_at) {
            return 0;
        }
    }
    return until;
}

static tp_deadlock_verdict resolve(tp_waiter *waiter, tp_stuck_report *workers, tp_blocked_on script)
{
    /* A signal handler may serve a channel. */
    workers->may_end_by_itself |=
        TP_MAX(workers->blocked_on, script) == TP_BLOCKED_ON_CHANNEL && tp_signals_have_handlers();
    return tp_family_resolve(waiter, workers, &thread.search);
}

static const char *explain_deadlock(const tp_stuck_report *workers, tp_blocked_on script)
{
    if (TP_MAX(workers->blocked_on, script) != TP_BLOCKED_ON_CHANNEL) {
        return "Deadlock: this wait can never end, because tasks and actors wait for each other in a circle";
    }
    if (workers->blocked_on != TP_BLOCKED_ON_CHANNEL) {
        return "Deadlock: the script waits for a channel, and no task is running that could serve it";
    }
    return workers->has_queued ? "Deadlock: this wait can never end, because running tasks wait for a channel, and "
                                 "the queued tasks have no free worker"
                               : "Deadlock: this wait can never end, because running tasks wait for a channel that "
                                 "nobody is left to serve or close";
}

/*
 * Acts if every thread that could end this wait is blocked too, and may throw. Returns whether the next look should
 * come soon.
 */
static bool break_deadlock(wait *state, tp_waiter *waiter)
{
    tp_stuck_report report = {0};
    if (!tp_family_is_stuck(waiter, &report) || should_wake(state)) {
        return false;
    }
    tp_deadlock_verdict verdict = resolve(waiter, &report, state->condition->blocked_on);
    if (verdict == TP_DEADLOCK_CERTAIN) {
        zend_throw_error(NULL, "%s", explain_deadlock(&report, state->condition->blocked_on));
    }
    return verdict == TP_DEADLOCK_ENDING;
}

static tp_self_waking self_waking(const wait *state, tp_time deadline)
{
    if (deadline != TP_NEVER) {
        return TP_WAKES_LATER;
    }
    return state->pause_at == TP_NEVER ? TP_WAKES_NEVER : TP_WAKES_TO_POLL;
}

/* As tp_wait_round(), and tells the search for deadlocks whether the thread will wake by itself. */
static bool park_once(wait *state, tp_waiter *waiter, tp_time deadline, tp_time until, bool open_ended)
{
    const tp_condition condition = {should_wake, watch, state->condition->blocked_on};
    TP_POKE(waiter->self_waking, self_waking(state, deadline));
    bool should_look = tp_wait_round(waiter, &condition, state, until, open_ended);
    TP_POKE(waiter->self_waking, TP_WAKES_NEVER);
    return should_look;
}

static void refuse_if_forked(unsigned generation)
{
    if (generation != tp_fork_generation && !EG(exception)) {
        zend_throw_exception(tp_errors.closed_exception, "The wait belongs to the process that forked this one", 0);
    }
}

static tp_wait_result park_until_ready(wait *state, tp_waiter *waiter, tp_time deadline)
{
    const tp_waiting_worker *worker = this_worker();
    tp_blocked_on blocked_on = state->condition->blocked_on;
    unsigned generation = tp_fork_generation;
    for (tp_time slice = FIRST_SLICE; !state->is_ready; slice = TP_MIN(slice * 2, LONGEST_SLICE)) {
        /* A lane sleeps here if it is running an event loop, which no other task must enter meanwhile. */
        if (TP_UNLIKELY(tp_this_runner) && !EG(exception) && !(is_in_lane() && blocked_on == TP_NOT_BLOCKED)) {
            give_lanes_a_turn(NULL);
        }
        if (tp_block_is_interrupted()) {
            return TP_WAIT_INTERRUPTED;
        }
        state->stoppable = if_stoppable(worker);
        tp_time now = tp_now();
        bool task_ends_soon = worker && TP_PEEK(*worker->deadline) - now <= SHORT_WAIT;
        bool is_long =
            worker && deadline != TP_NEVER && deadline - now > SHORT_WAIT && blocked_on == TP_BLOCKED_ON_CHANNEL;
        bool open_ended =
            !stop_collecting() && !task_ends_soon && (deadline == TP_NEVER || (is_long && worker->control->closed));
        /* Closing a pool does not wake a busy worker, so a worker in a long timed wait parks in slices to notice it. */
        tp_time until = worker && (!is_long || open_ended) ? deadline : TP_MIN(deadline, now + slice);
        until = TP_MIN(until, state->pause_at);
        if (now >= TP_MIN(deadline, state->pause_at)) {
            return tp_this_runner && should_wake(state) && state->is_ready ? TP_WAIT_READY : TP_WAIT_TIMED_OUT;
        }
        if (thread.collected.first && blocked_on == TP_BLOCKED_ON_POOL) {
            until = spin_along_chains(state, &waiter->spinner, until);
        }
        if (state->is_ready || park_once(state, waiter, deadline, until, open_ended)) {
            continue;
        }
        bool is_abandoned = atomic_exchange(&waiter->abandoned, false);
        if (is_abandoned && tp_this_runner) {
            tp_suspensions_abandon_waits();
        }
        if (is_abandoned && open_ended && blocked_on >= TP_BLOCKED_ON_ACTOR) {
            return TP_WAIT_ABANDONED;
        }
        if (zend_atomic_bool_load_ex(&EG(timed_out))) {
            zend_timeout();
        }
        tp_signals_dispatch();
        refuse_if_forked(generation);
        if (!worker && open_ended && !EG(exception) && tp_now() >= until && break_deadlock(state, waiter)) {
            slice = FIRST_SLICE / 4;
        }
    }
    return TP_WAIT_READY;
}

static bool will_suspend(tp_blocked_on blocked_on)
{
    return TP_UNLIKELY(tp_this_scheduler) && tp_this_scheduler->accepts(blocked_on);
}

static tp_wait_result suspend_in_rounds(wait *state, tp_suspension *suspension, tp_time until)
{
    unsigned generation = tp_fork_generation;
    while (!tp_block_is_interrupted()) {
        state->stoppable = if_stoppable(this_worker());
        if (should_wake(state) && state->is_ready) {
            return TP_WAIT_READY;
        }
        if (suspension->is_abandoned) {
            return TP_WAIT_ABANDONED;
        }
        if (suspension->deadlock) {
            zend_throw_error(NULL, "%s", suspension->deadlock);
            break;
        }
        /* The scheduler may have been replaced while this fiber was suspended. Then the caller waits anew. */
        if (tp_now() >= until || tp_this_scheduler != suspension->scheduler ||
            !will_suspend(state->condition->blocked_on)) {
            return TP_WAIT_TIMED_OUT;
        }
        stop_collecting();
        if (!tp_suspension_round(suspension, until)) {
            thread.turn_ends_at = tp_now() + LONGEST_TURN;
            tp_waiter_note_running(tp_block_waiter());
            tp_signals_dispatch();
            refuse_if_forked(generation);
        } else if (state->is_ready) {
            return TP_WAIT_READY;
        }
    }
    return TP_WAIT_INTERRUPTED;
}

/* It also times out before `until` if the fiber can no longer be suspended. */
static zend_never_inline tp_wait_result suspend_until_ready(wait *state, tp_time until, bool is_polling)
{
    const tp_condition condition = {should_wake, watch, state->condition->blocked_on};
    /* Yielding the CPU could delay the other fibers by a whole time slice. */
    thread.fiber_spinner.no_yield_until = TP_NEVER;
    if (tp_now() < TP_MIN(until, thread.turn_ends_at) && spin(state, &thread.fiber_spinner) && state->is_ready) {
        return TP_WAIT_READY;
    }
    tp_suspension suspension;
    volatile tp_wait_result result = TP_WAIT_INTERRUPTED;
    tp_suspension_begin(&suspension, tp_block_waiter(), &condition, state, state->queue);
    suspension.is_polling = is_polling;
    zend_try
    {
        result = suspend_in_rounds(state, &suspension, until);
    }
    zend_catch
    {
        tp_suspension_end(&suspension);
        zend_bailout();
    }
    zend_end_try();
    tp_suspension_end(&suspension);
    return result;
}

static tp_wait_result block(wait *state, tp_time deadline)
{
    const tp_waiting_worker *worker = this_worker();
    tp_waiter *waiter = tp_block_waiter();
    state->stoppable = if_stoppable(worker);
    /* Handlers run before the condition is checked: the check may take a value, which a throwing handler would lose. */
    if (!tp_signals_dispatch()) {
        return TP_WAIT_INTERRUPTED;
    }
    if (collect_and_check(state) && state->is_ready) {
        return TP_WAIT_READY;
    }
    while ((state->may_suspend || is_in_lane()) && will_suspend(state->condition->blocked_on)) {
        tp_time until = TP_MIN(deadline, state->pause_at);
        tp_wait_result result = suspend_until_ready(state, until, self_waking(state, deadline) == TP_WAKES_TO_POLL);
        if (result != TP_WAIT_TIMED_OUT || tp_now() >= until) {
            return result;
        }
    }
    tp_time start = worker || deadline != TP_NEVER ? tp_now() : 0;
    if (start < deadline) {
        spin(state, &waiter->spinner);
    }
    TP_POKE(waiter->abandoned, false);
    tp_wait_result result = park_until_ready(state, waiter, deadline);
    if (TP_UNLIKELY(is_in_lane())) {
        /* This wait may have used up a wake-up that was meant for the other lanes. */
        tp_waiter_wake(waiter);
    }
    if (worker && state->condition->blocked_on != TP_NOT_BLOCKED) {
        tp_meter_add_wait(tp_now() - start);
    }
    return result;
}

tp_wait_result tp_block(const tp_condition *condition, void *context, tp_time deadline)
{
    return tp_block_in_queue(condition, context, deadline, NULL);
}

tp_wait_result tp_block_for_now(const tp_condition *condition, void *context, tp_time pause_at)
{
    return block(&(wait){.condition = condition, .context = context, .pause_at = pause_at, .may_suspend = true},
                 TP_NEVER);
}

tp_wait_result tp_block_in_queue(const tp_condition *condition, void *context, tp_time deadline, const void *queue)
{
    return block(
        &(wait){.condition = condition, .context = context, .pause_at = TP_NEVER, .queue = queue, .may_suspend = true},
        deadline);
}

tp_wait_result tp_block_thread(const tp_condition *condition, void *context, tp_time deadline)
{
    return block(&(wait){.condition = condition, .context = context, .pause_at = TP_NEVER}, deadline);
}

bool tp_block_would_suspend(void)
{
    return will_suspend(TP_BLOCKED_ON_POOL);
}

static bool never(void *context)
{
    (void)context;
    return false;
}

bool tp_block_give_way(void)
{
    static const tp_condition nothing = {never, tp_watch_nothing, TP_NOT_BLOCKED};
    if (TP_UNLIKELY(tp_this_scheduler) && tp_now() >= thread.turn_ends_at && tp_block_would_suspend()) {
        tp_suspension suspension;
        tp_suspension_begin(&suspension, tp_block_waiter(), &nothing, NULL, NULL);
        tp_suspension_round(&suspension, tp_now());
        tp_suspension_end(&suspension);
        thread.turn_ends_at = tp_now() + LONGEST_TURN;
    }
    return !EG(exception);
}

void tp_block_note_idle(bool is_empty)
{
    const tp_waiting_worker *worker = this_worker();
    tp_waiter *waiter = tp_block_waiter();
    tp_blocked_on blocked_on = stop_collecting() ? TP_NOT_BLOCKED : tp_suspensions_blocked_on();
    tp_stuck_report report = {.may_end_by_itself = !is_empty};
    if (worker) {
        bool task_ends_soon = TP_PEEK(*worker->deadline) - tp_now() <= SHORT_WAIT;
        atomic_store(&waiter->self_waking, is_empty ? TP_WAKES_NEVER : TP_WAKES_LATER);
        atomic_store(&waiter->blocked_on, task_ends_soon ? TP_NOT_BLOCKED : blocked_on);
        return;
    }
    /* The bell is read last: it is still armed only if no worker woke this thread before it got stuck. */
    if (blocked_on != TP_NOT_BLOCKED && tp_family_is_stuck(waiter, &report) && atomic_load(&waiter->is_bell_armed) &&
        resolve(waiter, &report, blocked_on) == TP_DEADLOCK_CERTAIN) {
        tp_suspensions_fail_waits(explain_deadlock(&report, blocked_on));
    }
}

void tp_block_count_wait(tp_time duration)
{
    if (this_worker()) {
        tp_meter_add_wait(duration);
    }
}

bool tp_block_is_stopping(void)
{
    return this_worker() && this_worker()->is_stop_wanted();
}

void tp_block_quietly(const tp_condition *condition, void *context)
{
    do {
        if (tp_this_runner) {
            tp_run_aside_from_exception(give_lanes_a_turn, NULL);
        }
    } while (!tp_wait_round(tp_block_waiter(), condition, context, TP_NEVER, false));
    if (tp_this_runner) {
        tp_waiter_wake(tp_block_waiter());
    }
}
