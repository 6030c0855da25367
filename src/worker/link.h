/* A worker's only way to its pool. For a thread these are direct calls; for a process they cross to the submitter. */
#ifndef TP_WORKER_LINK_H
#define TP_WORKER_LINK_H

#include "sched/seat.h"

typedef struct tp_link tp_link;

typedef struct {
    tp_order (*take)(tp_link *link, tp_job *job);
    void (*finish)(tp_link *link, tp_result *result);
    /* The only one that the timer thread calls. */
    void (*expire)(tp_link *link);
    /* Both take the failure. After the second the worker gets no job, only the order to start afresh or to leave. */
    void (*report_failure)(tp_link *link, tp_message *outcome, int64_t value_bytes);
    void (*break_seat)(tp_link *link, tp_message *outcome, int64_t value_bytes);
    /* A new reference. */
    tp_handle *(*latest_environment)(tp_link *link);
    void (*sample)(tp_link *link, const tp_buffer *sample);
} tp_link_calls;

struct tp_link {
    const tp_link_calls *calls;
    tp_control *control;
    tp_waiter *waiter;
    tp_blob *settings;
    unsigned index;
    /* Null in a worker process. */
    tp_pool *pool;
};

#endif
