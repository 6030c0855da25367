/*
 * A backend is what hosts a worker: a thread or a process. Each backend fills in two tables of functions. A pool
 * starts, stops and joins its workers through tp_backend (sched/pool.h). A worker takes tasks and returns their
 * outcomes through tp_link (worker/link.h).
 */
#ifndef TP_BACKEND_BACKEND_H
#define TP_BACKEND_BACKEND_H

#include "sched/pool.h"

extern const tp_backend tp_thread_backend, tp_process_backend;

#endif
