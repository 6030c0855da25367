/*
 * A task from submit to outcome. Its phase, its holders and what its end sets off share one atomic word, so that
 * of a worker that finishes, a timer that expires and an owner that cancels, exactly one ends it.
 */
#ifndef TP_SCHED_TASK_H
#define TP_SCHED_TASK_H

#include "sched/message.h"

typedef enum {
    TP_QUEUED,
    /* The owner is adding an item to a queued batch. */
    TP_FILLING,
    TP_RUNNING,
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
    /* The last holder to let go frees the task. The worker's hold is the queue's until it is taken. */
    TP_TASK_HELD_BY_OWNER = 1 << 5,
    TP_TASK_HELD_BY_WORKER = 1 << 6,
    TP_TASK_HELD_BY_REPORT = 1 << 7,
    TP_TASK_WAKES_OWNER = 1 << 8,
    /* Its end, or only a failure, a cancellation or results with destructors, puts it on the pool's list of reports. */
    TP_TASK_REPORTS_END = 1 << 9,
    TP_TASK_REPORTS_FAILURE = 1 << 10,
    /* That report also rings the pool's bell. */
    TP_TASK_RINGS = 1 << 11,
    /* Its future was dropped unawaited. */
    TP_TASK_WARNS = 1 << 12,
};

/* Times are float seconds, to keep a queued task small. */
typedef struct {
    float queue_time, wall_time, wait_time, gc_time;
    /* Negative if the task was too short to be worth reading the CPU clock. */
    float cpu_time;
    uint32_t gc_runs : 31;
    /* The results hold objects that the owner must destruct, even if nobody awaits them. */
    uint32_t has_destructors : 1;
    uint32_t gc_collected;
    /* Items that returned. A failure belongs to the next one. */
    uint32_t items_done;
    int64_t peak_bytes, retained_bytes, heap_bytes, argument_bytes, result_bytes;
} tp_metrics;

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
    /* Only the owner's thread touches it. */
    void *future;
    struct tp_task *next_report;
} tp_task;

/* Held by the owner alone. Null if memory ran out. */
tp_task *tp_task_create(void);
void tp_task_free(tp_task *task);
/* Gives up one of the TP_TASK_HELD_BY_ bits. */
void tp_task_let_go(tp_task *task, uint32_t holder);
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

static inline bool tp_task_is_unheld(uint32_t state)
{
    return !(state & (TP_TASK_HELD_BY_OWNER | TP_TASK_HELD_BY_WORKER | TP_TASK_HELD_BY_REPORT));
}

#endif
