/*
 * Waits for tasks. A worker that would wait for its own pool's tasks runs the queued ones in place instead, so that
 * such a wait needs no free worker. An actor's wait for a call that can never run is an Error.
 */
#ifndef TP_SUBMIT_TASK_WAIT_H
#define TP_SUBMIT_TASK_WAIT_H

#include "wait/block.h"

typedef bool (*tp_task_visitor)(tp_task *task, void *context);

typedef struct {
    /* Its `ready` must take nothing, since it is asked again after it has held. */
    const tp_condition *condition;
    void *context;
    /* The one task whose end ends the wait, or null if there are several. */
    tp_task *awaited;
    /* May be null. Calls `visit` for the tasks that the caller waits for, until it returns true, and says if it did. */
    bool (*visit_tasks)(void *context, tp_task_visitor visit, void *visitor_context);
    tp_time deadline;
    /* With no deadline: as in tp_block_for_now(), or 0. */
    tp_time pause_at;
} tp_tasks_wait;

tp_wait_result tp_tasks_block(const tp_tasks_wait *wait);
tp_wait_result tp_task_wait(tp_task *task, tp_time deadline);

#endif
