/*
 * A guest's hold: that of a task on its own pool, or of a worker on an actor that another thread made.
 *
 * A thread has one such hold for each address, which all its Pool or Actor objects for that address share. The list of
 * holds keeps one reference. The hold is left at the end of a job if nothing else refers to it, and at the latest when
 * the request ends. Leaving it does not affect the pool.
 */
#ifndef TP_SUBMIT_GUEST_HOLD_H
#define TP_SUBMIT_GUEST_HOLD_H

#include "submit/hold.h"
#include "worker/worker.h"

/* A new reference to the calling thread's hold on that pool. It is a guest's, unless the thread made the pool. */
tp_hold *tp_hold_for_address(tp_address *address);
/* Like tp_hold_release(), for an object's reference. The end of the running job then looks for unused holds. */
void tp_hold_release_for_object(tp_hold *hold);
/* Whether the calling thread is a worker that has a guest's hold. */
bool tp_guest_has_holds(void);

/* The `seat` of tp_guest_calls, for a worker. */
static inline tp_seat *tp_guest_seat(void)
{
    const tp_link *link = tp_this_worker->link;
    return link->pool ? &link->pool->seats[link->index] : NULL;
}

static inline bool tp_guest_is_worker_of(const tp_address *address)
{
    return tp_this_worker && tp_this_worker->link->settings->handle.id == address->facts.settings_id;
}

/*
 * Whether the caller is an inline task of the pool that this hold owns, or of a pool nested in that. Such a task can
 * reach the owner's object through a global, and must not wait for the pool's end.
 */
static inline bool tp_hold_runs_caller(const tp_hold *hold)
{
    const tp_pool *pool = tp_this_worker && tp_this_worker->is_inline ? tp_this_worker->link->pool : NULL;
    while (pool && pool->owner != &hold->submitter) {
        pool = pool->outer;
    }
    return pool != NULL;
}

#endif
