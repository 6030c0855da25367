/*
 * Stops the task that a worker is running. A stop is wanted once the task is cancelled or times out, or the pool is
 * aborted. A timer then keeps interrupting the VM until the worker has unwound. At first the task is unwound only
 * outside finally blocks and destructors, after TP_STOP_GRACE anywhere, and after TP_STOP_BAILOUT by a bailout. A stop
 * names one run, so it never reaches a later task.
 */
#ifndef TP_WORKER_STOP_H
#define TP_WORKER_STOP_H

#include "engine/compat.h"
#include "sched/timer.h"
#include "worker/link.h"

/* A half-loaded file would make later tasks fail, so loading gets this long to finish. */
#define TP_STOP_LOADING (100 * TP_MILLISECOND)
#define TP_STOP_GRACE (250 * TP_MILLISECOND)
#define TP_STOP_BAILOUT (750 * TP_MILLISECOND)
/* A worker process that has not stopped by then is killed. */
#define TP_STOP_KILL (1000 * TP_MILLISECOND)

typedef struct {
    tp_timer timer;
    tp_link *link;
    /* Guarded by TP_LOCK_TIMERS. */
    zend_executor_globals *engine;
    tp_thread_id thread;
    tp_cpu_clock cpu_clock;
    tp_time wanted_since, cpu_seen;
    /* The running task, or 0 for the worker's own code, which only an abort stops. */
    _Atomic uint32_t run;
    _Atomic tp_time deadline, noticed_at, looked_at;
    _Atomic bool expired;
    /* The task's lane is not running, so an interrupt or a kick would reach another task. */
    _Atomic bool is_away;
    /* The task is inline. A kick or a bailout would reach the script itself, so a stop uses neither. */
    bool is_gentle;
    /* The kicks that found the worker in JIT-compiled code since it last handled an interrupt. */
    _Atomic unsigned kicks_ignored;
    /*
     * Only the worker's thread uses these. `is_inheriting`: it is loading the submitter's code. `has_cut_loading`: a
     * stop interrupted some loading, so the worker must start a new request.
     */
    bool is_inheriting, has_cut_loading;
    /* A stop may have broken an event loop (see fibers.h), so the worker must start a new request. */
    bool may_have_cut_loop;
    /* For jobs that run in place: how many are nested, and the innermost one's timeout (see inner_timeout.h). */
    unsigned depth;
    struct tp_inner_timeout *inner;
    /* The depth of the outermost of them that is past its timeout, or 0. */
    _Atomic unsigned expired_depth;
    /* How many of them have a timeout. */
    _Atomic unsigned inner_timeouts;
} tp_stopper;

void tp_stopper_init(tp_stopper *stopper, tp_link *link);
/* Makes the stopper read the control block again. Any thread may call this. */
void tp_stopper_nudge(tp_stopper *stopper);

/*
 * Only the worker's thread calls the rest. It attaches after each request has started, because starting one resets the
 * interrupt flag without synchronisation.
 */
void tp_stopper_attach(tp_stopper *stopper, bool attached);
void tp_stopper_begin(tp_stopper *stopper, uint32_t run);
void tp_stopper_set_deadline(tp_stopper *stopper, tp_time deadline);
/* Returns whether a stop was wanted. After this, no interrupt or kick for this run can reach the next. */
bool tp_stopper_end(tp_stopper *stopper);
/* For tp_on_kick_in_generated_code. It may bail out. */
void tp_stopper_note_kick(tp_stopper *stopper);
/* Whether these frames still get time to finish, after a stop has been noticed. */
bool tp_stopper_spares(const tp_stopper *stopper, const zend_execute_data *frame);
/* Whether these frames are to be unwound now. It may bail out instead. */
bool tp_stopper_is_due(tp_stopper *stopper, const zend_execute_data *frame);

static inline bool tp_stop_is_wanted(tp_stopper *stopper)
{
    tp_control *control = stopper->link->control;
    uint32_t run = TP_PEEK(stopper->run);
    return atomic_load(&control->abort) ||
           (run && (tp_run_is_stopped(control, run) || TP_PEEK(stopper->expired) || TP_PEEK(stopper->expired_depth)));
}

#endif
