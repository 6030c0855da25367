/*
 * Keeps the originals of a submitted task's arguments and captures (see value/destructor.h) until the task has ended.
 * They are listed here, and not in its future, because the future may be dropped first.
 */
#ifndef TP_SUBMIT_ORIGINALS_H
#define TP_SUBMIT_ORIGINALS_H

#include "engine/compat.h"
#include "sched/task.h"

#define TP_TASK_FLAGS_FOR_ORIGINALS (TP_TASK_SUBSCRIBED_TO_END | TP_TASK_KEEPS_ORIGINALS)
/* In their place if it keeps only futures. A submitter that awaits a long chain is then not woken at each link. */
#define TP_TASK_FLAGS_FOR_INPUTS (TP_TASK_SUBSCRIBED_QUIETLY | TP_TASK_KEEPS_ORIGINALS)

/* Shares the list, which may be null. The task must have ended, or have been submitted with
 * TP_TASK_FLAGS_FOR_ORIGINALS. */
void tp_task_keep_originals(const tp_task *task, HashTable *originals);
/* The task's list, or null. */
HashTable *tp_task_originals(const tp_task *task);
/* Before the task is freed, and safe to repeat. It can run destructors. */
void tp_task_release_originals(const tp_task *task);
/* For a task that has ended. A result that is still to be read may be a copy that needs its original. */
void tp_task_release_originals_unless_needed(tp_task *task);

/* Whether it has ended with results that nobody has read, and among them objects of value/destructor.h. */
static inline bool tp_results_have_destructors(tp_task *task)
{
    tp_phase phase = tp_task_phase(task);
    /* The worker of a stopped task may still be writing. */
    return phase >= TP_RETURNED && phase != TP_CANCELLED && phase != TP_TIMED_OUT && task->metrics.has_destructors;
}

/* For results that nobody will read: a moved object destructs only on this side, so they are made and dropped. */
void tp_results_drop(tp_task *task);

void tp_originals_end_request(void);

#endif
