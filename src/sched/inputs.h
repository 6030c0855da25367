/*
 * Connects a task to the dependents that wait for it, and passes its outcome to them. A dependent gets its own
 * undecoded copy of the outcome, and then no longer refers to its input. So freeing a task never frees another.
 *
 * Every call needs the schedules' lock.
 */
#ifndef TP_SCHED_INPUTS_H
#define TP_SCHED_INPUTS_H

#include "sched/task.h"

/* Lists the input among its task's `dependents`, and counts it as missing. False if that task has ended. */
bool tp_input_link(tp_input *input);
/* Does nothing if the input is not linked. */
void tp_input_unlink(tp_input *input);
/*
 * For an input that is not linked, and whose task `source` has ended. A result is added to the dependent's arguments,
 * and a failure becomes its outcome. Returns TP_RETURNED, or the phase in which the dependent is to end.
 */
tp_phase tp_input_receive(tp_input *input, tp_task *source);

#endif
