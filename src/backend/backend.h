/*
 * A backend is what hosts a worker: a thread, a process, or the submitting thread itself. Each backend fills in two
 * tables of functions. A pool starts, stops and joins its workers through tp_backend (sched/pool.h). A worker takes
 * tasks and returns their outcomes through tp_link (worker/link.h).
 */
#ifndef TP_BACKEND_BACKEND_H
#define TP_BACKEND_BACKEND_H

#include "sched/pool.h"
#include "worker/link.h"

extern const tp_backend tp_thread_backend, tp_process_backend, tp_inline_backend;
extern const tp_lane_calls tp_seat_lane_calls;

#endif
