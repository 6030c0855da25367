/*
 * Deals with a worker process that does not react. A worker times out and stops its own tasks, but not while it is
 * frozen or stuck in native code. So a timer in the submitter ends an overdue task whose worker no longer answers,
 * and kills a worker that does not stop.
 */
#include "worker/process/agent.h"

#include "base/process.h"
#include "worker/settings.h"
#include "worker/stop.h"

/* A worker has this long to report a timeout itself, before it is pinged. */
#define PING_AFTER (50 * TP_MILLISECOND)
/* A worker that has not answered a ping in this time is taken to be frozen. */
#define LONGEST_SILENCE (400 * TP_MILLISECOND)

/* Returns when the worker is to be killed, if it has not stopped by then. */
static tp_time ask_to_stop(tp_agent *agent)
{
    tp_time kill_at = tp_now() + TP_STOP_KILL;
    agent->kill_at = kill_at;
    atomic_fetch_add(&agent->memory->nudges, 1);
    atomic_fetch_add(&agent->epoch, 1);
    tp_agent_ring(agent, TP_WIRE_NEWS_BELL);
    return kill_at;
}

/* Only the worker knows when the task's time runs out, since loading the submitter's code does not count. */
static bool can_keep_time(tp_agent *agent)
{
    tp_wire_memory *memory = agent->memory;
    bool has_failed_to_report = memory->control.stop_run == agent->seat->run;
    return tp_agent_has_mail(agent) || (memory->ping_seen == memory->ping && !has_failed_to_report);
}

/* These two run with the agent's lock held, and return when to run again. */
static tp_time expire_if_silent(tp_agent *agent, tp_time now)
{
    tp_seat *seat = agent->seat;
    if (!seat->task || agent->owes_job || tp_task_has_ended(seat->task)) {
        return TP_NEVER;
    }
    if (now < agent->ping_at) {
        return agent->ping_at;
    }
    if (!agent->was_pinged || can_keep_time(agent)) {
        agent->was_pinged = true;
        atomic_fetch_add(&agent->memory->ping, 1);
        tp_agent_ring(agent, TP_WIRE_NEWS_BELL);
        return agent->ping_at = now + LONGEST_SILENCE;
    }
    seat->control->stop_run = seat->run;
    tp_seat_expire(seat);
    return ask_to_stop(agent);
}

static tp_time kill_if_stuck(tp_agent *agent, tp_time now)
{
    const tp_control *control = &agent->memory->control;
    tp_time due = agent->kill_at;
    if (now < due || !atomic_compare_exchange_strong(&agent->kill_at, &due, TP_NEVER)) {
        return due;
    }
    tp_mutex_lock(&agent->socket_lock);
    if (control->abort || (agent->seat->task && control->stop_run == agent->seat->run && !tp_agent_has_mail(agent))) {
        tp_process_kill(agent->process, true);
    }
    tp_mutex_unlock(&agent->socket_lock);
    return TP_NEVER;
}

static tp_time check(tp_timer *timer, tp_time now)
{
    tp_agent *agent = TP_CONTAINER_OF(timer, tp_agent, watchdog);
    /* Whoever holds the lock may be waiting for the timers' lock, which we hold. */
    if (!tp_mutex_try_lock(&agent->lock)) {
        return now + TP_MILLISECOND;
    }
    tp_time expire_at = expire_if_silent(agent, now);
    tp_time kill_at = kill_if_stuck(agent, now);
    tp_mutex_unlock(&agent->lock);
    return TP_MIN(expire_at, kill_at);
}

void tp_watchdog_init(tp_agent *agent)
{
    agent->watchdog.fire = check;
    agent->kill_at = agent->ping_at = TP_NEVER;
}

void tp_watchdog_nudge(tp_seat *seat)
{
    tp_agent *agent = seat->transport_state;
    tp_timer_arm(&agent->watchdog, ask_to_stop(agent));
}

void tp_watchdog_watch_job(tp_agent *agent, const tp_job *job)
{
    tp_time timeout = tp_task_options_read(&(tp_cursor){job->bytes}).timeout;
    agent->ping_at = TP_NEVER;
    if (TP_UNLIKELY(timeout) && timeout < TP_NEVER - PING_AFTER) {
        agent->ping_at = tp_deadline_after(timeout + PING_AFTER);
        agent->was_pinged = false;
        tp_timer_arm(&agent->watchdog, agent->ping_at);
    }
}
