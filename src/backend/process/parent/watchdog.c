/*
 * Deals with a child that does not react. A child times out and stops its own tasks, but cannot while it is frozen or
 * stuck in native code. So a timer in the parent ends an overdue task whose child no longer answers, and kills a child
 * that does not stop.
 */
#include "backend/process/parent/supervisor.h"

#include "sched/lanes.h"
#include "worker/settings.h"
#include "worker/stop.h"

/* A child has this long to report a timeout itself, before it is pinged. */
#define PING_AFTER (50 * TP_MILLISECOND)
/* A child that has not answered a ping in this time is taken to be frozen. */
#define LONGEST_SILENCE (400 * TP_MILLISECOND)

/* Returns the time at which to kill the child if it has not stopped by then. */
static tp_time ask_to_stop(tp_supervisor *supervisor)
{
    tp_time kill_at = tp_now() + TP_STOP_KILL;
    supervisor->kill_at = kill_at;
    atomic_fetch_add(&supervisor->memory->nudges, 1);
    atomic_fetch_add(&supervisor->epoch, 1);
    tp_supervisor_ring(supervisor, TP_LINK_NEWS_BELL);
    return kill_at;
}

/*
 * Whether the child is responsive enough to time its task. That is left to the child where possible, because only the
 * child knows how long it spent loading code, which does not count towards the timeout.
 */
static bool can_keep_time(tp_supervisor *supervisor)
{
    tp_link_memory *memory = supervisor->memory;
    bool has_failed_to_report = memory->control.stop_run == supervisor->seat->run;
    return tp_supervisor_has_mail(supervisor) || (memory->ping_seen == memory->ping && !has_failed_to_report);
}

/* This function and those below run under the supervisor's lock, and return the time at which to run again. */
static tp_time expire_if_silent(tp_supervisor *supervisor, tp_time now)
{
    tp_seat *seat = supervisor->seat;
    if (!seat->task || supervisor->owes_job || tp_seat_is_stopped(seat)) {
        return TP_NEVER;
    }
    if (now < supervisor->ping_at) {
        return supervisor->ping_at;
    }
    if (!supervisor->was_pinged || can_keep_time(supervisor)) {
        supervisor->was_pinged = true;
        atomic_fetch_add(&supervisor->memory->ping, 1);
        tp_supervisor_ring(supervisor, TP_LINK_NEWS_BELL);
        return supervisor->ping_at = now + LONGEST_SILENCE;
    }
    seat->control->stop_run = seat->run;
    tp_seat_expire(seat);
    return ask_to_stop(supervisor);
}

/* The same for a child with lanes. It is killed if it stays silent, whichever of its tasks it is in. */
static tp_time expire_lanes_if_silent(tp_supervisor *supervisor, tp_time now)
{
    if (now < supervisor->ping_at) {
        return supervisor->ping_at;
    }
    bool is_silent = supervisor->was_pinged && supervisor->memory->ping_seen != supervisor->memory->ping;
    tp_time first = TP_NEVER;
    for (unsigned lane = 0; lane < supervisor->seat->pool->lane_count; lane++) {
        tp_time due = supervisor->lanes_due_at[lane];
        first = due ? TP_MIN(first, due) : first;
        if (due && due <= now && is_silent) {
            tp_seat_expire_lane(supervisor->seat, lane);
        }
    }
    supervisor->was_pinged = first <= now;
    if (supervisor->was_pinged && !is_silent) {
        supervisor->pinged_at = now;
        atomic_fetch_add(&supervisor->memory->ping, 1);
        tp_supervisor_ring(supervisor, TP_LINK_NEWS_BELL);
    } else if (supervisor->was_pinged && now - supervisor->pinged_at > TP_STOP_KILL) {
        tp_launch_kill(supervisor);
    } else if (supervisor->was_pinged) {
        atomic_fetch_add(&supervisor->memory->nudges, 1);
        tp_supervisor_ring(supervisor, TP_LINK_NEWS_BELL);
    }
    return supervisor->ping_at = first <= now ? now + LONGEST_SILENCE : first;
}

/*
 * A stopped task may only be waiting for another to give way, which is no reason to kill them all. So the child is
 * killed once the same stopped task has been found running twice in a row.
 */
