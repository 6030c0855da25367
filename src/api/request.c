#include "api/request.h"

#include "api/api.h"
#include "api/profiler.h"
#include "api/waiter.h"
#include "submit/ending.h"
#include "submit/flow.h"
#include "submit/originals.h"
#include "submit/own_pool.h"
#include "value/local.h"
#include "value/lost_writes.h"
#include "worker/actor.h"
#include "worker/around.h"

void tp_api_begin_request(void)
{
    tp_api_set_live(true);
}

void tp_api_end_request(void)
{
    tp_waiters_end_request();
    tp_holds_end_request();
    tp_originals_end_request();
    zend_try
    {
        tp_profiler_end_request();
    }
    zend_end_try();
    tp_api_set_live(false);
    tp_flows_end_request();
    tp_around_end_request();
    if (tp_this_worker) {
        tp_actor_end(tp_this_worker);
    }
    tp_locals_end_request();
    tp_lost_writes_end_request();
}

void tp_api_after_request(void)
{
    tp_own_pools_after_request();
}
