/*
 * The record of a task, from its submission to its outcome. A task is queued, then running, then in one of the final
 * phases from TP_RETURNED on. It can also be cancelled in the queue, and returns there if its worker dies before
 * beginning it. A task with a schedule can also be waiting (see schedule.h).
 *
 * The phase, the keepers and the subscriptions share one atomic word. So if a worker finishes, a timer expires and a
 * submitter cancels at the same moment, exactly one of them ends the task. A final phase never changes. The task is
 * freed when its last keeper releases it.
 */
#ifndef TP_SCHED_TASK_H
#define TP_SCHED_TASK_H

#include "sched/schedule.h"

typedef enum {
    TP_QUEUED,
    /* The owner is adding an item to a queued batch. */
    TP_FILLING,
    TP_RUNNING,
    /* The task waits for an input or for a backoff to end. See waiting.h. */
    TP_WAITING,
    TP_RETURNED,
    TP_CANCELLED,
    /* The rest are failures. */
    TP_THREW,
    /* A value could not cross. */
    TP_REFUSED,
    TP_WORKER_DIED,
    TP_TIMED_OUT,
    /* The connection to the served pool that had the task was lost. */
    TP_DISCONNECTED,
} tp_phase;

enum {
    TP_TASK_PHASE = 0xf,
    TP_TASK_STARTED = 1 << 4,
    /* The task's keepers. TP_TASK_KEPT_BY_WORKER is also set while the task is in a queue. */
    TP_TASK_KEPT_BY_SUBMITTER = 1 << 5,
    TP_TASK_KEPT_BY_WORKER = 1 << 6,
    TP_TASK_KEPT_BY_COMPLETION = 1 << 7,
    /* Which ends the submitter has subscribed to: any, or only those that need attention (see completion.h). */
    TP_TASK_SUBSCRIBED_TO_END = 1 << 8,
    TP_TASK_SUBSCRIBED_TO_FAILURE = 1 << 9,
    /* The task's completion also rings the submitter's bell. */
    TP_TASK_RINGS = 1 << 10,
    /*
     * For submit/: the task's future is gone; a failure must give a warning; the submitter keeps originals for the
     * task.
     */
    TP_TASK_DROPPED = 1 << 11,
    TP_TASK_WARNS = 1 << 12,
    TP_TASK_KEEPS_ORIGINALS = 1 << 13,
    /* The task's end is queued as a completion, but does not wake the submitter. */
    TP_TASK_SUBSCRIBED_QUIETLY = 1 << 14,
    /* One more keeper: other tasks have waited for it, and its outcome has yet to be passed on to them. */
    TP_TASK_KEPT_BY_DEPENDENTS = 1 << 15,
    /* Nobody can read its result but its dependents, so it is freed once they have it, unless it has destructors. */
    TP_TASK_ONLY_PASSED_ON = 1 << 16,
    /* A guest submitted it, so its `submitter` is read and changed under TP_LOCK_GUESTS. */
    TP_TASK_OF_GUEST = 1 << 20,
    /* One more keeper: the job that submitted it, as in submit/subtasks.h. */
    TP_TASK_KEPT_BY_JOB = 1 << 21,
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
    /* The task threw an exception of a class that its options want retried. */
    uint32_t is_retried : 1;
    /* The results have objects that the submitter must destruct, even if nothing awaits them. */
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

/* The fields that a worker reads come first, and those that it writes last, so that few cache lines change cores. */
typedef struct tp_task {
    _Atomic uint32_t state;
    uint32_t items;
    /* The run and the worker of the task. Valid once it has started. */
    uint32_t run;
    uint16_t worker;
    uint16_t label_index;
    tp_time submitted_at;
    tp_message arguments;
    tp_handle *environment;
    /* The task's number in the shared queue, from 1, or 0 if the task is for one particular worker. */
    uint64_t sequence;
    tp_handle *label;
    /* The submitter that gets the task's completion. */
    struct tp_submitter *submitter;
    /* Null for a plain task. */
    tp_schedule *schedule;
    /* The inputs of other tasks that wait for this one; guarded by the schedules' lock. */
    tp_input *dependents;
    /*
     * Only the submitter's thread uses these, except that the queue of completions links its tasks under its own lock.
     */
    struct tp_subscription *subscriptions;
    struct tp_task *next_completion;
    /* The worker may write these two until it releases the task, even after a stop has ended the task. */
    tp_message outcome;
    tp_metrics metrics;
    /* Null if the task was allocated alone. */
    struct tp_task_block *block;
    /* For submit/originals.c. Only the submitter's thread uses it. */
    bool has_originals;
} tp_task;

/*
 * Hands out tasks from blocks of several, because malloc() and the gauges would be a sixth of a submitter's work. A
 * block is freed with its last task. One thread uses a supply, and a zeroed one is empty.
 */
typedef struct {
    struct tp_task_block *block;
    tp_task *next;
    unsigned left;
} tp_task_supply;

/* Both return a task that only the submitter keeps, or null if memory ran out. */
tp_task *tp_task_create(void);
tp_task *tp_task_create_from(tp_task_supply *supply);
/* Leaves the supply empty. The tasks that it has handed out stay valid. */
void tp_task_supply_free(tp_task_supply *supply);
void tp_task_free(tp_task *task);
/* Clears one of the TP_TASK_KEPT_BY_ bits, and frees the task if that was the last. */
void tp_task_release(tp_task *task, uint32_t keeper);
/* Sets the flags and returns true, unless the task has ended. */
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
                      TP_TASK_KEPT_BY_DEPENDENTS | TP_TASK_KEPT_BY_JOB));
}

#endif
