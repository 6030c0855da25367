/* Pool::serve() and Pool::connect(). */
#include "api/pool.h"
#include "api/pool_options.h"
#include "remote/connected_hold.h"
#include "remote/server.h"
#include "remote/unix_carrier.h"
#include "submit/context.h"
#include "worker/worker.h"

#define UNIX_SCHEME "unix://"
#define DEFAULT_TIMEOUT 5.0

/* No message repeats the address, since one for Redis may have a password. */
static bool parse_address(const char *text, tp_served_address *address)
{
    const char *problem = "must be an address such as unix:///run/app/pool.sock";
    if (strncmp(text, UNIX_SCHEME, strlen(UNIX_SCHEME)) == 0) {
        *address = (tp_served_address){.carrier = &tp_unix_carrier, .intake = &tp_unix_intake};
        problem = tp_unix_parse(text + strlen(UNIX_SCHEME), &address->socket);
        (void)snprintf(address->shown, sizeof(address->shown), UNIX_SCHEME "%s", address->socket.path);
    } else if (strncmp(text, "redis://", strlen("redis://")) == 0 ||
               strncmp(text, "rediss://", strlen("rediss://")) == 0) {
        problem = "must be a unix:// address: this version of taskpool cannot serve a pool through Redis";
    }
    if (problem) {
        zend_argument_value_error(1, "%s", problem);
    }
    return !problem;
}

/* Ignoring a secret would leave its user believing that it guards the socket. */
static bool require_no_secret(const zend_string *secret)
{
    if (secret) {
        zend_argument_value_error(2, "must be null for a Unix socket, whose mode and group decide who may connect");
    }
    return !secret;
}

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
        !(hold = tp_hold_from(Z_OBJ_P(ZEND_THIS))) || !parse_address(text, &address) || !require_no_secret(secret) ||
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
        !parse_address(text, &address) || !require_no_secret(secret) ||
        !tp_parse_timeout(3, timeout, false, &deadline) ||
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
