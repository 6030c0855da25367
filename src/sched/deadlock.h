/*
 * Finds channel waits that can never end. A family is the pools of one script's thread and all pools nested in their
 * workers. That thread checks while it is waiting itself. If every worker of the family is blocked too, the channel
 * waits in draining pools (those whose owner waits for them to finish) are abandoned, and throw.
 */
#ifndef TP_SCHED_DEADLOCK_H
#define TP_SCHED_DEADLOCK_H

#include "sched/pool.h"

/* True if all the family's workers were blocked at one instant. */
bool tp_family_is_stuck(tp_waiter *root);
/*
 * Abandons the waits in draining pools and the pools nested in them, or with `everywhere` in all. Returns false if
 * there is no such pool.
 */
bool tp_family_abandon_waits(tp_waiter *root, bool everywhere);

#endif
