/*
 * What can host a worker. A backend fills in tp_backend (sched/pool.h), by which a pool starts, stops and joins its
 * workers, and tp_link (worker/link.h), by which a worker takes tasks and hands back their outcomes.
 */
#ifndef TP_BACKEND_BACKEND_H
#define TP_BACKEND_BACKEND_H

#include "sched/pool.h"

extern const tp_backend tp_thread_backend, tp_process_backend;

#endif
