/*
 * Each process has one timer thread, which fires timers and samples the gauges. The thread runs from the first
 * tp_timers_retain() to the last tp_timers_release(). Timers fire one at a time, under TP_LOCK_TIMERS.
 */
#ifndef TP_SCHED_TIMER_H
#define TP_SCHED_TIMER_H

#include "base/clock.h"
#include "base/list.h"

typedef struct tp_timer {
    tp_list_node node;
    tp_time due;
    /* Runs under TP_LOCK_TIMERS, so it must not arm a timer. Returns when to fire again, or TP_NEVER. */
    tp_time (*fire)(struct tp_timer *timer, tp_time now);
} tp_timer;

/* Returns 0 or an errno value. */
int tp_timers_retain(void);
void tp_timers_release(void);

/* Any thread may arm a timer. One that is already due sooner is left as it is. */
void tp_timer_arm(tp_timer *timer, tp_time due);
/* Once this returns, the timer is neither armed nor in the middle of firing. */
void tp_timer_cancel(tp_timer *timer);

#endif
