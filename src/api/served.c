/* Pool::serve() and Pool::connect(). */
#include "api/address.h"
#include "api/pool.h"
#include "api/pool_options.h"
#include "remote/connected_hold.h"
#include "remote/server.h"
#include "submit/context.h"
#include "worker/worker.h"

#define DEFAULT_TIMEOUT 5.0

static bool require_servable(const tp_hold *hold)
{
    if (tp_this_worker) {
        zend_throw_error(NULL, "serve() cannot be used in a worker, since it needs the process's signals");
    }
    return !EG(exception) && tp_hold_require_workers(hold, "serve()") && tp_hold_require_open(hold);
}

ZEND_METHOD(TaskPool_Pool, serve)
{
    char *text = NULL;
    size_t size = 0;
    zend_string *secret = NULL;
    tp_served_address address;
    tp_hold *hold = NULL;
    if (zend_parse_parameters(ZEND_NUM_ARGS(), "p|S!", &text, &size, &secret) == FAILURE ||
        !(hold = tp_hold_from(Z_OBJ_P(ZEND_THIS))) || !tp_parse_served_address(text, secret, &address) ||
        !require_servable(hold)) {
        RETURN_THROWS();
    }
    tp_serve(hold, &address);
}

ZEND_METHOD(TaskPool_Pool, connect)
{
    char *text = NULL;
    size_t size = 0;
    zend_string *secret = NULL;
    double timeout = DEFAULT_TIMEOUT;
    zval *context = NULL;
    tp_served_address address;
    tp_time deadline = 0;
    tp_hold *hold = NULL;
    if (zend_parse_parameters(ZEND_NUM_ARGS(), "p|S!dO!", &text, &size, &secret, &timeout, &context, zend_ce_closure) ==
            FAILURE ||
        !tp_parse_served_address(text, secret, &address) || !tp_parse_timeout(3, timeout, false, &deadline) ||
        !tp_require_callable_with(4, context ? Z_OBJ_P(context) : NULL, 0) || !tp_require_live_request() ||
        !(hold = tp_connected_hold_open(&address, tp_duration(timeout)))) {
        RETURN_THROWS();
    }
    object_init_ex(return_value, tp_classes.pool);
    TP_OBJECT_OF(tp_pool_object, Z_OBJ_P(return_value))->hold = hold;
    if (context) {
        tp_context_set(hold, Z_OBJ_P(context));
    }
}
