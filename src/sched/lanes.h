/*
 * A seat that has several tasks at once. It has a lane for each, and its `task` and `run` are those of the lane that it
 * has entered, so the functions of seat.h act on that lane. The low bits of a run are the number of its lane.
 *
 * Only the thread that acts for the seat calls these functions, unless their comment says otherwise.
 */
#ifndef TP_SCHED_LANES_H
#define TP_SCHED_LANES_H

#include "sched/seat.h"

/* Gives each seat that many lanes. The owner calls this before it starts the pool. */
void tp_pool_add_lanes(tp_pool *pool, unsigned count);
void tp_pool_free_lanes(tp_pool *pool);
/* Gives the seat's control block a stop slot for each lane. Null means slots in this process's own memory. */
void tp_seat_use_stop_slots(tp_seat *seat, _Atomic uint32_t *slots);

void tp_seat_enter_lane(tp_seat *seat, unsigned lane);
/* Like tp_seat_try_take(), for a lane that has no task. After TP_ORDER_NONE the worker is woken when there is news. */
tp_order tp_seat_try_take_in_lane(tp_seat *seat, unsigned lane, tp_job *job);
/* Times out the lane's task, if it has one that is not being stopped yet. */
void tp_seat_expire_lane(tp_seat *seat, unsigned lane);
/* Whether one of the seat's lanes has that run. */
bool tp_seat_has_run(const tp_seat *seat, uint32_t run);
/* Whether one of the seat's lanes has a run that is to stop. */
bool tp_seat_has_stopped_run(const tp_seat *seat);

#endif
