/* Measures the task that the calling thread runs. */
#ifndef TP_OBSERVE_METER_H
#define TP_OBSERVE_METER_H

#include "sched/task.h"

void tp_meter_startup(void);
void tp_meter_shutdown(void);

/* Returns the time. */
tp_time tp_meter_begin(tp_time submitted_at, tp_metrics *metrics);
void tp_meter_end(void);
void tp_meter_add_wait(tp_time duration);
/* Heap that our own caches took or gave back, which is not the task's to answer for. */
void tp_meter_exclude(int64_t bytes);

/* With the estimate for a task that was too short to measure. */
static inline double tp_metrics_cpu_time(const tp_metrics *metrics)
{
    return metrics->cpu_time < 0 ? (double)metrics->wall_time - (double)metrics->wait_time : metrics->cpu_time;
}

#endif
