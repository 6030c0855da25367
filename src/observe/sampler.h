/*
 * Samples one worker's PHP stack, with no signals: a timer counts the periods that are due and interrupts the VM,
 * and the worker walks its own stack. The samples end up in the pool's profile, in the submitter's process.
 */
#ifndef TP_OBSERVE_SAMPLER_H
#define TP_OBSERVE_SAMPLER_H

#include "engine/compat.h"
#include "sched/pool.h"
#include "sched/timer.h"

/* Deeper stacks lose the frames nearest their root. */
#define TP_MAX_SAMPLED_FRAMES 512

typedef struct {
    tp_timer timer;
    tp_control *control;
    tp_waiter *waiter;
    /* Set by the worker while it has an engine; guarded by TP_LOCK_TIMERS. */
    zend_executor_globals *engine;
    tp_cpu_clock cpu_clock;
    /* The timer's own: the clock's reading up to which periods have been counted, and that clock's settings. */
    tp_time counted_until, period;
    bool wall_clock;
    _Atomic bool in_task;
    _Atomic int64_t due;
    /* No interrupt before then: where a sample takes longer than the period, the task would never get a turn. */
    _Atomic tp_time rests_until;
    /* The frame that was running when the last period fell due. */
    _Atomic(const void *) frame_seen;
} tp_sampler;

void tp_sampler_init(tp_sampler *sampler, tp_control *control, tp_waiter *waiter);
/* On the worker's thread, when it gets its engine and before it loses it. */
void tp_sampler_attach(tp_sampler *sampler, bool attached);
/* Any thread: the control block has changed. */
void tp_sampler_nudge(tp_sampler *sampler);
/* On the worker's thread. Writes what is due as one sample; with no frames left, it goes to `task`. */
void tp_sampler_take(tp_sampler *sampler, const zend_execute_data *frame, const zend_function *task, tp_buffer *out);

/* For whoever acts for the seat: adds such a sample to its pool's profile. */
void tp_sample_record(tp_seat *seat, const uint8_t *sample);
/* The owner's. A null profile stops the sampling; once that returns, the old one is no longer touched. */
void tp_pool_sample_into(tp_pool *pool, struct tp_profile *profile, tp_time period, bool wall_clock);

#endif
