/*
 * How an actor ends. The thread that made it keeps a hold on its pool, whichever objects refer to it, and only that
 * thread can join the pool. If another thread closes the actor, or drops the last reference, the worker leaves at once,
 * and the hold is left when its thread next makes an actor or ends its request.
 */
#ifndef TP_SUBMIT_ACTOR_H
#define TP_SUBMIT_ACTOR_H

#include "submit/hold.h"

/* Waits until the queued calls have run and the object is destroyed, unless the caller is the actor itself. */
void tp_actor_close(tp_hold *hold);
/* For an Actor object that is being destroyed, and still has its reference to the address. */
void tp_actor_drop(tp_hold *hold, tp_address *address);
/* Leaves this thread's holds on actors that have finished. This can raise the warnings of failed calls. */
void tp_actors_leave_finished(void);

#endif
