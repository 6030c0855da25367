/*
 * Manages the workers that have nothing to do: a few spin, and the rest sleep. While one spins, submitting wakes no
 * worker. To make up for that, the last spinner to find work wakes a sleeper if more tasks are queued.
 */
#ifndef TP_SCHED_IDLE_H
#define TP_SCHED_IDLE_H

#include "sched/pool.h"

/* Call this after queuing a task. */
void tp_idle_wake_one(tp_pool *pool);
/* Call this after a change that concerns one particular worker, or all of them. */
void tp_idle_wake_all(tp_pool *pool);

/* Only the seat's own thread calls the rest. This counts the seat as spinning, unless enough others are. */
void tp_idle_begin(tp_seat *seat);
/* Returns when there may be news for the seat. */
void tp_idle_wait(tp_seat *seat);
/* Call this when the seat has found something to do. */
void tp_idle_end(tp_seat *seat);

#endif
