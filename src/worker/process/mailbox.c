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

void tp_agent_fail_task(tp_agent *agent, tp_text summary, bool restarts)
{
    tp_seat *seat = agent->seat;
    tp_result result = {.phase = seat->control->abort ? TP_CANCELLED : TP_WORKER_DIED,
                        .restarts = restarts,
                        .metrics = {.argument_bytes = (int64_t)tp_message_size(&seat->task->arguments)},
                        .outcome = tp_outcome_of_summary(summary)};
    tp_seat_finish(seat, &result);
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
    if (!agent->owes_job) {
        return tp_seat_try_take(agent->seat, job);
    }
    agent->owes_job = false;
    tp_seat_job(agent->seat, job);
    return TP_ORDER_RUN;
}

static void refuse_tasks(tp_agent *agent)
{
    tp_order order = TP_ORDER_NONE;
    for (tp_job job; (order = next_order(agent, &job)) == TP_ORDER_RUN;) {
        tp_agent_fail_task(agent, (tp_text){(const char *)agent->breakdown.bytes, agent->breakdown.size}, false);
    }
    if (order != TP_ORDER_NONE) {
        agent->is_hungry = false;
        agent->order_when_broken = order;
        tp_waiter_wake(&agent->seat->waiter);
    }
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
        agent->has_asked = true;
        atomic_store(&agent->is_hungry, wants_order);
        atomic_store(&agent->up_served, number);
        TP_POKE(memory->down.up_served, number);
    }
    if (!TP_PEEK(agent->is_hungry)) {
        return;
    }
    tp_job job;
    tp_order order = agent->breakdown.size ? TP_ORDER_NONE : next_order(agent, &job);
    if (order != TP_ORDER_NONE) {
        post(agent, order, &job);
    } else if (agent->breakdown.size) {
        refuse_tasks(agent);
    }
}

static bool has_mail(tp_agent *agent)
{
    return atomic_load(&agent->memory->up.number) != atomic_load(&agent->up_served);
}

/* False once the queue is empty. */
static bool feed_those(tp_pool *pool, bool asleep, bool all)
{
    for (unsigned i = 0; i < pool->started_count; i++) {
        tp_agent *agent = pool->seats[i].transport_state;
        if ((has_mail(agent) || atomic_load(&agent->is_hungry)) &&
            (asleep || !TP_PEEK(agent->memory->down.reader_is_asleep))) {
            tp_mutex_lock(&agent->lock);
            tp_agent_serve_mailbox(agent);
            tp_mutex_unlock(&agent->lock);
            if (!all && tp_queue_is_empty(&pool->queue)) {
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
    for (unsigned i = 0; i < pool->started_count; i++) {
        tp_agent *agent = pool->seats[i].transport_state;
        if (has_mail(agent) && tp_mutex_try_lock(&agent->lock)) {
            tp_agent_serve_mailbox(agent);
            tp_mutex_unlock(&agent->lock);
        }
    }
}
