/* The parent's side of the mailbox: takes a child's results and posts its orders (see protocol.h). */
#include "backend/process/parent/supervisor.h"

#include "sched/outcome.h"

static bool read_outcome(tp_supervisor *supervisor, tp_message *outcome)
{
    const tp_link_memory *memory = supervisor->memory;
    TP_ASSERT(memory->up.is_large || memory->up.size + memory->up.handle_count * sizeof(uint64_t) <= TP_MAILBOX_BYTES);
    if (memory->up.is_large) {
        *outcome = supervisor->large_outcome;
        supervisor->large_outcome = (tp_message){0};
        return tp_message_size(outcome) != 0;
    }
    tp_draft draft;
    tp_draft_init(&draft, TP_MEM_RESULTS);
    tp_buffer_put(&draft.bytes, memory->up.bytes, memory->up.size);
    tp_link_retain_all(&draft, memory->up.bytes + memory->up.size, memory->up.handle_count);
    return tp_draft_seal(&draft, outcome);
}

void tp_supervisor_take_result(tp_supervisor *supervisor, tp_result *result, bool has_outcome)
{
    tp_link_memory *memory = supervisor->memory;
    result->phase = memory->up.phase;
    result->restarts = memory->up.restarts;
    result->metrics = memory->up.metrics;
    if (!has_outcome) {
        result->phase = TP_REFUSED;
        result->metrics.result_bytes = result->metrics.items_done = 0;
        result->outcome = tp_outcome_of_summary(tp_text_of("$result cannot be transferred: memory ran out"));
    }
    tp_gauge_fold(&supervisor->ledger, &memory->gauges, false);
    tp_seat_finish(supervisor->seat, result);
}

void tp_supervisor_describe_job(tp_supervisor *supervisor, const tp_job *job)
{
    tp_link_memory *memory = supervisor->memory;
    memory->down.run = job->run;
    memory->down.items = job->items;
    memory->down.environment_id = job->environment->id;
    memory->down.size = job->size;
    memory->down.submitted_at = job->submitted_at;
}

static void post(tp_supervisor *supervisor, tp_order order, const tp_job *job)
{
    tp_link_memory *memory = supervisor->memory;
    TP_ASSERT(supervisor->wants_order && (order == TP_ORDER_RUN) == (supervisor->seat->task != NULL));
    memory->down.order = order;
    if (order == TP_ORDER_RUN) {
        tp_supervisor_describe_job(supervisor, job);
        memcpy(memory->down.bytes, job->bytes, job->size <= TP_MAILBOX_BYTES ? job->size : 0);
        tp_watchdog_watch_job(supervisor, job);
    }
    supervisor->was_told_to_leave = order == TP_ORDER_LEAVE;
    TP_POKE(supervisor->wants_order, false);
    atomic_fetch_add(&supervisor->epoch, 1);
    atomic_fetch_add(&memory->down.number, 1);
    if (atomic_load(&memory->down.reader_is_asleep)) {
        tp_supervisor_ring(supervisor, TP_LINK_JOB_BELL);
    }
}

static tp_order next_order(tp_supervisor *supervisor, tp_job *job)
{
    tp_seat *seat = supervisor->seat;
    if (TP_UNLIKELY(supervisor->owes_job)) {
        supervisor->owes_job = false;
        if (!TP_PEEK(seat->broken_under)) {
            tp_seat_job(seat, job);
            return TP_ORDER_RUN;
        }
        tp_seat_refuse(seat);
    }
    return tp_seat_try_take(seat, job);
}

static void pass_to_supervisor(tp_supervisor *supervisor, tp_order order)
{
    supervisor->wants_order = false;
    supervisor->was_reloaded = order == TP_ORDER_RENEW;
    tp_waiter_wake(&supervisor->seat->waiter);
}

void tp_supervisor_serve_mailbox(tp_supervisor *supervisor)
{
    tp_link_memory *memory = supervisor->memory;
    uint32_t number = atomic_load(&memory->up.number);
    if (number != TP_PEEK(supervisor->up_served)) {
        bool wants_order = memory->up.wants_order;
        if (memory->up.has_result && supervisor->seat->task) {
            tp_result result = {0};
            tp_supervisor_take_result(supervisor, &result, read_outcome(supervisor, &result.outcome));
            tp_rest_note_result(supervisor, &result.metrics);
        }
        if (TP_UNLIKELY(!supervisor->has_started)) {
            supervisor->has_started = true;
            tp_seat_restore(supervisor->seat);
        }
        atomic_store(&supervisor->wants_order, wants_order);
        atomic_store(&supervisor->up_served, number);
        TP_POKE(memory->down.up_served, number);
    }
    if (!TP_PEEK(supervisor->wants_order) || tp_rest_decide(supervisor)) {
        return;
    }
    tp_job job;
    tp_order order = next_order(supervisor, &job);
    if (order != TP_ORDER_NONE && TP_UNLIKELY(supervisor->takes_orders)) {
        pass_to_supervisor(supervisor, order);
    } else if (order != TP_ORDER_NONE) {
        post(supervisor, order, &job);
    }
}

/*
 * Serves the children that are awake, or with `asleep` every child. Unless `all`, returns false once the queue is
 * empty.
 */
static bool feed_those(tp_pool *pool, bool asleep, bool all)
{
    for (unsigned i = 0; i < pool->started_count; i++) {
        tp_supervisor *supervisor = pool->seats[i].backend_state;
        /* A resting child will ask by itself, so only news for all is worth its lock. */
        if ((tp_supervisor_has_mail(supervisor) || atomic_load(&supervisor->wants_order)) &&
            (all || !atomic_load(&supervisor->memory->down.rest)) &&
            (asleep || !TP_PEEK(supervisor->memory->down.reader_is_asleep))) {
            tp_mutex_lock(&supervisor->lock);
            tp_supervisor_serve_mailbox(supervisor);
            tp_mutex_unlock(&supervisor->lock);
            if (!all && !tp_pool_has_queued(pool)) {
                return false;
            }
        }
    }
    return true;
}

void tp_supervisor_feed(tp_pool *pool, bool all)
{
    if (all || feed_those(pool, false, false)) {
        feed_those(pool, true, all);
    }
}

void tp_supervisor_collect(tp_pool *pool)
{
    if (TP_UNLIKELY(TP_PEEK(pool->observer_is_behind))) {
        return;
    }
    for (unsigned i = 0; i < pool->started_count; i++) {
        tp_supervisor *supervisor = pool->seats[i].backend_state;
        if (tp_supervisor_has_mail(supervisor) && tp_mutex_try_lock(&supervisor->lock)) {
            tp_supervisor_serve_mailbox(supervisor);
            tp_mutex_unlock(&supervisor->lock);
        }
    }
}
