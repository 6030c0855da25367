/* Ending a task, and telling the owner: by waking it, by a list of reports, and by a bell for event loops. */
#ifndef TP_SCHED_REPORT_H
#define TP_SCHED_REPORT_H

#include "sched/pool.h"

/*
 * Any thread. Moves the task from `from` to the ending `to`, and in the same step gives up the holder `let_go`
 * (which may be 0). False, with nothing changed, if it is in another phase.
 */
bool tp_report_end(tp_pool *pool, tp_task *task, tp_phase from, tp_phase to, uint32_t let_go);
/* Any thread. Reports a failure that belongs to no task, and takes it. */
void tp_report_failure(tp_pool *pool, tp_failure *failure);

/* The rest is the owner's. The report's hold on the task passes to the caller. */
tp_task *tp_pool_next_report(tp_pool *pool);
/* The descriptor that is readable while the bell is rung, or -1. */
int tp_pool_open_bell(tp_pool *pool);
void tp_pool_set_bell(tp_pool *pool, bool rung);

#endif
