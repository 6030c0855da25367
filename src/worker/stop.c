#include "worker/stop.h"

#include "base/chaos.h"
#include "base/fork.h"
#include "base/kick.h"
#include "engine/frames.h"

#define RETRY TP_MILLISECOND
/* Thousands of lanes may be stopped at once, and the first wake-up is enough for most. */
#define RETRY_WHILE_AWAY (20 * TP_MILLISECOND)
#define MOST_KICKS_IGNORED 3
/* A worker that has not handled the interrupt after this long is taken to be in a system call. */
#define KICK_AFTER (20 * TP_MILLISECOND)
/* Kicks cease after this long, because a socket read restarts its timeout after each one and would never end. */
#define KICK_FOR (500 * TP_MILLISECOND)
/* A thread counts as computing if it used this much CPU time, which is well above the cost of handling a kick. */
#define LEAST_COMPUTING (200 * TP_MICROSECOND)

static bool has_computed_since_last_look(tp_stopper *stopper)
{
    tp_time before = stopper->cpu_seen;
    stopper->cpu_seen = tp_cpu_clock_read(stopper->cpu_clock);
    return stopper->cpu_seen - before > LEAST_COMPUTING;
}

static tp_time interrupt(tp_timer *timer, tp_time now)
{
    tp_stopper *stopper = TP_CONTAINER_OF(timer, tp_stopper, timer);
    tp_time deadline = stopper->deadline;
    if (deadline <= now && !atomic_exchange(&stopper->expired, true)) {
        stopper->link->calls->expire(stopper->link);
    }
    if (!stopper->engine || !tp_stop_is_wanted(stopper)) {
        stopper->wanted_since = 0;
        return deadline > now ? deadline : TP_NEVER;
    }
    if (stopper->is_away) {
        stopper->wanted_since = 0;
        tp_waiter_wake(stopper->link->waiter);
        return now + RETRY_WHILE_AWAY;
    }
    stopper->wanted_since = stopper->wanted_since ? stopper->wanted_since : now;
    zend_atomic_bool_store(&stopper->engine->vm_interrupt, true);
    tp_waiter_wake(stopper->link->waiter);
    if (stopper->is_gentle) {
        return now + RETRY;
    }
    tp_time noticed_at = stopper->noticed_at;
    tp_time kicks_from = noticed_at ? noticed_at + TP_STOP_GRACE : stopper->wanted_since + KICK_AFTER;
    /*
     * A loop of JIT traces may spend most of its time in the engine, where a kick cannot end it, so its kicks continue.
     */
    bool may_cycle = now > kicks_from && tp_kick_sees_generated_code() && has_computed_since_last_look(stopper);
    if (may_cycle || (now > kicks_from && now < TP_MAX(kicks_from, TP_PEEK(stopper->looked_at)) + KICK_FOR)) {
        tp_kick(stopper->thread);
    }
    /* If a native call has outlasted all of this, the timer slows down to save wake-ups. */
    return now + (may_cycle || now < kicks_from + TP_STOP_KILL ? RETRY : KICK_AFTER);
}

void tp_stopper_init(tp_stopper *stopper, tp_link *link)
{
    stopper->timer.fire = interrupt;
    stopper->link = link;
    stopper->deadline = TP_NEVER;
}

void tp_stopper_nudge(tp_stopper *stopper)
{
    tp_timer_arm(&stopper->timer, 0);
}

void tp_stopper_attach(tp_stopper *stopper, bool attached)
{
    tp_global_lock(TP_LOCK_TIMERS);
    stopper->engine = attached ? tp_engine_of_this_thread() : NULL;
    stopper->thread = tp_kick_target_of_this_thread();
    stopper->cpu_clock = tp_cpu_clock_of_this_thread();
    tp_global_unlock(TP_LOCK_TIMERS);
    stopper->is_inheriting = stopper->has_cut_loading = stopper->may_have_cut_loop = false;
}

void tp_stopper_begin(tp_stopper *stopper, uint32_t run)
{
    TP_CHAOS("stop.begin");
    TP_POKE(stopper->noticed_at, 0);
    TP_POKE(stopper->kicks_ignored, 0);
    atomic_store(&stopper->run, run);
    /* The nudge may have come before there was anything to stop. */
    if (TP_UNLIKELY(tp_stop_is_wanted(stopper))) {
        tp_stopper_nudge(stopper);
    }
}

void tp_stopper_set_deadline(tp_stopper *stopper, tp_time deadline)
{
    stopper->deadline = deadline;
    tp_timer_arm(&stopper->timer, deadline);
}

bool tp_stopper_end(tp_stopper *stopper)
{
    bool was_wanted = tp_stop_is_wanted(stopper);
    if (TP_UNLIKELY(was_wanted || TP_PEEK(stopper->deadline) != TP_NEVER)) {
        /* The timers' lock ensures that the timer is not in the middle of expiring or kicking this run. */
        tp_global_lock(TP_LOCK_TIMERS);
        was_wanted = tp_stop_is_wanted(stopper);
        stopper->run = 0;
        stopper->deadline = TP_NEVER;
        stopper->expired = false;
        stopper->wanted_since = 0;
        tp_global_unlock(TP_LOCK_TIMERS);
        if (was_wanted) {
            tp_kick_absorb();
        }
    }
    TP_POKE(stopper->run, 0);
    return was_wanted;
}

static void bail_out(void)
{
    zend_objects_store_mark_destructed(&EG(objects_store));
    zend_bailout();
}

/* The tracing JIT can link traces into a cycle that never checks for interrupts, not even for PHP's own time limit. */
void tp_stopper_note_kick(tp_stopper *stopper)
{
    if (tp_stop_is_wanted(stopper) && ++stopper->kicks_ignored > MOST_KICKS_IGNORED && EG(bailout) &&
        !stopper->is_gentle) {
        stopper->kicks_ignored = 0;
        bail_out();
    }
}

static bool is_loading(const tp_stopper *stopper, const zend_execute_data *frame)
{
    return stopper->is_inheriting || tp_frames_are_loading(frame);
}

bool tp_stopper_spares(const tp_stopper *stopper, const zend_execute_data *frame)
{
    tp_time resisted = tp_now() - stopper->noticed_at;
    return (resisted <= TP_STOP_GRACE && tp_frames_are_cleaning_up(frame)) ||
           (resisted <= TP_STOP_LOADING && (tp_is_autoloading() || is_loading(stopper, frame)));
}

bool tp_stopper_is_due(tp_stopper *stopper, const zend_execute_data *frame)
{
    if (!frame || TP_PEEK(stopper->is_away) || !tp_stop_is_wanted(stopper)) {
        return false;
    }
    tp_time now = tp_now();
    stopper->kicks_ignored = 0;
    stopper->looked_at = now;
    if (!stopper->noticed_at) {
        stopper->noticed_at = now;
        tp_stopper_nudge(stopper);
        /* Waking the timer can cost this thread its CPU, and that wait must not use up the time for cleaning up. */
        stopper->noticed_at = now = tp_now();
    }
    if (now - stopper->noticed_at > TP_STOP_BAILOUT && !stopper->is_gentle) {
        bail_out();
    }
    if (tp_stopper_spares(stopper, frame)) {
        return false;
    }
    stopper->has_cut_loading |= is_loading(stopper, frame);
    return true;
}
