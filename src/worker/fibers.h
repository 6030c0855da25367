/*
 * Tells whether a stop may have broken an event loop. A stop unwinds whichever fiber is running, which may be a loop's
 * own. No loop expects that, and later tasks would fail in it, so the worker starts afresh. A loop is recognised by its
 * fibers, which outlive the task.
 */
#ifndef TP_WORKER_FIBERS_H
#define TP_WORKER_FIBERS_H

#include "engine/compat.h"

/* Set whenever the calling thread switches to a Fiber whose function is PHP code. The worker clears it for each task.
 */
extern _Thread_local bool tp_has_run_fibers;

void tp_fibers_startup(void);
/* For a task that has been unwound: whether it ran fibers, and any Fiber is left. It may visit every object. */
bool tp_fibers_outlive_task(void);

#endif