static bool has_stubborn_lane(tp_supervisor *supervisor)
{
    uint32_t before = supervisor->stubborn_run;
    uint32_t run = supervisor->memory->started_run;
    tp_seat *seat = supervisor->seat;
    supervisor->stubborn_run = tp_run_is_stopped(seat->control, run) && tp_seat_has_run(seat, run) ? run : 0;
    return before && before == supervisor->stubborn_run;
}

static tp_time kill_if_stuck(tp_supervisor *supervisor, tp_time now)
{
    const tp_control *control = &supervisor->memory->control;
    tp_time due = supervisor->kill_at;
    if (now < due || !atomic_compare_exchange_strong(&supervisor->kill_at, &due, TP_NEVER)) {
        return due;
    }
    tp_seat *seat = supervisor->seat;
    bool is_stuck = seat->lanes ? has_stubborn_lane(supervisor)
                                : seat->task && control->stop_run == seat->run && !tp_supervisor_has_mail(supervisor);
    if (seat->lanes && !is_stuck && !control->abort) {
        tp_time next = tp_seat_has_stopped_run(seat) ? now + TP_STOP_KILL : TP_NEVER;
        if (next != TP_NEVER) {
            supervisor->kill_at = next;
        }
        return next;
    }
    if (control->abort || is_stuck) {
        tp_launch_kill(supervisor);
    }
    return TP_NEVER;
}

static tp_time check(tp_timer *timer, tp_time now)
{
    tp_supervisor *supervisor = TP_CONTAINER_OF(timer, tp_supervisor, watchdog);
    /* Only try: this thread has the timers' lock, for which a thread that has the supervisor's lock may be waiting. */
    if (!tp_mutex_try_lock(&supervisor->lock)) {
        return now + TP_MILLISECOND;
    }
    tp_time expire_at = (supervisor->seat->lanes ? expire_lanes_if_silent : expire_if_silent)(supervisor, now);
    tp_time kill_at = kill_if_stuck(supervisor, now);
    tp_mutex_unlock(&supervisor->lock);
    return TP_MIN(expire_at, kill_at);
}

static size_t size_of_due_times(const tp_supervisor *supervisor)
{
    return supervisor->seat->pool->lane_count * sizeof(tp_time);
}

void tp_watchdog_init(tp_supervisor *supervisor)
{
    supervisor->watchdog.fire = check;
    supervisor->kill_at = supervisor->ping_at = TP_NEVER;
    if (supervisor->seat->lanes) {
        supervisor->lanes_due_at = tp_alloc_or_abort(TP_MEM_SCHEDULER, size_of_due_times(supervisor));
    }
}

void tp_watchdog_destroy(tp_supervisor *supervisor)
{
    if (supervisor->lanes_due_at) {
        tp_free(TP_MEM_SCHEDULER, supervisor->lanes_due_at, size_of_due_times(supervisor));
    }
}

void tp_watchdog_nudge(tp_seat *seat)
{
    tp_supervisor *supervisor = seat->backend_state;
    tp_timer_arm(&supervisor->watchdog, ask_to_stop(supervisor));
}

void tp_watchdog_watch_job(tp_supervisor *supervisor, const tp_job *job)
{
    tp_time timeout = tp_task_options_read(&(tp_cursor){job->bytes}).timeout;
    supervisor->ping_at = TP_NEVER;
    if (TP_UNLIKELY(timeout) && timeout < TP_NEVER - PING_AFTER) {
        supervisor->ping_at = tp_deadline_after(timeout + PING_AFTER);
        supervisor->was_pinged = false;
        tp_timer_arm(&supervisor->watchdog, supervisor->ping_at);
    }
}

void tp_watchdog_watch_lane(tp_supervisor *supervisor, const tp_job *job)
{
    tp_time timeout = job ? tp_task_options_read(&(tp_cursor){job->bytes}).timeout : 0;
    tp_time due = timeout && timeout < TP_NEVER - PING_AFTER ? tp_deadline_after(timeout + PING_AFTER) : 0;
    supervisor->lanes_due_at[supervisor->seat->lane] = due;
    /* A ping that is under way keeps its full time. */
    if (due && due < supervisor->ping_at && !supervisor->was_pinged) {
        supervisor->ping_at = due;
        tp_timer_arm(&supervisor->watchdog, due);
    }
}
