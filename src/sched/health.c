#include "sched/health.h"

#include "sched/completion.h"
#include "sched/sizer.h"

static uint64_t mark_of(uint32_t generation)
{
    return (uint64_t)generation + 1;
}

static tp_failure copy_of(const tp_failure *failure)
{
    tp_draft draft;
    tp_failure copy = {0};
    tp_draft_init(&draft, TP_MEM_RESULTS);
    tp_draft_put_message(&draft, &failure->outcome);
    copy.value_bytes = tp_draft_seal(&draft, &copy.outcome) ? failure->value_bytes : 0;
    return copy;
}

static void owe_warning(tp_seat *seat)
{
    tp_pool *pool = seat->pool;
    tp_failure copy = copy_of(&seat->cause);
    tp_mutex_lock(&pool->lock);
    bool is_first = !pool->owes_warning && pool->warned_under < mark_of(seat->generation);
    if (is_first) {
        pool->warned_under = mark_of(seat->generation);
        pool->warning = copy;
        atomic_store(&pool->owes_warning, true);
    }
    tp_mutex_unlock(&pool->lock);
    if (!is_first) {
        tp_message_free(&copy.outcome);
    }
}

/* False if no warning is owed. */
static bool take_warning(tp_pool *pool, tp_failure *warning)
{
    if (!atomic_load(&pool->owes_warning)) {
        return false;
    }
    tp_mutex_lock(&pool->lock);
    bool was_owed = atomic_exchange(&pool->owes_warning, false);
    *warning = pool->warning;
    tp_mutex_unlock(&pool->lock);
    return was_owed;
}

static void replace_cause(tp_seat *seat, tp_failure cause)
{
    tp_mutex_lock(&seat->pool->lock);
    tp_message earlier = seat->cause.outcome;
    seat->cause = cause;
    tp_mutex_unlock(&seat->pool->lock);
    tp_message_free(&earlier);
}

void tp_health_break(tp_seat *seat, tp_failure *cause, bool warns)
{
    replace_cause(seat, *cause);
    seat->cause_warns = warns;
    if (warns) {
        owe_warning(seat);
    }
    atomic_store(&seat->broken_under, mark_of(seat->generation));
}

void tp_health_restore(tp_seat *seat)
{
    atomic_store(&seat->broken_under, 0);
    replace_cause(seat, (tp_failure){0});
}

tp_failure tp_health_cause_for_task(tp_seat *seat)
{
    tp_failure warning;
    if (seat->cause_warns && take_warning(seat->pool, &warning)) {
        tp_message_free(&warning.outcome);
    }
    return copy_of(&seat->cause);
}

bool tp_health_is_healthy(tp_seat *seat)
{
    return atomic_load(&seat->broken_under) != mark_of(atomic_load(&seat->pool->generation)) &&
           !atomic_load(&seat->is_leaving);
}

bool tp_health_leaves_queue_to_others(tp_seat *seat)
{
    tp_pool *pool = seat->pool;
    if (atomic_load(&seat->broken_under) != mark_of(atomic_load(&pool->generation))) {
        return false;
    }
    for (unsigned i = 0; i < pool->worker_count; i++) {
        if (i != seat->index && tp_health_is_healthy(&pool->seats[i])) {
            return true;
        }
    }
    return false;
}

bool tp_health_have_all_started(tp_pool *pool)
{
    for (unsigned i = 0; i < pool->worker_count; i++) {
        tp_seat *seat = &pool->seats[i];
        if (!tp_seat_is_empty(seat) && atomic_load(&seat->started_under) != atomic_load(&pool->generation)) {
            return false;
        }
    }
    return true;
}

bool tp_health_find_broken(tp_pool *pool, tp_failure *cause)
{
    bool is_found = false;
    tp_failure warning;
    tp_mutex_lock(&pool->lock);
    for (unsigned i = 0; i < pool->worker_count && !is_found; i++) {
        is_found = atomic_load(&pool->seats[i].broken_under) == mark_of(atomic_load(&pool->generation));
        if (is_found) {
            *cause = copy_of(&pool->seats[i].cause);
        }
    }
    tp_mutex_unlock(&pool->lock);
    if (is_found && take_warning(pool, &warning)) {
        tp_message_free(&warning.outcome);
    }
    return is_found;
}

void tp_health_warn(tp_pool *pool)
{
    tp_failure warning;
    if (take_warning(pool, &warning)) {
        tp_submitter_report_failure(pool->owner, &warning);
    }
}
