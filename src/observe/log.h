/* Formats the metrics log (taskpool.metrics_log), which has one line of JSON for each task. */
#ifndef TP_OBSERVE_LOG_H
#define TP_OBSERVE_LOG_H

#include "observe/log_writer.h"
#include "sched/pool.h"

typedef struct {
    tp_log_writer writer;
    int process;
    unsigned pool_number;
} tp_log;

void tp_log_init(tp_log *log, int descriptor, unsigned pool_number);
/*
 * Logs a task, on the thread that acts for its seat. Returns whether later calls may have to wait for the log's reader.
 */
bool tp_log_task(tp_log *log, const tp_task *task, tp_phase phase, uint32_t items);

#endif
