/*
 * A worker's loop. A worker has one life after another, and each life is a PHP request: it runs the bootstrap, then
 * tasks, then the teardown. A life ends at a reload, at a limit of the pool, or after a fatal error or exit(). A worker
 * whose bootstrap failed is broken (see sched/health.h) until the next reload.
 */
#ifndef TP_WORKER_LIFE_H
#define TP_WORKER_LIFE_H

#include "worker/worker.h"

/* Returns when the worker is told to leave. The thread has an engine, and is between requests. */
void tp_worker_main(tp_worker *worker);

#endif
