/*
 * Fills in tp_hold_calls for a pool that this request made. The request's thread is the pool's owner, and the pool's
 * workers end when the hold is left.
 */
#ifndef TP_SUBMIT_OWN_POOL_H
#define TP_SUBMIT_OWN_POOL_H

#include "submit/hold.h"

typedef struct {
    const tp_backend *backend;
    /* In the format of worker/settings.h. */
    tp_blob *settings;
    tp_handle *environment;
    unsigned worker_count;
    /* As in sched/pool.h. */
    bool is_elastic;
    unsigned min_workers;
    tp_time idle_timeout;
    int64_t queue_size;
    /* The descriptor of the metrics log, or -1. */
    int log;
} tp_pool_plan;

/* Takes the settings and the log. Null, with an exception, if a worker could not be started. */
tp_hold *tp_own_pool_start(const tp_pool_plan *plan);
/* Returns the hold's pool, or null for another kind of hold. */
tp_pool *tp_own_pool_of(const tp_hold *hold);
/*
 * For an open hold, at most once. The caller gets the reference. An actor's hold then stays until it is left, whichever
 * objects refer to it.
 */
tp_address *tp_own_pool_create_address(tp_hold *hold);
/* Call this after the request has ended. In a forked process that lost worker threads, it exits. */
void tp_own_pools_after_request(void);

#endif
