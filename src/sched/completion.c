#include "sched/completion.h"

#include "base/chaos.h"
#include "base/fork.h"

void (*tp_on_input_ended)(tp_task *input);

static bool wakes_submitter(const tp_task *task, uint32_t state, tp_phase end)
{
    return (state & TP_TASK_SUBSCRIBED_TO_END) ||
           ((state & TP_TASK_SUBSCRIBED_TO_FAILURE) && (end != TP_RETURNED || task->metrics.has_destructors));
}

static void set_bell(tp_submitter *submitter, bool is_rung)
{
    if (submitter->bell && is_rung != submitter->is_rung) {
        (is_rung ? tp_bell_ring : tp_bell_silence)(submitter->bell);
    }
    submitter->is_rung = is_rung;
}

static bool end_and_append(tp_task *task, uint32_t *state, uint32_t ended, bool wakes)
{
    tp_submitter *submitter = task->submitter;
    tp_completions *completions = submitter->completions;
    tp_mutex_lock(&completions->lock);
    tp_waiter *waiter = completions->waiter;
    bool is_first = !completions->first;
    atomic_store(&completions->has_any, true);
    bool won = atomic_compare_exchange_strong(&task->state, state, ended | TP_TASK_KEPT_BY_COMPLETION);
    if (won) {
        TP_ASSERT(!task->next_completion && !(ended & TP_TASK_KEPT_BY_COMPLETION));
        *(completions->first ? &completions->last->next_completion : &completions->first) = task;
        completions->last = task;
        if (ended & TP_TASK_RINGS) {
            set_bell(submitter, true);
        }
    }
    tp_mutex_unlock(&completions->lock);
    if (won && wakes && waiter) {
        TP_CHAOS("task.ended");
        tp_waiter_wake(waiter);
    } else if (won && is_first && !waiter) {
        completions->on_first(completions->target);
    }
    return won;
}

/* The state is read again under the lock, since the guest may have left once the task had ended or been disowned. */
static bool end_and_append_for_guest(tp_task *task, uint32_t *state, uint32_t ended, bool wakes)
{
    uint32_t expected = *state;
    tp_global_lock(TP_LOCK_GUESTS);
    *state = tp_task_state(task);
    bool won = *state == expected && end_and_append(task, state, ended, wakes);
    tp_global_unlock(TP_LOCK_GUESTS);
    return won;
}

static bool end_unnoticed(tp_task *task, uint32_t *state, uint32_t ended)
{
    bool won = atomic_compare_exchange_strong(&task->state, state, ended);
    if (won && tp_task_is_unreferenced(ended)) {
        tp_task_free(task);
    }
    return won;
}

/* Returns the state in which the task ended, or 0. */
static inline uint32_t end(tp_task *task, tp_phase from, tp_phase to, uint32_t release)
{
    TP_ASSERT(from < TP_RETURNED && to >= TP_RETURNED);
    uint32_t state = tp_task_state(task);
    while (tp_phase_of(state) == from) {
        TP_ASSERT((state & release) == release);
        TP_CHAOS("task.end");
        uint32_t ended = (state & ~(TP_TASK_PHASE | release)) | to;
        bool wakes = wakes_submitter(task, state, to);
        bool won = false;
        if (!wakes && !(state & TP_TASK_SUBSCRIBED_QUIETLY)) {
            won = end_unnoticed(task, &state, ended);
        } else {
            won = (state & TP_TASK_OF_GUEST ? end_and_append_for_guest : end_and_append)(task, &state, ended, wakes);
        }
        if (won) {
            return ended;
        }
    }
    return 0;
}

bool tp_task_end(tp_task *task, tp_phase from, tp_phase to, uint32_t release)
{
    uint32_t ended = end(task, from, to, release);
    if (TP_UNLIKELY(ended & TP_TASK_KEPT_BY_DEPENDENTS)) {
        tp_on_input_ended(task);
    }
    return ended != 0;
}

bool tp_task_end_alone(tp_task *task, tp_phase from, tp_phase to, uint32_t release)
{
    return end(task, from, to, release) != 0;
}

void tp_submitter_report_failure(tp_submitter *submitter, tp_failure *failure)
{
    tp_task *task = tp_alloc_or_abort(TP_MEM_SCHEDULER, sizeof(*task));
    task->state = TP_RUNNING | TP_TASK_SUBSCRIBED_TO_FAILURE | TP_TASK_DROPPED | TP_TASK_WARNS;
    task->submitter = submitter;
    task->outcome = failure->outcome;
    task->metrics.result_bytes = failure->value_bytes;
    tp_task_end(task, TP_RUNNING, TP_WORKER_DIED, 0);
}

tp_task *tp_completions_next(tp_completions *completions)
{
    if (!atomic_load(&completions->has_any)) {
        return NULL;
    }
    tp_mutex_lock(&completions->lock);
    tp_task *task = completions->first;
    if (task) {
        TP_ASSERT(tp_task_has_ended(task));
        completions->first = task->next_completion;
        task->next_completion = NULL;
    }
    atomic_store(&completions->has_any, completions->first != NULL);
    tp_mutex_unlock(&completions->lock);
    return task;
}

const tp_bell *tp_submitter_open_bell(tp_submitter *submitter)
{
    tp_completions *completions = submitter->completions;
    tp_mutex_lock(&completions->lock);
    tp_bell *bell = completions->bell.open ? &submitter->second_bell : &completions->bell;
    if (!submitter->bell && tp_bell_open(bell)) {
        submitter->bell = bell;
        if (submitter->is_rung) {
            tp_bell_ring(bell);
        }
    }
    tp_mutex_unlock(&completions->lock);
    return submitter->bell;
}

void tp_submitter_set_bell(tp_submitter *submitter, bool is_rung)
{
    tp_mutex_lock(&submitter->completions->lock);
    set_bell(submitter, is_rung);
    tp_mutex_unlock(&submitter->completions->lock);
}

void tp_submitter_close_bell(tp_submitter *submitter)
{
    if (submitter->bell) {
        tp_bell_close(submitter->bell);
        submitter->bell = NULL;
    }
}
