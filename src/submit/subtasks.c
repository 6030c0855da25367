#include "submit/subtasks.h"

#include "submit/subscription.h"
#include "worker/worker.h"

/* A list is cleared of ended tasks when it has doubled, so that each costs a constant time. */
#define FEWEST_TO_SWEEP 64

typedef struct {
    tp_list_node node;
    tp_hold *hold;
    tp_task *task;
} subtask;

typedef enum {
    KEEP,
    FORGET,
    STOP,
} decision;

typedef struct {
    bool (*visit)(tp_task *task, void *context);
    void *context;
} visitor;

/* The subtasks of jobs that have ended. */
static _Thread_local tp_subtasks left_over;

static void append(tp_subtasks *subtasks, subtask *added)
{
    tp_list_append(&subtasks->list, &added->node);
    subtasks->count++;
}

static void unlist(tp_subtasks *subtasks, subtask *removed)
{
    tp_list_remove(&subtasks->list, &removed->node);
    subtasks->count--;
}

static void forget(tp_subtasks *subtasks, subtask *forgotten)
{
    unlist(subtasks, forgotten);
    tp_task_release(forgotten->task, TP_TASK_KEPT_BY_JOB);
    tp_hold_release(forgotten->hold);
    tp_free(TP_MEM_SCHEDULER, forgotten, sizeof(*forgotten));
}

/* Goes through the list, oldest first, until the step says STOP. Returns whether it did. */
static bool walk(tp_subtasks *subtasks, decision (*step)(const subtask *self, void *context), void *context)
{
    for (tp_list_node *node = subtasks->list.first, *next = NULL; node; node = next) {
        next = node->next;
        decision decided = step((subtask *)node, context);
        if (decided == STOP) {
            return true;
        }
        if (decided == FORGET) {
            forget(subtasks, (subtask *)node);
        }
    }
    return false;
}

/* The visitor may be null. */
static decision visit_unless_ended(const subtask *self, void *context)
{
    const visitor *caller = context;
    if (tp_task_has_ended(self->task)) {
        return FORGET;
    }
    return caller && caller->visit(self->task, caller->context) ? STOP : KEEP;
}

static void sweep(tp_subtasks *subtasks)
{
    walk(subtasks, visit_unless_ended, NULL);
    subtasks->sweep_at = 2 * subtasks->count;
}

void tp_subtasks_add(tp_hold *hold, tp_task *task)
{
    tp_subtasks *subtasks = &tp_this_worker->run.subtasks;
    /* A task that awaits each subtask before the next thus keeps no results that it has dropped. */
    while (subtasks->list.last && tp_task_has_ended(((subtask *)subtasks->list.last)->task)) {
        forget(subtasks, (subtask *)subtasks->list.last);
    }
    if (subtasks->count >= TP_MAX(subtasks->sweep_at, FEWEST_TO_SWEEP)) {
        sweep(subtasks);
    }
    subtask *added = tp_alloc_or_abort(TP_MEM_SCHEDULER, sizeof(*added));
    *added = (subtask){.hold = hold, .task = task};
    hold->references++;
    append(subtasks, added);
}

bool tp_subtasks_visit(bool (*visit)(tp_task *task, void *context), void *context)
{
    return walk(&tp_this_worker->run.subtasks, visit_unless_ended, &(visitor){visit, context});
}

/* Returns whether this thread is done with the subtask. */
static bool cancel_or_disown(const subtask *self, bool has_failed)
{
    tp_address *address = self->hold->address;
    uint32_t state = tp_task_state(self->task);
    if (tp_phase_of(state) >= TP_RETURNED || !tp_hold_is_alive(self->hold)) {
        return true;
    }
    if (has_failed && !self->hold->is_actor) {
        address->calls->cancel(address, self->task);
    } else if ((state & TP_TASK_DROPPED) && !(state & TP_TASK_KEEPS_ORIGINALS) &&
               address->calls->disown(address, self->task)) {
        return true;
    }
    return tp_task_has_ended(self->task);
}

bool tp_subtasks_end_job(bool has_failed)
{
    tp_subtasks *subtasks = &tp_this_worker->run.subtasks;
    /* The newest is cancelled first, so that a worker whose task is stopped does not start the next one. */
    for (subtask *last = NULL; (last = (subtask *)subtasks->list.last);) {
        if (cancel_or_disown(last, has_failed)) {
            forget(subtasks, last);
        } else {
            unlist(subtasks, last);
            append(&left_over, last);
        }
    }
    subtasks->sweep_at = 0;
    if (left_over.count < FEWEST_TO_SWEEP || left_over.count >= left_over.sweep_at) {
        sweep(&left_over);
    }
    return left_over.count != 0;
}

static decision disown_if_of(const subtask *self, void *context)
{
    tp_hold *hold = context;
    if (self->hold != hold) {
        return KEEP;
    }
    tp_unsubscribe_all(self->task);
    if (tp_hold_is_alive(hold)) {
        hold->address->calls->disown(hold->address, self->task);
    }
    return FORGET;
}

void tp_subtasks_disown_all(tp_hold *hold)
{
    walk(&tp_this_worker->run.subtasks, disown_if_of, hold);
    walk(&left_over, disown_if_of, hold);
}
