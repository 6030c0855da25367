/*
 * Keeps the originals of a submitted task's arguments and captures (see value/destructor.h) until the task has ended.
 * They are listed here, and not in its future, because the future may be dropped first.
 */
#ifndef TP_API_ORIGINALS_H
#define TP_API_ORIGINALS_H

#include "engine/compat.h"
#include "sched/task.h"

/* Shares the list, which may be null. The task must have ended, or have been submitted with TP_TASK_REPORTS_END. */
void tp_task_keep_originals(const tp_task *task, HashTable *originals);
/* Before the task is freed, and safe to repeat. It can run destructors. */
void tp_task_release_originals(const tp_task *task);
void tp_originals_end_request(void);

#endif
