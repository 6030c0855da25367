#include "submit/task_wait.h"

#include "sched/deadlock.h"
#include "submit/subtasks.h"
#include "submit/guest_hold.h"
#include "submit/subscription.h"
#include "wait/signals.h"
#include "worker/in_place.h"

/* Nothing tells a waiter that a backoff or an input has put its task in the queue, so it looks this often. */
#define QUEUE_CHECK_INTERVAL (2 * TP_MILLISECOND)

/* A wait for an actor begins as an ordinary one, because only that kind spins in a worker process. */
#define SHORT_CALL (10 * TP_MILLISECOND)

/* One look for a task to run in place. */
typedef struct {
    const tp_tasks_wait *wait;
    /* About the tasks that are waited for: one may enter the queue later; one may lack an input. */
    bool may_be_queued_later, may_lack_input;
    /* How many have not ended; how many of those are actor calls; and how many are an actor's calls to itself. */
    unsigned unfinished, calls, own_calls;
    tp_task *last_unfinished;
} search;

/* Null unless the task is an unfinished subtask of this thread. */
static tp_hold *guest_hold_of(tp_task *task)
{
    uint32_t state = tp_task_state(task);
    bool is_subtask = (state & TP_TASK_KEPT_BY_JOB) && tp_phase_of(state) < TP_RETURNED;
    return is_subtask && tp_hold_is_alive(tp_hold_of(task)) ? tp_hold_of(task) : NULL;
}

/* True if it ran, or if there is an exception. */
static bool run_if_queued(tp_task *task)
{
    tp_hold *hold = guest_hold_of(task);
    tp_worker *worker = tp_this_worker;
    tp_job job;
    tp_result result;
    if (!hold || hold->is_actor || !TP_PEEK(worker->stopper.run)) {
        return false;
    }
    if (!tp_in_place_require_room(worker)) {
        return true;
    }
    tp_address *address = hold->address;
    if (!address->calls->start_in_place(address, task, tp_guest_seat(), &job)) {
        return false;
    }
    hold->references++;
    bool can_go_on = tp_run_in_place(worker, &job, &result);
    tp_worker_exit_if_forked(worker);
    address->calls->finish_in_place(address, task, tp_guest_seat(), &result);
    tp_hold_release(hold);
    if (!can_go_on) {
        tp_in_place_fail_outer();
    }
    return true;
}

static bool try_awaited(tp_task *task, void *context)
{
    search *state = context;
    if (tp_task_has_ended(task) || task == state->last_unfinished) {
        return false;
    }
    if (run_if_queued(task)) {
        return true;
    }
    const tp_hold *hold = guest_hold_of(task);
    /* A task of a pool that this worker made can have a subtask as its input too. */
    const tp_schedule *schedule = hold && hold->is_actor ? NULL : task->schedule;
    state->may_lack_input |= schedule && schedule->input_count;
    state->may_be_queued_later |= hold && schedule && (schedule->input_count || schedule->options.retries);
    state->calls += hold && hold->is_actor;
    state->own_calls += hold && hold->is_actor && tp_guest_is_worker_of(hold->address);
    state->unfinished++;
    state->last_unfinished = task;
    return false;
}

static bool try_input(tp_task *task, void *context)
{
    search *state = context;
    const tp_hold *hold = guest_hold_of(task);
    if (!hold || hold->is_actor || !(tp_task_state(task) & TP_TASK_IS_INPUT)) {
        return false;
    }
    state->may_be_queued_later |= task->schedule && (task->schedule->input_count || task->schedule->options.retries);
    return run_if_queued(task);
}

/*
 * While the awaited task runs elsewhere, this worker can run the job's other subtasks. It leaves out those that were
 * given a channel, since they may wait for what the job does next.
 */
static bool try_other_subtask(tp_task *task, void *context)
{
    const search *state = context;
    uint32_t flags = tp_task_state(task);
    bool is_needed = state->may_lack_input && (flags & TP_TASK_IS_INPUT);
    bool is_harmless = state->wait->deadline == TP_NEVER && !(flags & TP_TASK_HAS_CHANNEL);
    return task != state->last_unfinished && (is_needed || is_harmless) && run_if_queued(task);
}

static bool run_one(search *state)
{
    const tp_tasks_wait *wait = state->wait;
    if ((wait->awaited && try_awaited(wait->awaited, state)) ||
        (wait->visit_tasks && wait->visit_tasks(wait->context, try_awaited, state))) {
        return true;
    }
    const tp_hold *hold = state->last_unfinished ? guest_hold_of(state->last_unfinished) : NULL;
    if (hold && !hold->is_actor) {
        return tp_subtasks_visit(try_other_subtask, state);
    }
    return state->may_lack_input && tp_subtasks_visit(try_input, state);
}

static tp_wait_result block(const tp_tasks_wait *wait)
{
    return wait->pause_at ? tp_block_for_now(wait->condition, wait->context, wait->pause_at)
                          : tp_block(wait->condition, wait->context, wait->deadline);
}

static tp_wait_result refuse_stuck_actor(void)
{
    if (tp_this_worker->link->control->closed && !tp_this_worker->settings.factory) {
        zend_throw_exception(tp_errors.closed_exception,
                             "The pool is ending, and the actor that this task awaits is itself in a wait that nobody "
                             "is left to end",
                             0);
    } else {
        zend_throw_error(NULL, "Deadlock: the awaited actor can never take the call, because it waits for the caller, "
                               "or for something else that cannot come");
    }
    return TP_WAIT_INTERRUPTED;
}

