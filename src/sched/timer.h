/* One thread a process that fires timers and samples the gauges. It runs while anyone has retained it. */
#ifndef TP_SCHED_TIMER_H
#define TP_SCHED_TIMER_H

#include "base/clock.h"
#include "base/list.h"

typedef struct tp_timer {
    tp_list_node node;
    tp_time due;
    /* Runs on the timer thread with its lock held, so it arms no timers. Returns when to fire again, or TP_NEVER. */
    tp_time (*fire)(struct tp_timer *timer, tp_time now);
} tp_timer;

/* Returns 0 or an errno value. */
int tp_timers_retain(void);
void tp_timers_release(void);

/* Any thread. A timer that is due sooner stays as it is. It fires only while the timers are retained. */
void tp_timer_arm(tp_timer *timer, tp_time due);
/* Once this returns, the timer is not firing either. */
void tp_timer_cancel(tp_timer *timer);

#endif
