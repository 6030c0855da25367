/* No message here repeats an argument, since an address may have a password. */
#include "api/address.h"

#include "remote/redis/carrier.h"
#include "remote/unix_carrier.h"

#define UNIX_SCHEME "unix://"

static bool refuse(uint32_t argument, const char *problem)
{
    if (problem) {
        zend_argument_value_error(argument, "%s", problem);
    }
    return problem != NULL;
}

static bool parse_unix(const char *text, const zend_string *secret, tp_served_address *address)
{
    *address = (tp_served_address){.carrier = &tp_unix_carrier, .intake = &tp_unix_intake};
    /* Ignoring a secret would leave its user believing that it guards the socket. */
    if (refuse(1, tp_unix_parse(text, &address->socket)) ||
        refuse(2, secret ? "must be null for a Unix socket, whose mode and group decide who may connect" : NULL)) {
        return false;
    }
    (void)snprintf(address->shown, sizeof(address->shown), UNIX_SCHEME "%s", address->socket.path);
    return true;
}

static bool parse_redis(const char *text, tp_served_address *address)
{
    *address = (tp_served_address){0};
#ifdef TP_HIREDIS
    address->carrier = &tp_redis_carrier;
    address->intake = &tp_redis_intake;
#endif
    if (refuse(1, tp_redis_parse(text, &address->redis))) {
        return false;
    }
    tp_redis_show(&address->redis, address->shown, sizeof(address->shown));
    return true;
}

static bool require_library(const tp_served_address *address)
{
    const char *missing = tp_redis_missing_library(&address->redis);
    if (missing) {
        zend_throw_exception_ex(tp_errors.connection_exception, 0, "Cannot use %s: %s", address->shown, missing);
    }
    return !missing;
}

bool tp_parse_served_address(const char *text, const zend_string *secret, tp_served_address *address)
{
    if (strncmp(text, UNIX_SCHEME, strlen(UNIX_SCHEME)) == 0) {
        return parse_unix(text + strlen(UNIX_SCHEME), secret, address);
    }
    if (!tp_redis_is_address(text)) {
        return !refuse(1, "must be an address such as unix:///run/app/pool.sock or redis://host:6379?queue=app");
    }
    return parse_redis(text, address) &&
           !refuse(2, tp_redis_set_secret(&address->redis, secret ? tp_text_of_string(secret) : tp_text_of(""))) &&
           require_library(address);
}

ZEND_FUNCTION(TaskPool_redis_status)
{
    char *text = NULL;
    size_t size = 0;
    tp_served_address address;
    if (zend_parse_parameters(ZEND_NUM_ARGS(), "p", &text, &size) == FAILURE || !parse_redis(text, &address) ||
        !require_library(&address)) {
        RETURN_THROWS();
    }
#ifdef TP_HIREDIS
    tp_buffer report = tp_buffer_empty(TP_MEM_METRICS);
    if (tp_redis_status(&address.redis, &report)) {
        RETVAL_STRINGL((const char *)report.bytes, report.size);
    } else {
        zend_throw_exception_ex(tp_errors.connection_exception, 0, "Cannot connect to %s: %.*s", address.shown,
                                (int)report.size, (const char *)report.bytes);
    }
    tp_buffer_free(&report);
#endif
}
