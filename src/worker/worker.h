/*
 * The state of one worker, whether it is a thread or a process. Only the worker's own thread uses it, except through
 * tp_worker_nudge() and the timers of its stopper and sampler. life.h has the worker's loop, and run.h runs one task.
 */
#ifndef TP_WORKER_WORKER_H
#define TP_WORKER_WORKER_H

#include "observe/sampler.h"
#include "sched/outcome.h"
#include "worker/settings.h"
#include "worker/stop.h"
#include "wait/block.h"

/* For submit/subtasks.c. */
typedef struct {
    tp_list list;
    size_t count, sweep_at;
} tp_subtasks;

/* The state of the running job. It must survive a bailout, so none of it is on PHP's heap. */
typedef struct {
    tp_draft outcome;
    tp_result result;
    tp_task_options options;
    /* The task's context, which points into the job's message. Empty if the job has none. */
    tp_text context;
    /* Whether the task, or each item, is called by way of the pool's $around. */
    bool uses_around;
    tp_allocation_counts allocations;
    tp_buffer summary, output;
    /* The size of the outcome after the last whole value, and before the last result. */
    size_t whole_size, size_before_last;
    size_t throwable_offset;
    uint32_t items;
    bool has_throwable;
    /* The task's function, which gets the samples that fall due outside any frame. */
    const zend_function *function;
    tp_subtasks subtasks;
    /* Set while the job has used a guest's hold. It is called once, when it is known whether the job has failed. */
    void (*end_guest_holds)(bool has_failed, bool may_run_php);
} tp_run;

/* For actor.c. */
typedef struct {
    zend_object *object, *failure;
} tp_actor_state;

typedef struct tp_worker {
    tp_link *link;
    /* For a lane, the worker that has it (see lanes.h). Otherwise this worker itself. */
    struct tp_worker *host;
    /* The worker whose PHP request this one uses. It is null for an inline worker in the script's own request. */
    struct tp_worker *request_worker;
    /* Null unless this worker is a host. */
    struct tp_lanes *lanes;
    _Atomic bool has_free_lane;
    bool is_inline;
    tp_stopper stopper;
    tp_sampler sampler;
    /* Only the worker's thread uses the remaining fields. */
    tp_pool_settings settings;
    tp_waiting_worker for_waits;
    tp_run run;
    /* For a lane: its Fiber, if an event loop may suspend the task. */
    struct _zend_fiber *loop_fiber;
    /* Lanes use their host's copy of $around, and its actor. */
    zval around;
    tp_actor_state actor;
    /* The engine's message for the fatal error that is ending this life. */
    tp_buffer fatal;
    /*
     * Set by submit/ending.c if a dropped pool's end depends on whether the task fails. Called once, when that is
     * known.
     */
    void (*end_dropped_pools)(bool has_failed);
    /* Becomes the next job's `end_guest_holds`, while subtasks of earlier jobs have yet to be cleaned up after. */
    void (*end_next_job)(bool has_failed, bool may_run_php);
    unsigned fork_generation;
    /* Hides warnings while the worker repeats what the submitter has done, since the submitter has reported them. */
    bool is_quiet;
    bool traces_allocations;
    /*
     * An exception interrupted the loading of the submitter's code, so the worker starts a new request after this task.
     */
    bool is_half_set_up;
} tp_worker;

/* Null on a thread that is not a worker. */
extern _Thread_local tp_worker *tp_this_worker;

/* The worker whose request the calling thread is in, or null in a script's own request. */
static inline tp_worker *tp_request_worker(void)
{
    return tp_this_worker ? tp_this_worker->request_worker : NULL;
}

/* Whether the calling thread is a worker that shares its process with its submitter. */
static inline bool tp_is_worker_thread(void)
{
    return tp_request_worker() && tp_request_worker()->link->pool;
}

/* The context of the job that the calling worker is running, as settings.h describes it. It lasts until that job ends.
 */
static inline tp_text tp_running_context(void)
{
    return tp_this_worker->run.context;
}

/* Any thread may call this, before the worker runs. */
void tp_worker_init(tp_worker *worker, tp_link *link);
/* Makes the calling thread the one that runs this worker. */
void tp_worker_enter(tp_worker *worker);
void tp_worker_init_lane(tp_worker *worker, tp_link *link, tp_worker *host);
/* Makes this the calling thread's worker, in place of a lane or its host. It may be null. */
void tp_worker_switch(tp_worker *worker);
/* Call this after any code of the program has run. */
void tp_worker_exit_if_forked(const tp_worker *worker);
/* Makes the worker read its control block again. Any thread may call this. */
void tp_worker_nudge(tp_worker *worker);
/* Call this once tp_worker_main() has returned and no thread can nudge the worker any more. */
void tp_worker_destroy(tp_worker *worker);

/* Takes a sample if one is due, and says whether to unwind. For the interrupt hook and for waits. */
bool tp_worker_attend(tp_worker *worker, const zend_execute_data *frame);

#endif
