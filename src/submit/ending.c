#include "submit/ending.h"

#include "engine/frames.h"
#include "engine/script.h"
#include "submit/cleanup.h"
#include "submit/guest_hold.h"

static bool has_finished(void *context)
{
    tp_hold *hold = context;
    return hold->calls->has_finished(hold);
}

static const tp_condition finished = {has_finished, tp_watch_nothing, TP_BLOCKED_ON_POOL};

static void close_hold(tp_hold *hold, bool cancels)
{
    hold->is_closed = true;
    if (tp_hold_is_alive(hold)) {
        hold->calls->close(hold, cancels);
    }
}

void tp_hold_abandon(tp_hold *hold)
{
    close_hold(hold, true);
    if (tp_hold_is_alive(hold)) {
        tp_block_quietly(&finished, hold);
    }
    tp_hold_leave(hold);
}

/* False if the wait was interrupted. */
static bool wait_until_finished(tp_hold *hold, tp_time deadline, bool may_suspend)
{
    tp_wait_result (*block)(const tp_condition *, void *, tp_time) = may_suspend ? tp_block : tp_block_thread;
    hold->calls->set_finishing(hold, true, deadline);
    tp_wait_result result = block(&finished, hold, deadline);
    if (result == TP_WAIT_TIMED_OUT) {
        close_hold(hold, true);
        result = block(&finished, hold, TP_NEVER);
    }
    hold->calls->set_finishing(hold, false, deadline);
    return result == TP_WAIT_READY;
}

static void close_and_wait(tp_hold *hold, tp_time deadline, bool may_suspend)
{
    close_hold(hold, tp_script_has_failed() && !hold->follows_failure);
    if (!tp_hold_is_alive(hold) || wait_until_finished(hold, deadline, may_suspend)) {
        tp_hold_leave(hold);
        tp_hold_clean_up(hold);
    }
}

void tp_hold_close(tp_hold *hold, tp_time deadline)
{
    if (tp_hold_runs_caller(hold)) {
        close_hold(hold, false);
    } else {
        close_and_wait(hold, deadline, true);
    }
}

void tp_hold_cancel(tp_hold *hold)
{
    close_hold(hold, true);
    tp_hold_close(hold, TP_NEVER);
}

static void end_undecided(bool has_failed);

static void finish_now(void *context)
{
    tp_hold *hold = context;
    /* A pool can be dropped anywhere, also inside the event loop's own code, which must not be suspended. */
    close_and_wait(hold, TP_NEVER, false);
    /* If the wait was interrupted, the remaining tasks are cancelled, because nothing can wait for them later. */
    tp_hold_abandon(hold);
    tp_hold_clean_up(hold);
}

static void finish(tp_hold *hold, bool has_failed)
{
    if (has_failed || CG(unclean_shutdown)) {
        close_hold(hold, true);
    }
    tp_run_aside_from_exception(finish_now, hold);
}

void tp_hold_finish_now(tp_hold *hold)
{
    finish(hold, false);
}

static void leave_undecided(tp_hold *hold)
{
    close_hold(hold, false);
    hold->is_undecided = true;
}

void tp_hold_finish(tp_hold *hold)
{
    const zend_object *exception = EG(exception);
    if (tp_hold_runs_caller(hold)) {
        leave_undecided(hold);
        return;
    }
    if (!exception || !instanceof_function(exception->ce, zend_ce_throwable)) {
        /* Outside a worker, a graceful exit is only a suspended fiber being destroyed. */
        bool is_stopped = exception && zend_is_graceful_exit(exception);
        /* A task that threw has failed even now: its exception's trace may have had the last reference to the pool. */
        finish(hold, tp_this_worker && (is_stopped || tp_this_worker->run.result.phase == TP_THREW));
    } else if (tp_frames_will_catch(exception) || !tp_list_holds(tp_holds(), &hold->node) || !tp_hold_is_alive(hold)) {
        finish(hold, false);
    } else {
        leave_undecided(hold);
    }
}

void tp_hold_drop(tp_hold *hold)
{
    hold->is_dropped = true;
    if (!hold->is_undecided || !tp_list_holds(tp_holds(), &hold->node)) {
        tp_hold_abandon(hold);
        tp_hold_release(hold);
    } else if (tp_this_worker && !tp_hold_runs_caller(hold)) {
        tp_this_worker->end_dropped_pools = end_undecided;
    }
}

static tp_hold *first_undecided(void)
{
    TP_LIST_FOREACH (tp_holds(), node) {
        tp_hold *hold = (tp_hold *)node;
        if (hold->is_undecided && hold->is_dropped && !tp_hold_runs_caller(hold)) {
            return hold;
        }
    }
    return NULL;
}

static void end_undecided(bool has_failed)
{
    for (tp_hold *hold = NULL; (hold = first_undecided());) {
        hold->is_undecided = false;
        finish(hold, has_failed);
        tp_hold_release(hold);
    }
}

static zend_never_inline void finish_despite_bailout(tp_hold *hold)
{
    zend_try
    {
        finish(hold, false);
    }
    zend_end_try();
}

/* Pools come first, since their tasks may call actors. Then actors, newest first, since they may call older ones. */
static tp_hold *next_to_end(void)
{
    tp_hold *actor = NULL;
    TP_LIST_FOREACH (tp_holds(), node) {
        tp_hold *hold = (tp_hold *)node;
        if (!hold->is_guest && !hold->is_actor && !hold->is_connected) {
            return hold;
        }
        actor = hold->is_guest ? actor : hold;
    }
    return actor ? actor : (tp_hold *)tp_holds()->first;
}

void tp_holds_end_request(void)
{
    for (tp_hold *hold = NULL; (hold = next_to_end());) {
        /* A dropped hold still has its Pool object's reference. Any other needs one for the release below. */
        hold->references += !hold->is_dropped;
        hold->is_undecided = false;
        if (hold->calls->detach) {
            hold->calls->detach(hold);
        }
        finish_despite_bailout(hold);
        tp_hold_abandon(hold);
        tp_hold_release(hold);
    }
}

void tp_endings_prepare(void)
{
    /* The program has survived the exceptions that left holds undecided, so those end now and do not pile up. */
    if (!EG(exception) && !tp_frames_are_cleaning_up(EG(current_execute_data))) {
        end_undecided(false);
    }
    if (!tp_this_worker) {
        tp_script_watch();
    }
}
