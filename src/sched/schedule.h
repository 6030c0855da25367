/*
 * A task's schedule: its priority, its retries, and the inputs that it waits for. A plain task has none.
 *
 * A task with a schedule is TP_WAITING while it lacks an input or sits out a backoff (waiting.h). It is then TP_QUEUED
 * among its pool's ready tasks (ready.h), and runs like any other. A retry takes it from TP_RUNNING back to TP_WAITING.
 *
 * The submitter fills in `options` and the inputs. From the submit on, one lock guards every schedule of the process
 * and every task's `dependents`, since an input may belong to another pool.
 */
#ifndef TP_SCHED_SCHEDULE_H
#define TP_SCHED_SCHEDULE_H

#include "base/clock.h"
#include "base/list.h"
#include "base/ranking.h"
#include "sched/message.h"

/* The options have no pointers, so they can be copied to another process. A plain task's options are all zero. */
typedef struct {
    int64_t priority;
    /* The wait before the second attempt. */
    tp_time backoff;
    uint32_t retries;
    /* Bit 1 << phase is set for each failure that is retried. For TP_THREW, the metrics' `is_retried` decides. */
    uint32_t retried_phases;
} tp_schedule_options;

/* What the extension's own errors say about a task. Both handles are counted, and may be null. */
typedef struct {
    tp_handle *label;
    /* A blob that names the item of a map. */
    tp_handle *item;
    tp_time timeout;
} tp_origin;

typedef struct tp_input {
    /* The task whose result is wanted. Its submitter keeps it during the submit. Null once it is not waited for. */
    struct tp_task *task;
    /* Where the arguments have a uint64_t that is to be the offset of the result, which is added at their end. */
    size_t slot;
    /* The submitter sets `timeout` and `item` here, as the input's task does not know them. */
    tp_origin origin;
    /* Only sched/ uses the rest. `link` points to the pointer to this input in its task's `dependents`. */
    struct tp_schedule *schedule;
    struct tp_input *next, **link;
} tp_input;

typedef struct tp_schedule {
    tp_schedule_options options;
    uint32_t input_count;
    /* Only sched/ uses the remaining fields, except for `inputs`. */
    uint32_t inputs_missing, retries_used;
    /* The running attempt is past its timeout, and will be retried. This needs no lock. */
    _Atomic bool has_expired;
    struct tp_task *task;
    struct tp_pool *pool;
    /* The only seat that may run it, or null. */
    struct tp_seat *seat;
    /* The tail of the owner's queue at the submit: with priority 0, it comes after the tasks before that position. */
    uint64_t queue_position;
    /* The schedule's node in the pool's `waiting` list. */
    tp_list_node node;
    /* The pool's `ready` or `backoffs` if it is in one, and its place there. */
    tp_ranking *ranking;
    tp_rank rank;
    /* Set while a gate holds the task (see gate.h). `let_pass` is called with a tp_phase once it waits no longer. */
    struct tp_gate *gate;
    void (*let_pass)(struct tp_schedule *schedule, int phase);
    int phase_at_gate;
    /* If it ended without running because of an input: the task that first failed. Otherwise `label` is null. */
    tp_origin origin;
    tp_input inputs[];
} tp_schedule;

static inline bool tp_schedule_is_needed(const tp_schedule_options *options)
{
    return options->priority || options->retries;
}

/* Returns a schedule whose inputs are zeroed, or null if memory ran out. */
tp_schedule *tp_schedule_create(const tp_schedule_options *options, uint32_t input_count);
/* The schedule may be null. A task frees its own schedule. */
void tp_schedule_free(tp_schedule *schedule);

/* A thread that holds this lock may take a pool's lock and that of a thread's completions, but not a backend's. */
void tp_schedules_lock(void);
void tp_schedules_unlock(void);

#endif
