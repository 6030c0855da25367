/*
 * A gate holds tasks that are in no pool until their inputs have ended. The two ends of a connection to a served pool
 * use one each, since they keep tasks in queues of their own.
 *
 * Whichever thread ends an input passes its outcome on, as in waiting.h, and then calls the gate's `wake`. The gate's
 * user takes the task from there. A gate never changes a task's phase.
 */
#ifndef TP_SCHED_GATE_H
#define TP_SCHED_GATE_H

#include "sched/task.h"

typedef struct tp_gate {
    /* Called with the schedules' lock held. */
    void (*wake)(struct tp_gate *gate);
    /* The schedules that wait no longer. Changing the list needs the schedules' lock. */
    tp_list passed;
    _Atomic bool has_passed;
} tp_gate;

/*
 * Skips the inputs whose `task` is null. Returns TP_WAITING if the gate now holds the task, TP_RETURNED if the task has
 * all its inputs, and otherwise the phase in which it is to end.
 */
tp_phase tp_gate_enter(tp_gate *gate, tp_task *task);
/* Returns a task that waits no longer, or null. `*phase` is as for tp_gate_enter(). */
tp_task *tp_gate_next(tp_gate *gate, tp_phase *phase);
/* Takes back a task that the gate holds. */
void tp_gate_leave(tp_task *task);

#endif