/*
 * For a wait that depends on actors. The search for deadlocks can abandon it, since it cannot end the actor's own
 * wait: an actor stays open while the caller's pool ends, and may be waiting for the caller.
 */
static tp_wait_result block_on_actors(const tp_tasks_wait *wait)
{
    if (wait->deadline != TP_NEVER || wait->pause_at) {
        return block(wait);
    }
    tp_condition abandonable = {wait->condition->ready, wait->condition->watch, TP_BLOCKED_ON_ACTOR};
    tp_wait_result result = tp_block_for_now(wait->condition, wait->context, tp_now() + SHORT_CALL);
    /* The same search may have ended a wait that held the actor up, so only a second one is believed. */
    for (unsigned left = 2; left && (result == TP_WAIT_TIMED_OUT || result == TP_WAIT_ABANDONED); left--) {
        result = tp_block(&abandonable, wait->context, TP_NEVER);
        if (result == TP_WAIT_ABANDONED) {
            tp_deadlock_note_abandoned();
        }
    }
    return result == TP_WAIT_ABANDONED ? refuse_stuck_actor() : result;
}

static tp_wait_result refuse_own_call(void)
{
    zend_throw_error(NULL, "Deadlock: an actor cannot await a call to itself, since it takes one call at a time");
    return TP_WAIT_INTERRUPTED;
}

/* For an actor's worker that waits for one call of an actor. */
static tp_wait_result block_on_call(const tp_tasks_wait *wait, tp_hold *hold, tp_task *call)
{
    tp_address *address = hold->address;
    if (tp_guest_is_worker_of(address)) {
        return refuse_own_call();
    }
    if (wait->deadline != TP_NEVER) {
        return block(wait);
    }
    if (!address->calls->set_awaited(address, call, tp_guest_seat())) {
        zend_throw_error(NULL, "Deadlock: this actor awaits a call to an actor that is waiting for this one");
        return TP_WAIT_INTERRUPTED;
    }
    tp_wait_result result = block_on_actors(wait);
    address->calls->set_awaited(address, NULL, tp_guest_seat());
    return result;
}

static tp_wait_result block_after(const search *state)
{
    const tp_tasks_wait *wait = state->wait;
    /* A task that ended during the search was not counted, and may be the one that ends this wait. */
    if (state->calls && wait->condition->ready(wait->context)) {
        return block(wait);
    }
    bool is_for_tasks_only = state->unfinished && wait->condition->blocked_on == TP_BLOCKED_ON_POOL;
    bool has_only_one = is_for_tasks_only && state->unfinished == 1;
    tp_task *needed = wait->awaited || !has_only_one ? wait->awaited : state->last_unfinished;
    tp_hold *hold = needed ? guest_hold_of(needed) : NULL;
    if (hold && tp_this_worker->settings.factory) {
        return block_on_call(wait, hold, needed);
    }
    if (!needed && is_for_tasks_only && state->own_calls == state->unfinished) {
        return refuse_own_call();
    }
    bool is_for_actors = needed ? hold && hold->is_actor : is_for_tasks_only && state->calls == state->unfinished;
    /* A task of a pool that an actor made can have a call to that actor as its input. */
    bool may_need_call = is_for_tasks_only && state->may_lack_input && tp_this_worker->settings.factory;
    return is_for_actors || may_need_call ? block_on_actors(wait) : block(wait);
}

static tp_wait_result block_as_guest(const tp_tasks_wait *wait)
{
    tp_time end = wait->pause_at ? wait->pause_at : wait->deadline;
    while (!wait->condition->ready(wait->context) && (end == TP_NEVER || tp_now() < end)) {
        search state = {.wait = wait};
        if (run_one(&state)) {
            if (EG(exception)) {
                return TP_WAIT_INTERRUPTED;
            }
            continue;
        }
        if (!state.may_be_queued_later) {
            return block_after(&state);
        }
        tp_time until = TP_MIN(end, tp_now() + QUEUE_CHECK_INTERVAL);
        tp_wait_result result =
            (wait->deadline == TP_NEVER ? tp_block_for_now : tp_block)(wait->condition, wait->context, until);
        if (result != TP_WAIT_TIMED_OUT) {
            return result;
        }
    }
    return block(wait);
}

tp_wait_result tp_tasks_block(const tp_tasks_wait *wait)
{
    tp_wait_result result = TP_UNLIKELY(tp_guest_has_holds()) ? block_as_guest(wait) : block(wait);
    tp_subscriptions_deliver();
    return result;
}

static bool has_ended(void *task)
{
    return tp_task_has_ended(task);
}

/* Only a wait that is about to park subscribes, so a short task costs no lock. */
static void subscribe_to_end(void *task, tp_waiter *waiter)
{
    tp_subscribe_waiter(task, waiter);
    tp_ignore_thread_wakes(waiter);
}

tp_wait_result tp_task_wait(tp_task *task, tp_time deadline)
{
    static const tp_condition end = {has_ended, subscribe_to_end, TP_BLOCKED_ON_POOL};
    if (!tp_task_has_ended(task)) {
        return tp_tasks_block(
            &(tp_tasks_wait){.condition = &end, .context = task, .awaited = task, .deadline = deadline});
    }
    return tp_signals_dispatch() ? TP_WAIT_READY : TP_WAIT_INTERRUPTED;
}
