/*
 * The way into a pool for threads that do not own it: the pool's own tasks, and an actor's callers.
 *
 * An address is the handle that a Pool or an Actor crosses as. It keeps the pool's memory, but not its workers, so
 * every call stays safe after the pool has been joined. When the last reference to an actor's address goes, the actor's
 * pool is closed. A worker process has a stand-in for the address, whose calls go to the parent.
 *
 * A guest may end before its tasks do. It then disowns them, and their completions go to the pool's owner.
 */
#ifndef TP_SCHED_GUEST_H
#define TP_SCHED_GUEST_H

#include "sched/seat.h"

typedef struct tp_address tp_address;

/* What a guest needs to know about a pool. It has no pointers, so it can be copied to another process. */
typedef struct {
    /* The id of the pool's settings, by which a worker recognises its own pool. */
    uint64_t settings_id;
    unsigned worker_count, concurrency;
    bool is_actor;
    /* As in submit/hold.h. */
    bool forbids_batches, forbids_iterator_batches, prefers_no_batches;
    char backend[16];
} tp_address_facts;

/* `seat` is the caller's own, in whichever pool it works. A worker process passes null, since the parent knows it. */
typedef struct {
    /* The caller has set the task's `submitter`. Returns 0, ENOMEM, EPIPE if the pool takes no more, or EXDEV
     * if an input is out of the pool's reach. */
    int (*submit)(tp_address *address, tp_task *task, tp_seat *seat);
    /* These two return false, with nothing changed, if the task has ended. */
    bool (*cancel)(tp_address *address, tp_task *task);
    bool (*disown)(tp_address *address, tp_task *task);
    /* Starts a queued task on the caller's seat, inside the task that runs there. False if it is not queued. */
    bool (*start_in_place)(tp_address *address, tp_task *task, tp_seat *seat, tp_job *job);
    /* Ends a task that was started in place, and takes over the result's outcome. */
    void (*finish_in_place)(tp_address *address, tp_task *task, tp_seat *seat, tp_result *result);
    /*
     * For an actor's worker: says that it now waits for this call, or with null that it no longer does. False if the
     * called actor waits, directly or through others, for the caller.
     */
    bool (*set_awaited)(tp_address *address, tp_task *task, tp_seat *seat);
    /* Closes an actor's pool, and returns whether its worker has left. */
    bool (*close)(tp_address *address);
    tp_stats (*stats)(tp_address *address);
} tp_guest_calls;

struct tp_address {
    tp_handle handle;
    const tp_guest_calls *calls;
    /* Null in a stand-in. */
    tp_pool *pool;
    unsigned fork_generation;
    tp_address_facts facts;
};

/* For the pool's owner, once for each pool. */
tp_address *tp_address_create(tp_pool *pool, const tp_address_facts *facts);
tp_address *tp_address_create_stand_in(uint64_t id, const tp_address_facts *facts, const tp_guest_calls *calls);

/* Call this before freeing a guest's tp_submitter. A thread that has just ended one of its tasks may still use it. */
void tp_guest_wait_for_enders(void);

#endif
