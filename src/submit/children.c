#include "submit/children.h"

#include "submit/subscription.h"
#include "worker/worker.h"

/* A list is cleared of ended tasks when it has doubled, so that each costs a constant time. */
#define FEWEST_TO_SWEEP 64

typedef struct {
    tp_list_node node;
    tp_hold *hold;
    tp_task *task;
} child;

/* The children of jobs that have ended. */
static _Thread_local tp_children left_over;

static void append(tp_children *children, child *added)
{
    tp_list_append(&children->list, &added->node);
    children->count++;
}

static void unlist(tp_children *children, child *removed)
{
    tp_list_remove(&children->list, &removed->node);
    children->count--;
}

static void forget(tp_children *children, child *forgotten)
{
    unlist(children, forgotten);
    tp_task_release(forgotten->task, TP_TASK_KEPT_BY_PARENT);
    tp_hold_release(forgotten->hold);
    tp_free(TP_MEM_SCHEDULER, forgotten, sizeof(*forgotten));
}

static void sweep(tp_children *children)
{
    for (tp_list_node *node = children->list.first, *next = NULL; node; node = next) {
        next = node->next;
        if (tp_task_has_ended(((child *)node)->task)) {
            forget(children, (child *)node);
        }
    }
    children->sweep_at = 2 * children->count;
}

void tp_children_add(tp_hold *hold, tp_task *task)
{
    tp_children *children = &tp_this_worker->run.children;
    /* A task that awaits each child before the next thus keeps no results that it has dropped. */
    while (children->list.last && tp_task_has_ended(((child *)children->list.last)->task)) {
        forget(children, (child *)children->list.last);
    }
    if (children->count >= TP_MAX(children->sweep_at, FEWEST_TO_SWEEP)) {
        sweep(children);
    }
    child *added = tp_alloc_or_abort(TP_MEM_SCHEDULER, sizeof(*added));
    *added = (child){.hold = hold, .task = task};
    hold->references++;
    append(children, added);
}

bool tp_children_visit(bool (*visit)(tp_task *task, void *context), void *context)
{
    tp_children *children = &tp_this_worker->run.children;
    for (tp_list_node *node = children->list.first, *next = NULL; node; node = next) {
        next = node->next;
        if (tp_task_has_ended(((child *)node)->task)) {
            forget(children, (child *)node);
        } else if (visit(((child *)node)->task, context)) {
            return true;
        }
    }
    return false;
}

/* Returns whether this thread is done with the child. */
static bool cancel_or_disown(const child *self, bool has_failed)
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

void tp_children_end_job(bool has_failed)
{
    tp_children *children = &tp_this_worker->run.children;
    /* The newest is cancelled first, so that a worker whose task is stopped does not start the next one. */
    for (child *last = NULL; (last = (child *)children->list.last);) {
        if (cancel_or_disown(last, has_failed)) {
            forget(children, last);
        } else {
            unlist(children, last);
            append(&left_over, last);
        }
    }
    children->sweep_at = 0;
    if (left_over.count < FEWEST_TO_SWEEP || left_over.count >= left_over.sweep_at) {
        sweep(&left_over);
    }
}

static void disown_all_in(tp_children *children, tp_hold *hold)
{
    for (tp_list_node *node = children->list.first, *next = NULL; node; node = next) {
        child *self = (child *)node;
        next = node->next;
        if (self->hold != hold) {
            continue;
        }
        tp_unsubscribe_all(self->task);
        if (tp_hold_is_alive(hold)) {
            hold->address->calls->disown(hold->address, self->task);
        }
        forget(children, self);
    }
}

void tp_children_disown_all(tp_hold *hold)
{
    disown_all_in(&tp_this_worker->run.children, hold);
    disown_all_in(&left_over, hold);
}
