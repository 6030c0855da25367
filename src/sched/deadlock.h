/*
 * Finds the channel waits that nobody is left to serve. The thread at the top of a family of pools looks, while it
 * waits itself: if every worker is blocked too, the waits inside draining pools are abandoned.
 */
#ifndef TP_SCHED_DEADLOCK_H
#define TP_SCHED_DEADLOCK_H

#include "sched/pool.h"

/* True if all the family's workers were blocked at one instant. */
bool tp_family_is_stuck(tp_waiter *root);
/* In pools that are draining or lie below one that is; with `everywhere`, in all. False if there are none. */
bool tp_family_abandon_waits(tp_waiter *root, bool everywhere);

#endif
