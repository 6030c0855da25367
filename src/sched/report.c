#include "sched/report.h"

#include "base/chaos.h"

static bool is_reported(const tp_task *task, uint32_t state, tp_phase ending)
{
    return (state & TP_TASK_REPORTS_END) ||
           ((state & TP_TASK_REPORTS_FAILURE) && (ending != TP_RETURNED || task->metrics.has_destructors));
}

static void set_bell(tp_pool *pool, bool rung)
{
    if (pool->bell.open && rung != pool->bell_rung) {
        (rung ? tp_bell_ring : tp_bell_silence)(&pool->bell);
    }
    pool->bell_rung = rung;
}

/* The lock spans the change of phase, so that an owner that has seen the end also finds the report. */
static bool end_with_report(tp_pool *pool, tp_task *task, uint32_t *state, uint32_t ended)
{
    tp_mutex_lock(&pool->lock);
    atomic_store(&pool->has_reports, true);
    bool won = atomic_compare_exchange_strong(&task->state, state, ended | TP_TASK_HELD_BY_REPORT);
    if (won) {
        *(pool->first_report ? &pool->last_report->next_report : &pool->first_report) = task;
        pool->last_report = task;
        if (ended & TP_TASK_RINGS) {
            set_bell(pool, true);
        }
    }
    tp_mutex_unlock(&pool->lock);
    return won;
}

bool tp_report_end(tp_pool *pool, tp_task *task, tp_phase from, tp_phase to, uint32_t let_go)
{
    uint32_t state = tp_task_state(task);
    while (tp_phase_of(state) == from) {
        TP_CHAOS("task.end");
        uint32_t ended = (state & ~(TP_TASK_PHASE | let_go)) | to;
        bool reported = is_reported(task, state, to);
        if (reported ? end_with_report(pool, task, &state, ended)
                     : atomic_compare_exchange_strong(&task->state, &state, ended)) {
            if (!reported && tp_task_is_unheld(ended)) {
                tp_task_free(task);
            }
            TP_CHAOS("task.ended");
            if (reported || (state & TP_TASK_WAKES_OWNER)) {
                tp_waiter_wake(pool->owner);
            }
            return true;
        }
    }
    return false;
}

void tp_report_failure(tp_pool *pool, tp_failure *failure)
{
    tp_task *task = tp_alloc_or_abort(TP_MEM_SCHEDULER, sizeof(*task));
    task->state = TP_RUNNING | TP_TASK_REPORTS_FAILURE;
    task->outcome = failure->outcome;
    task->metrics.result_bytes = failure->value_bytes;
    tp_report_end(pool, task, TP_RUNNING, TP_WORKER_DIED, 0);
}

tp_task *tp_pool_next_report(tp_pool *pool)
{
    if (!atomic_load(&pool->has_reports)) {
        return NULL;
    }
    tp_mutex_lock(&pool->lock);
    tp_task *task = pool->first_report;
    pool->first_report = task ? task->next_report : NULL;
    atomic_store(&pool->has_reports, pool->first_report != NULL);
    tp_mutex_unlock(&pool->lock);
    return task;
}

int tp_pool_open_bell(tp_pool *pool)
{
    tp_mutex_lock(&pool->lock);
    if (!pool->bell.open && tp_bell_open(&pool->bell) && pool->bell_rung) {
        tp_bell_ring(&pool->bell);
    }
    tp_mutex_unlock(&pool->lock);
    return pool->bell.open ? pool->bell.listen : -1;
}

void tp_pool_set_bell(tp_pool *pool, bool rung)
{
    tp_mutex_lock(&pool->lock);
    set_bell(pool, rung);
    tp_mutex_unlock(&pool->lock);
}
