/*
 * A job's subtasks: the tasks and actor calls that it has submitted as a guest, and that may not have ended.
 *
 * If the job fails, its tasks are cancelled, while its actor calls go on. Otherwise the subtasks whose futures it has
 * dropped are disowned (see sched/guest.h). A subtask whose future or originals outlast the job stays this thread's,
 * until it has ended or the request ends.
 *
 * A listed subtask keeps its task and its hold. Only a worker's own thread calls these functions.
 */
#ifndef TP_SUBMIT_SUBTASKS_H
#define TP_SUBMIT_SUBTASKS_H

#include "submit/hold.h"

/* For a task that has just been submitted with TP_TASK_KEPT_BY_JOB. */
void tp_subtasks_add(tp_hold *hold, tp_task *task);
/* Calls `visit` for the running job's unfinished subtasks, oldest first, until it returns true. Returns whether it did.
 */
bool tp_subtasks_visit(bool (*visit)(tp_task *task, void *context), void *context);
/* These two run no PHP code. The first returns whether any subtask of an ended job is still this thread's. */
bool tp_subtasks_end_job(bool has_failed);
void tp_subtasks_disown_all(tp_hold *hold);

#endif
