/*
 * Broken seats: those whose worker cannot run tasks, since its bootstrap failed or its process cannot be started.
 *
 * - While any seat is healthy, a broken one takes nothing from the shared queues. Otherwise it takes the tasks and
 *   fails them with its cause. Whichever seat breaks last sees that, so breaking wakes no other seat.
 * - A seat is broken only under the pool's current generation. So from the moment of a reload every seat counts as
 *   healthy, even if its worker has not woken up yet.
 * - Between two reloads, the owner is warned of at most one failure, and of none once a task has failed with one.
 */
#ifndef TP_SCHED_HEALTH_H
#define TP_SCHED_HEALTH_H

#include "sched/pool.h"

/*
 * Only the thread that acts for the seat calls these three. The first takes over the cause; with `warns`, the owner
 * must be told of it.
 */
void tp_health_break(tp_seat *seat, tp_failure *cause, bool warns);
void tp_health_restore(tp_seat *seat);
/* A copy of the broken seat's cause, for a task that is to fail with it. Empty if memory ran out. */
tp_failure tp_health_cause_for_task(tp_seat *seat);

/* Any thread may call the rest. */
bool tp_health_is_healthy(tp_seat *seat);
/* Whether the seat is broken, and leaves the shared queues to a healthy one. */
bool tp_health_leaves_queue_to_others(tp_seat *seat);
/* Whether every worker has started afresh since the last reload, or failed to. The owner is woken when one has. */
bool tp_health_have_all_started(tp_pool *pool);
/* False if no seat is broken. Otherwise it copies the first one's cause, and the owner gets no warning of that. */
bool tp_health_find_broken(tp_pool *pool, tp_failure *cause);
/* Reports the failure that the owner has not heard of, if there is one. */
void tp_health_warn(tp_pool *pool);

#endif
