/*
 * Stops what a worker is running. A timer keeps interrupting the VM until the worker has unwound: at first only
 * outside finally blocks and destructors, after TP_STOP_GRACE anywhere, and as the last resort by a bailout.
 */
#ifndef TP_WORKER_STOP_H
#define TP_WORKER_STOP_H

#include "engine/compat.h"
#include "sched/timer.h"
#include "worker/link.h"

/* Code that is loaded halfway stays so, and would fail later tasks. Loading gets this long to finish. */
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
    /* Kicks that found it in compiled code since it last looked up. */
    _Atomic unsigned kicks_ignored;
    /* The worker's thread's alone. It is taking over the submitter's code; it must start afresh. */
    bool is_inheriting, has_cut_loading;
} tp_stopper;

void tp_stopper_init(tp_stopper *stopper, tp_link *link);
/* Any thread: the control block has changed. */
void tp_stopper_nudge(tp_stopper *stopper);

/* The rest is for the worker's thread. It attaches for each request, whose start resets the interrupt unguarded. */
void tp_stopper_attach(tp_stopper *stopper, bool attached);
void tp_stopper_begin(tp_stopper *stopper, uint32_t run);
void tp_stopper_set_deadline(tp_stopper *stopper, tp_time deadline);
/* Says whether the run was to stop. Nothing meant for it can hit the next. */
bool tp_stopper_end(tp_stopper *stopper);
/* For tp_on_kick_in_generated_code. It may bail out. */
void tp_stopper_note_kick(tp_stopper *stopper);
/* Once a stop is noticed: whether these frames still get time to finish. */
bool tp_stopper_spares(const tp_stopper *stopper, const zend_execute_data *frame);
/* Whether these frames are to be unwound now. It may bail out instead. */
bool tp_stopper_is_due(tp_stopper *stopper, const zend_execute_data *frame);

static inline bool tp_stop_is_wanted(tp_stopper *stopper)
{
    tp_control *control = stopper->link->control;
    uint32_t run = TP_PEEK(stopper->run);
    return atomic_load(&control->abort) ||
           (run && (atomic_load(&control->stop_run) == run || TP_PEEK(stopper->expired)));
}

#endif
