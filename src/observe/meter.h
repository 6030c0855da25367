/* Measures the time and memory of the task that the calling thread runs, from tp_meter_begin() to tp_meter_end(). */
#ifndef TP_OBSERVE_METER_H
#define TP_OBSERVE_METER_H

#include "sched/task.h"

void tp_meter_startup(void);
void tp_meter_shutdown(void);

/* Starts to measure into `metrics`, and returns the current time. */
tp_time tp_meter_begin(tp_time submitted_at, tp_metrics *metrics);
void tp_meter_end(void);
void tp_meter_add_wait(tp_time duration);
/* Leaves out of the task's figures the heap that taskpool's own caches took or freed. */
void tp_meter_exclude(int64_t bytes);

/* The task's CPU time. For a task too short to be measured, it is estimated as wall time less waiting time. */
static inline double tp_metrics_cpu_time(const tp_metrics *metrics)
{
    return metrics->cpu_time < 0 ? (double)metrics->wall_time - (double)metrics->wait_time : metrics->cpu_time;
}

#endif
