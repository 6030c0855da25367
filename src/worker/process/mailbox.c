#include "worker/process/agent.h"

#include "base/socket.h"
#include "sched/outcome.h"

void tp_agent_ring(tp_agent *agent, int bell)
{
    tp_mutex_lock(&agent->socket_lock);
    if (agent->sockets[bell] >= 0) {
        tp_socket_ring(agent->sockets[bell]);
    }
    tp_mutex_unlock(&agent->socket_lock);
}

static bool read_outcome(tp_agent *agent, tp_message *outcome)
{
    const tp_wire_memory *memory = agent->memory;
    if (memory->up.is_large) {
        *outcome = agent->large_outcome;
        agent->large_outcome = (tp_message){0};
        return tp_message_size(outcome) != 0;
    }
    tp_draft draft;
    tp_draft_init(&draft, TP_MEM_RESULTS);
    tp_buffer_put(&draft.bytes, memory->up.bytes, memory->up.size);
    tp_wire_hold_all(&draft, memory->up.bytes + memory->up.size, memory->up.handle_count);
    return tp_draft_seal(&draft, outcome);
}

static void take_result(tp_agent *agent)
{
    tp_wire_memory *memory = agent->memory;
    tp_result result = {.phase = memory->up.phase, .restarts = memory->up.restarts, .metrics = memory->up.metrics};
    if (!read_outcome(agent, &result.outcome)) {
        result.phase = TP_REFUSED;
        result.metrics.result_bytes = result.metrics.items_done = 0;
        result.outcome = tp_outcome_of_summary(tp_text_of("$result cannot be transferred: memory ran out"));
    }
    tp_gauge_fold(&agent->ledger, &memory->gauges, false);
    tp_seat_finish(agent->seat, &result);
}

static void post(tp_agent *agent, tp_order order, const tp_job *job)
{
    tp_wire_memory *memory = agent->memory;
    memory->down.order = order;
    if (order == TP_ORDER_RUN) {
        memory->down.run = job->run;
        memory->down.items = job->items;
        memory->down.environment_id = job->environment->id;
        memory->down.size = job->size;
        memory->down.submitted_at = job->submitted_at;
        memcpy(memory->down.bytes, job->bytes, job->size <= TP_MAILBOX_BYTES ? job->size : 0);
        tp_watchdog_watch_job(agent, job);
    }
    agent->was_told_to_leave = order == TP_ORDER_LEAVE;
    TP_POKE(agent->is_hungry, false);
    atomic_fetch_add(&agent->epoch, 1);
    atomic_fetch_add(&memory->down.number, 1);
    if (atomic_load(&memory->down.reader_is_asleep)) {
        tp_agent_ring(agent, TP_WIRE_JOB_BELL);
    }
}

static tp_order next_order(tp_agent *agent, tp_job *job)
{
    tp_seat *seat = agent->seat;
    if (TP_UNLIKELY(agent->owes_job)) {
        agent->owes_job = false;
        if (!TP_PEEK(seat->broken_under)) {
            tp_seat_job(seat, job);
            return TP_ORDER_RUN;
        }
        tp_seat_refuse(seat);
    }
    return tp_seat_try_take(seat, job);
}

static void pass_to_agent(tp_agent *agent, tp_order order)
{
    agent->is_hungry = false;
    agent->was_reloaded = order == TP_ORDER_RENEW;
    tp_waiter_wake(&agent->seat->waiter);
}

void tp_agent_serve_mailbox(tp_agent *agent)
{
    tp_wire_memory *memory = agent->memory;
    uint32_t number = atomic_load(&memory->up.number);
    if (number != TP_PEEK(agent->up_served)) {
        bool wants_order = memory->up.wants_order;
        if (memory->up.has_result && agent->seat->task) {
            take_result(agent);
        }
        if (TP_UNLIKELY(!agent->has_started)) {
            agent->has_started = true;
            tp_seat_mend(agent->seat);
        }
        atomic_store(&agent->is_hungry, wants_order);
        atomic_store(&agent->up_served, number);
        TP_POKE(memory->down.up_served, number);
    }
    if (!TP_PEEK(agent->is_hungry)) {
        return;
    }
    tp_job job;
    tp_order order = next_order(agent, &job);
    if (order != TP_ORDER_NONE && TP_UNLIKELY(agent->takes_orders)) {
        pass_to_agent(agent, order);
    } else if (order != TP_ORDER_NONE) {
        post(agent, order, &job);
    }
}

/* False once the queue is empty. */
static bool feed_those(tp_pool *pool, bool asleep, bool all)
{
    for (unsigned i = 0; i < pool->started_count; i++) {
        tp_agent *agent = pool->seats[i].transport_state;
        if ((tp_agent_has_mail(agent) || atomic_load(&agent->is_hungry)) &&
            (asleep || !TP_PEEK(agent->memory->down.reader_is_asleep))) {
            tp_mutex_lock(&agent->lock);
            tp_agent_serve_mailbox(agent);
            tp_mutex_unlock(&agent->lock);
            if (!all && !tp_pool_has_queued(pool)) {
                return false;
            }
        }
    }
    return true;
}

void tp_agent_feed(tp_pool *pool, bool all)
{
    if (all || feed_those(pool, false, false)) {
        feed_those(pool, true, all);
    }
}

void tp_agent_collect(tp_pool *pool)
{
    if (TP_UNLIKELY(TP_PEEK(pool->observer_is_behind))) {
        return;
    }
    for (unsigned i = 0; i < pool->started_count; i++) {
        tp_agent *agent = pool->seats[i].transport_state;
        if (tp_agent_has_mail(agent) && tp_mutex_try_lock(&agent->lock)) {
            tp_agent_serve_mailbox(agent);
            tp_mutex_unlock(&agent->lock);
        }
    }
}
