/* Measures the time and memory of the task that the calling thread runs, from tp_meter_begin() to tp_meter_end(). */
#ifndef TP_OBSERVE_METER_H
#define TP_OBSERVE_METER_H

#include "sched/task.h"

typedef struct {
    /* Null between tasks. */
    tp_metrics *metrics;
    tp_time began_at, waited, collected_for;
    int64_t heap_before, excluded;
    /* The last reading of the CPU clock, when it was taken, and the time in tasks since then. */
    tp_time cpu, cpu_read_at, busy_since;
    /* For a task in which others have run in place: their CPU time, and the heap's peak before the last of them. */
    tp_time inner_cpu, paused_at;
    int64_t earlier_peak;
    /* While other tasks run: the CPU clock and the heap as this task left them. */
    tp_time left_cpu;
    int64_t left_heap;
} tp_meter;

void tp_meter_startup(void);
void tp_meter_shutdown(void);

/* Starts to measure into `metrics`, and returns the current time. */
tp_time tp_meter_begin(tp_time submitted_at, tp_metrics *metrics);
void tp_meter_end(void);
/* Around a task that runs in place. Its time counts as the outer task's waiting, and its memory as its own. */
void tp_meter_pause(tp_meter *outer);
void tp_meter_resume(const tp_meter *outer, const tp_metrics *inner);
/* Around a time in which unrelated tasks run. Neither their CPU time nor their memory counts for this one. */
void tp_meter_suspend(tp_meter *saved);
void tp_meter_continue(const tp_meter *saved);
void tp_meter_add_wait(tp_time duration);
/* Leaves out of the task's figures the heap that taskpool's own caches took or freed. */
void tp_meter_exclude(int64_t bytes);

/* The task's CPU time. For a task too short to be measured, it is estimated as wall time less waiting time. */
static inline double tp_metrics_cpu_time(const tp_metrics *metrics)
{
    return metrics->cpu_time < 0 ? (double)metrics->wall_time - (double)metrics->wait_time : metrics->cpu_time;
}

#endif
