/*
 * Tasks that may not run yet, because they lack an input or sit out a backoff. schedule.h has the states.
 *
 * - A waiting task is in its pool's `waiting`, which keeps it in the name of the worker. It counts as pending.
 * - A task enters and leaves TP_WAITING only under the schedules' lock.
 * - The workers of a closed pool stay while `waiting_count` is above 0. It falls only once the task is queued or ended.
 * - Whichever thread ends an input moves its dependents on, so they never wait for their submitter.
 *
 * That thread may hold a backend's lock or the timers', and so cannot call the backend's `feed`. It leaves that to the
 * pool's waker, a thread that also ends the backoffs. A pool starts its waker for the first task that may need it.
 */
#ifndef TP_SCHED_WAITING_H
#define TP_SCHED_WAITING_H

#include "sched/pool.h"

/* Any submitter, before it counts a task with a schedule. False if the waker could not be started. */
bool tp_waiting_prepare(tp_pool *pool, const tp_schedule *schedule);
/*
 * Takes a submitted task that has a schedule, and for which the caller has raised `waiting_count`. The task waits, is
 * queued, or ends at once because an input has failed. A null seat means any worker.
 */
void tp_waiting_enter(tp_pool *pool, tp_task *task, tp_seat *seat);

/*
 * Needs the schedules' lock. Skips the inputs whose `task` is null. Returns TP_RETURNED, or the phase in which the task
 * is to end.
 */
tp_phase tp_waiting_link_inputs(tp_schedule *schedule);

/* For the seat that runs the task. Whether an attempt that ended so would be followed by another. */
bool tp_waiting_would_retry(const tp_task *task, tp_phase phase, bool is_retried_throwable);
/*
 * Takes a task of the seat back for another attempt. An aborted pool cancels it. False, with nothing changed, if it has
 * ended. With `takes_next`, the seat is about to ask for a task, so nobody else is woken.
 */
bool tp_waiting_retry(tp_seat *seat, tp_task *task, bool takes_next);
/*
 * After tp_task_end_alone() has ended a task that is TP_TASK_KEPT_BY_DEPENDENTS. Passes its outcome on, and clears that
 * keeper. `taker` is null, or a pool one of whose seats is about to ask for a task.
 */
void tp_waiting_pass_on(tp_task *input, tp_pool *taker);

/* For a seat that has raised `waiting_count`, to keep the workers while its task may submit more. */
void tp_waiting_count_down(tp_pool *pool);

/* Any thread. False if the task is not waiting. */
bool tp_waiting_cancel(tp_task *task);
/* For the owner, once `aborted` is set. */
void tp_waiting_cancel_all(tp_pool *pool);
/* For the owner, once the workers have left. Afterwards no other thread is inside the pool because of this module. */
void tp_waiting_join(tp_pool *pool);

#endif
