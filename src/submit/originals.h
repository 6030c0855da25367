/*
 * Keeps the originals of a submitted task's arguments and captures (see value/destructor.h) until the task has ended.
 * They are listed here, and not in its future, because the future may be dropped first.
 */
#ifndef TP_SUBMIT_ORIGINALS_H
#define TP_SUBMIT_ORIGINALS_H

#include "engine/compat.h"
#include "sched/task.h"

#define TP_TASK_FLAGS_FOR_ORIGINALS (TP_TASK_SUBSCRIBED_TO_END | TP_TASK_KEEPS_ORIGINALS)
/*
 * Used instead if the task keeps only futures, so that awaiting a long chain does not wake the submitter for each task.
 */
#define TP_TASK_FLAGS_FOR_INPUTS (TP_TASK_SUBSCRIBED_QUIETLY | TP_TASK_KEEPS_ORIGINALS)

/*
 * Adds a reference to the list, which may be null. The task must have ended, or have been submitted with
 * TP_TASK_FLAGS_FOR_ORIGINALS.
 */
void tp_task_keep_originals(tp_task *task, HashTable *originals);
/* The task's list, or null. */
HashTable *tp_task_originals(const tp_task *task);
void tp_task_release_originals_slowly(tp_task *task);

/* Must be called before the task is freed, and may be repeated. It can run destructors. */
static inline void tp_task_release_originals(tp_task *task)
{
    if (TP_UNLIKELY(task->has_originals)) {
        tp_task_release_originals_slowly(task);
    }
}

/* Releases an ended task's originals, unless an unread result may be a copy that still needs its original. */
void tp_task_release_originals_unless_needed(tp_task *task);

/*
 * Whether the task has ended with unread results that have objects with managed destructors (see value/destructor.h).
 */
static inline bool tp_results_have_destructors(tp_task *task)
{
    tp_phase phase = tp_task_phase(task);
    /* The worker of a stopped task may still be writing. */
    return phase >= TP_RETURNED && phase != TP_CANCELLED && phase != TP_TIMED_OUT && task->metrics.has_destructors;
}

/* Decodes and drops results that nothing will read, because a moved object destructs only on this side. */
void tp_results_drop(tp_task *task);

void tp_originals_end_request(void);

#endif
