/* taskpool.metrics_log: one JSON line a task. Each is one write, so any number of workers and pools can share a file.
 */
#ifndef TP_OBSERVE_LOG_H
#define TP_OBSERVE_LOG_H

#include "sched/pool.h"

typedef struct {
    /* -1 if there is no log. */
    int descriptor;
    int process;
    unsigned pool_number;
    _Atomic int64_t lost_lines;
} tp_log;

/* On a thread with an engine, whose working directory it uses. Returns a descriptor, or -1 with errno set. */
int tp_log_open(const char *path);
void tp_log_init(tp_log *log, int descriptor, unsigned pool_number);
/* For whoever acts for the task's seat. */
void tp_log_task(tp_log *log, uint64_t sequence, const tp_task *task, tp_phase phase, uint32_t items);
void tp_log_close(tp_log *log);

#endif
