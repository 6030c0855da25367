/*
 * Samples one worker's PHP stack without signals: a timer counts the periods that are due and interrupts the VM, and
 * the worker then walks its own stack. The samples go to the profile of the worker's pool.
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
    /* Used only by the timer: the clock reading up to which periods have been counted, and that clock's settings. */
    tp_time counted_until, period;
    bool wall_clock;
    _Atomic bool in_task;
    _Atomic int64_t due;
    /*
     * The VM is not interrupted before this time, so that the task still runs if a sample takes longer than a period.
     */
    _Atomic tp_time rests_until;
    /* The frame that was running when the last period fell due. */
    _Atomic(const void *) frame_seen;
} tp_sampler;

void tp_sampler_init(tp_sampler *sampler, tp_control *control, tp_waiter *waiter);
/* The worker's thread calls this after it gets its engine, and again before it loses it. */
void tp_sampler_attach(tp_sampler *sampler, bool attached);
/* Makes the sampler read the control block again. Any thread may call this. */
void tp_sampler_nudge(tp_sampler *sampler);
/* Writes the periods that are due as one sample, on the worker's thread. With no frames, the sample names `task`. */
void tp_sampler_take(tp_sampler *sampler, const zend_execute_data *frame, const zend_function *task, tp_buffer *out);

/* Adds such a sample to the pool's profile, on the thread that acts for the seat. */
void tp_sample_record(tp_seat *seat, const uint8_t *sample);
/* Only the owner calls this. A null profile stops the sampling, and the old profile is not used after the return. */
void tp_pool_sample_into(tp_pool *pool, struct tp_profile *profile, tp_time period, bool wall_clock);

#endif
