/*
 * Workers with nothing to do: a few spin, the rest sleep. While one spins, submitting wakes nobody; in return the
 * last spinner to find work wakes a sleeper if more is waiting.
 */
#ifndef TP_SCHED_IDLE_H
#define TP_SCHED_IDLE_H

#include "sched/pool.h"

/* After a task was queued. */
void tp_idle_wake_one(tp_pool *pool);
/* After a change that concerns one certain worker, or all. */
void tp_idle_wake_all(tp_pool *pool);

/* The rest is for the seat's own thread. Counts it as spinning, unless enough others are. */
void tp_idle_begin(tp_seat *seat);
/* Returns when there may be news for the seat. */
void tp_idle_wait(tp_seat *seat);
/* It has found something to do. */
void tp_idle_end(tp_seat *seat);

#endif
