/*
 * Runs a job inside the job that waits for it, on the same worker.
 *
 * The inner job has its own outcome, times, timeout, output buffers and stack trace. It shares the outer job's heap and
 * environment. A stop of the outer job stops the inner one too, and a fatal error fails both.
 */
#ifndef TP_WORKER_IN_PLACE_H
#define TP_WORKER_IN_PLACE_H

#include "worker/worker.h"

#define TP_DEEPEST_IN_PLACE 10000

/* False, with an exception, if that many jobs are nested already. */
bool tp_in_place_require_room(const tp_worker *worker);
/* False if the request cannot go on. The caller then hands the result over, and calls the next function. */
bool tp_run_in_place(tp_worker *worker, const tp_job *job, tp_result *result);
/* Ends the outer job as the inner one ended. It bails out, or leaves an exception that nothing catches. */
void tp_in_place_fail_outer(void);

#endif
