/*
 * Runs one job, or the worker's own code, and records how it ended in `worker->run.result`. Every ending is caught
 * here: a return, an exception, a stop, exit() and a fatal error.
 */
#ifndef TP_WORKER_RUN_H
#define TP_WORKER_RUN_H

#include "worker/worker.h"

void tp_run_init(tp_run *run);
/* Returns false if the worker must start a new request. */
bool tp_run_job(tp_worker *worker, const tp_job *job, bool is_in_place);
/* Returns false if the code failed. Only then is there a result, whose summary starts with `what`. */
bool tp_run_own_code(tp_worker *worker, void (*code)(tp_worker *), const char *what);

/* In call.c: decodes the job, calls it, and encodes what it returns. It may leave an exception or bail out. */
void tp_call_job(tp_worker *worker, const tp_job *job, tp_cursor cursor);

#endif
