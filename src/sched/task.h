/*
 * A task from submit to outcome. Its phase, its holders and what its end sets off share one atomic word, so that
 * of a worker that finishes, a timer that expires and an owner that cancels, exactly one ends it.
 */
#ifndef TP_SCHED_TASK_H
#define TP_SCHED_TASK_H

#include "sched/schedule.h"

typedef enum {
    TP_QUEUED,
    /* The owner is adding an item to a queued batch. */
    TP_FILLING,
    TP_RUNNING,
    /* For an input or a backoff: see waiting.h. */
    TP_WAITING,
    TP_RETURNED,
    TP_CANCELLED,
    /* The rest are failures. */
    TP_THREW,
    /* A value could not cross. */
    TP_REFUSED,
    TP_WORKER_DIED,
    TP_TIMED_OUT,
} tp_phase;

enum {
    TP_TASK_PHASE = 0xf,
    TP_TASK_STARTED = 1 << 4,
    /* Who keeps the task. The last to release it frees it. The queue keeps it in the name of the worker. */
    TP_TASK_KEPT_BY_SUBMITTER = 1 << 5,
    TP_TASK_KEPT_BY_WORKER = 1 << 6,
    TP_TASK_KEPT_BY_COMPLETION = 1 << 7,
    /* Which ends the submitter has subscribed to: any, or only those that need attention (see completion.h). */
    TP_TASK_SUBSCRIBED_TO_END = 1 << 8,
    TP_TASK_SUBSCRIBED_TO_FAILURE = 1 << 9,
    /* Its completion also makes the submitter's descriptor readable. */
    TP_TASK_RINGS = 1 << 10,
    /* The rest is for the submitter's side: its future is gone; nobody has heard of a failure; it keeps originals. */
    TP_TASK_DROPPED = 1 << 11,
    TP_TASK_WARNS = 1 << 12,
    TP_TASK_KEEPS_ORIGINALS = 1 << 13,
    /* Its end is queued as a completion, but wakes nobody. */
    TP_TASK_SUBSCRIBED_QUIETLY = 1 << 14,
    /* One more keeper: other tasks have waited for it, and its outcome has yet to be passed on to them. */
    TP_TASK_KEPT_BY_DEPENDENTS = 1 << 15,
    /* A guest submitted it, so its `submitter` is read and changed under TP_LOCK_GUESTS. */
    TP_TASK_OF_GUEST = 1 << 20,
    /* One more keeper: the job that submitted it, as in submit/children.h. */
    TP_TASK_KEPT_BY_PARENT = 1 << 21,
    /* For that job's choice of what to run in place: the task is another's input; it was given a channel. */
    TP_TASK_IS_INPUT = 1 << 22,
    TP_TASK_HAS_CHANNEL = 1 << 23,
};

/* Times are float seconds, to keep a queued task small. */
typedef struct {
    float queue_time, wall_time, wait_time, gc_time;
    /* Negative if the task was too short to be worth reading the CPU clock. */
    float cpu_time;
    uint32_t gc_runs : 30;
    /* What it threw is of a class that the task's options want retried. */
    uint32_t is_retried : 1;
    /* The results hold objects that the owner must destruct, even if nobody awaits them. */
    uint32_t has_destructors : 1;
    uint32_t gc_collected;
    /* Items that returned. A failure belongs to the next one. */
    uint32_t items_done;
    int64_t peak_bytes, retained_bytes, heap_bytes, argument_bytes, result_bytes;
} tp_metrics;

/* A failure that is not a task's own. The outcome's trailer starts at `value_bytes`. */
typedef struct {
    tp_message outcome;
    int64_t value_bytes;
} tp_failure;

typedef struct tp_task {
    _Atomic uint32_t state;
    uint32_t items;
    /* Which run of which worker it is; valid once it has started. */
    uint32_t run;
    uint16_t worker;
    uint16_t label_index;
    /* Its number among the tasks of the shared queue, from 1; or 0 if it is for one certain worker. */
    uint64_t sequence;
    tp_time submitted_at;
    tp_handle *environment;
    tp_message arguments;
    /* The worker's until it lets go. */
    tp_message outcome;
    tp_metrics metrics;
    tp_handle *label;
    /* Where its completion goes. */
    struct tp_submitter *submitter;
    /* Null for a plain task. */
    tp_schedule *schedule;
    /* The inputs of other tasks that wait for this one; guarded by the schedules' lock. */
    tp_input *dependents;
    /* Only the submitter's thread touches these. */
    struct tp_subscription *subscriptions;
    struct tp_task *next_completion;
} tp_task;

/* Only the submitter keeps it. Null if memory ran out. */
tp_task *tp_task_create(void);
void tp_task_free(tp_task *task);
/* Clears one of the TP_TASK_KEPT_BY_ bits. */
void tp_task_release(tp_task *task, uint32_t keeper);
/* Sets the flags, unless it has ended. */
bool tp_task_mark_unless_ended(tp_task *task, uint32_t flags);

static inline uint32_t tp_task_state(tp_task *task)
{
    return atomic_load_explicit(&task->state, memory_order_acquire);
}

static inline tp_phase tp_phase_of(uint32_t state)
{
    return (tp_phase)(state & TP_TASK_PHASE);
}

static inline tp_phase tp_task_phase(tp_task *task)
{
    return tp_phase_of(tp_task_state(task));
}

static inline bool tp_task_has_ended(tp_task *task)
{
    return tp_task_phase(task) >= TP_RETURNED;
}

static inline bool tp_task_is_unreferenced(uint32_t state)
{
    return !(state & (TP_TASK_KEPT_BY_SUBMITTER | TP_TASK_KEPT_BY_WORKER | TP_TASK_KEPT_BY_COMPLETION |
                      TP_TASK_KEPT_BY_DEPENDENTS | TP_TASK_KEPT_BY_PARENT));
}

#endif
