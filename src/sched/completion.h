/*
 * The one way in which a submitter learns that a task has ended.
 *
 * Each thread that submits has one queue of completions. To subscribe to a task is to set a flag in its state. Whoever
 * ends a subscribed task appends it to that queue and wakes the thread. A task with no subscription ends by one atomic
 * write, and its submitter may simply look at its phase.
 *
 * - A task ends once, so it enters the queue at most once. The queue keeps it until the submitter releases it.
 * - A thread that sees the end of a subscribed task also finds it in the queue, since the lock spans both steps.
 * - A subscription to failures also covers a cancellation, and results whose destructors the submitter must run.
 * - A submitter outlives every task of its own that has not ended, or else disowns it (see guest.h).
 */
#ifndef TP_SCHED_COMPLETION_H
#define TP_SCHED_COMPLETION_H

#include "base/bell.h"
#include "sched/task.h"
#include "sched/waiter.h"

typedef struct {
    tp_waiter *waiter;
    /* For a thread that waits for something else, and has no waiter: it is called when the queue stops being empty. */
    void (*on_first)(void *target);
    void *target;
    /* Guards the rest, and the bells of the thread's submitters. */
    tp_mutex lock;
    tp_task *first, *last;
    _Atomic bool has_any;
    /* The thread's descriptor, for an event loop. */
    tp_bell bell;
} tp_completions;

/* One thread's way into one pool. */
typedef struct tp_submitter {
    tp_completions *completions;
    /* The bell that this submitter rings. Null until tp_submitter_open_bell(). */
    tp_bell *bell;
    /*
     * Used if another pool of the thread has the thread's bell, so that each stream is readable only for its own pool.
     */
    tp_bell second_bell;
    bool is_rung;
    /* Set only during a search for deadlocks: a pool that is ending waits for one of this submitter's tasks. */
    _Atomic bool holds_up_ending;
} tp_submitter;

/*
 * Moves the task from the phase `from` to the final phase `to`. In the same atomic step it clears `release`, which is a
 * TP_TASK_KEPT_BY_ bit or 0. Returns false, and changes nothing, if the task is in another phase. Any thread may call
 * it.
 */
bool tp_task_end(tp_task *task, tp_phase from, tp_phase to, uint32_t release);
/* The same, but if the task is TP_TASK_KEPT_BY_DEPENDENTS, the caller must pass its outcome on (see waiting.h). */
bool tp_task_end_alone(tp_task *task, tp_phase from, tp_phase to, uint32_t release);
/* How tp_task_end() passes an outcome on. waiting.c sets it before any task has a dependent. */
extern void (*tp_on_input_ended)(tp_task *input);
/*
 * Takes over a failure that belongs to no task, and queues it as a failed task with no label. Any thread may call it.
 */
void tp_submitter_report_failure(tp_submitter *submitter, tp_failure *failure);

/*
 * Only the submitter's thread calls the rest. This returns the next ended task, or null; the caller must release the
 * task's TP_TASK_KEPT_BY_COMPLETION.
 */
tp_task *tp_completions_next(tp_completions *completions);
/* Returns the bell, whose descriptor is readable while it is rung, or null if it could not be opened. */
const tp_bell *tp_submitter_open_bell(tp_submitter *submitter);
void tp_submitter_set_bell(tp_submitter *submitter, bool is_rung);
/* Call this once all of the submitter's tasks have ended. */
void tp_submitter_close_bell(tp_submitter *submitter);

#endif
