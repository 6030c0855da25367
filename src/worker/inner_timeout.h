/*
 * The timeout of a job that runs in place. It stops that job and those inside it, and leaves the outer ones running.
 * The pool hears of it only when the job has ended, since this worker is the one that waits for the job.
 */
#ifndef TP_WORKER_INNER_TIMEOUT_H
#define TP_WORKER_INNER_TIMEOUT_H

#include "worker/stop.h"

typedef struct tp_inner_timeout {
    tp_timer timer;
    tp_stopper *stopper;
    struct tp_inner_timeout *outer;
    unsigned depth;
    bool is_set;
} tp_inner_timeout;

/* These replace tp_stopper_begin(), tp_stopper_set_deadline() and tp_stopper_end(). The last says whether it expired.
 */
void tp_inner_timeout_begin(tp_inner_timeout *self, tp_stopper *stopper);
void tp_inner_timeout_set(tp_inner_timeout *self, tp_time deadline);
bool tp_inner_timeout_end(tp_inner_timeout *self);

#endif
