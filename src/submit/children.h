/*
 * A job's children: the tasks and actor calls that it has submitted as a guest, and that may not have ended.
 *
 * If the job fails, its tasks are cancelled, while its actor calls go on. Otherwise the children whose futures it has
 * dropped are disowned (see sched/guest.h). A child whose future or originals outlast the job stays this thread's,
 * until it has ended or the request ends.
 *
 * A listed child keeps its task and its hold. Only a worker's own thread calls these functions.
 */
#ifndef TP_SUBMIT_CHILDREN_H
#define TP_SUBMIT_CHILDREN_H

#include "submit/hold.h"

/* For a task that has just been submitted with TP_TASK_KEPT_BY_PARENT. */
void tp_children_add(tp_hold *hold, tp_task *task);
/* Calls `visit` for the running job's unfinished children, oldest first, until it returns true. Returns whether it did.
 */
bool tp_children_visit(bool (*visit)(tp_task *task, void *context), void *context);
/* These two run no PHP code. */
void tp_children_end_job(bool has_failed);
void tp_children_disown_all(tp_hold *hold);

#endif
