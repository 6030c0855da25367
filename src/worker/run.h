/* Runs one piece of PHP in a worker, and leaves how it ended, whichever way, in `worker->run.result`. */
#ifndef TP_WORKER_RUN_H
#define TP_WORKER_RUN_H

#include "worker/worker.h"

void tp_run_init(tp_run *run);
/* False if the request cannot go on. */
bool tp_run_job(tp_worker *worker, const tp_job *job, bool skips_around);
/* False if it failed; only then is there a result, whose summary starts with `what`. */
bool tp_run_own_code(tp_worker *worker, void (*code)(tp_worker *), const char *what);

/* In call.c: decodes the job, calls it, and encodes what it returns. It may leave an exception or bail out. */
void tp_call_job(tp_worker *worker, const tp_job *job, tp_cursor cursor);

#endif
