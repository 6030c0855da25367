/*
 * The loop of a worker that has lanes (see lane.h): one whose pool has a concurrency above 1, or an inline one. Such a
 * worker is called its lanes' host. It has no loop of its own: each wait of its thread gives it a turn, in which it
 * lets the woken lanes go on, and takes tasks for the free ones.
 *
 * A host takes tasks until it is told to renew or leave, or needs a new request. It then lets its tasks finish. After a
 * fatal error it fails them instead.
 */
#ifndef TP_WORKER_LANES_H
#define TP_WORKER_LANES_H

#include "worker/worker.h"

/* Any thread may call these two, before the worker runs and once nothing can nudge it. */
void tp_lanes_create(tp_worker *host);
void tp_lanes_free(tp_worker *host);

/* Any thread may call these two, for a worker with or without lanes. The first makes it read its control block. */
void tp_lanes_nudge(tp_worker *host);
/*
 * Whether the worker is blocked, and no stop, timeout or timed wait is about to end that. Adds to the report what its
 * tasks wait for. `waiter` is that of its thread, or null for an inline worker.
 */
bool tp_lanes_are_stuck(tp_worker *host, tp_waiter *waiter, tp_stuck_report *report);

/* Runs tasks for one life of a thread or a process, and returns TP_ORDER_RENEW or TP_ORDER_LEAVE. */
tp_order tp_lanes_serve(tp_worker *host, bool *in_good_order);
/* Has the calling thread's waits run the tasks of an inline worker. `leave` is called when the worker has ended. */
void tp_lanes_serve_inline(tp_worker *host, void (*leave)(tp_worker *host));
/* For an inline worker whose thread is blocked for good: stops the tasks that an event loop has suspended. */
void tp_lanes_abandon_event_loop(tp_worker *host);

#endif
