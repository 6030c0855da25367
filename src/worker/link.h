/*
 * The link is a worker's only way to its pool, and each backend fills it in. A thread's link calls the seat directly,
 * and a process's link talks to the parent. A worker calls `take` for an order, and `finish` once for each job that it
 * gets.
 */
#ifndef TP_WORKER_LINK_H
#define TP_WORKER_LINK_H

#include "sched/seat.h"

typedef struct tp_link tp_link;

typedef struct {
    tp_order (*take)(tp_link *link, tp_job *job);
    void (*finish)(tp_link *link, tp_result *result);
    /* Ends the running task as timed out. This is the only function here that the timer thread calls. */
    void (*expire)(tp_link *link);
    /* Both take over the outcome. After `break_seat` the worker gets no job, only the order to renew or to leave. */
    void (*report_failure)(tp_link *link, tp_message *outcome, int64_t value_bytes);
    void (*break_seat)(tp_link *link, tp_message *outcome, int64_t value_bytes);
    /* Returns a new reference to the pool's newest environment. */
    tp_handle *(*latest_environment)(tp_link *link);
    void (*sample)(tp_link *link, const tp_buffer *sample);
} tp_link_calls;

/* The job of one lane (see lane.h), and what the backend keeps for it. */
typedef struct {
    unsigned lane;
    tp_job job;
    tp_task *task;
    tp_message arguments;
} tp_lane_job;

/* A worker with lanes uses these in place of `take`, `finish` and `expire`. */
typedef struct {
    /* After TP_ORDER_NONE, the link's waiter is woken when there is news. `is_idle`: no lane has a job. */
    tp_order (*try_take)(const tp_link *link, tp_lane_job *job, bool is_idle);
    /* Says whose code runs from now on. Null means no lane's. */
    void (*enter)(const tp_link *link, const tp_lane_job *job);
    void (*finish)(const tp_link *link, tp_lane_job *job, tp_result *result);
    void (*expire)(const tp_link *link, const tp_lane_job *job);
} tp_lane_calls;

struct tp_link {
    const tp_link_calls *calls;
    tp_control *control;
    tp_waiter *waiter;
    tp_blob *settings;
    unsigned index;
    /* Null in a worker process. */
    tp_pool *pool;
    const tp_lane_calls *lanes;
};

#endif
