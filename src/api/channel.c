#include "api/channel.h"

#include "api/handle_object.h"
#include "api/sequence.h"

typedef struct {
    tp_channel *channel;
    zend_long count;
} iteration;

tp_channel *tp_channel_from(zend_object *object)
{
    tp_channel *channel = (tp_channel *)tp_handle_from(object);
    return channel && tp_channel_require_usable(channel) ? channel : NULL;
}

ZEND_METHOD(TaskPool_Channel, __construct)
{
    zend_long capacity = 0;
    bool is_unbounded = true;
    if (zend_parse_parameters(ZEND_NUM_ARGS(), "|l!", &capacity, &is_unbounded) == FAILURE ||
        !tp_require_at_least(1, capacity, is_unbounded, 0)) {
        RETURN_THROWS();
    }
    tp_channel *channel = tp_channel_create(is_unbounded ? TP_CHANNEL_UNBOUNDED : (uint64_t)capacity);
    tp_handle_construct(Z_OBJ_P(ZEND_THIS), tp_channel_handle(channel));
}

ZEND_METHOD(TaskPool_Channel, send)
{
    zval *value = NULL;
    tp_time deadline = TP_NEVER;
    double timeout = 0;
    bool no_timeout = true;
    ZEND_PARSE_PARAMETERS_START(1, 2)
    Z_PARAM_ZVAL(value)
    Z_PARAM_OPTIONAL
    Z_PARAM_DOUBLE_OR_NULL(timeout, no_timeout)
    ZEND_PARSE_PARAMETERS_END();
    tp_channel *channel = tp_channel_from(Z_OBJ_P(ZEND_THIS));
    if (!channel || !tp_parse_timeout(2, timeout, no_timeout, &deadline)) {
        RETURN_THROWS();
    }
    tp_channel_send(channel, value, deadline);
}

ZEND_METHOD(TaskPool_Channel, recv)
{
    double timeout = 0;
    bool no_timeout = true;
    tp_time deadline = TP_NEVER;
    ZEND_PARSE_PARAMETERS_START(0, 1)
    Z_PARAM_OPTIONAL
    Z_PARAM_DOUBLE_OR_NULL(timeout, no_timeout)
    ZEND_PARSE_PARAMETERS_END();
    tp_channel *channel = tp_channel_from(Z_OBJ_P(ZEND_THIS));
    if (channel && tp_parse_timeout(1, timeout, no_timeout, &deadline) &&
        !tp_channel_receive(channel, deadline, return_value)) {
        RETVAL_NULL();
        if (!EG(exception)) {
            tp_channel_check_status(TP_CHANNEL_CLOSED);
        }
    }
}

static tp_channel_call call_at_once(zend_execute_data *execute_data, tp_channel_operation kind)
{
    tp_channel_call call = {.operation = kind};
    tp_channel *channel = zend_parse_parameters_none() == SUCCESS ? tp_channel_from(Z_OBJ_P(ZEND_THIS)) : NULL;
    if (channel) {
        tp_channel_try(channel, &call);
    }
    return call;
}

ZEND_METHOD(TaskPool_Channel, close)
{
    (void)return_value;
    call_at_once(execute_data, TP_CHANNEL_CLOSE);
}

ZEND_METHOD(TaskPool_Channel, isClosed)
{
    RETURN_BOOL(call_at_once(execute_data, TP_CHANNEL_INSPECT).status == TP_CHANNEL_CLOSED);
}

ZEND_METHOD(TaskPool_Channel, count)
{
    RETURN_LONG((zend_long)call_at_once(execute_data, TP_CHANNEL_INSPECT).number);
}

static bool next_value(void *state, zval *key, zval *value)
{
    iteration *self = state;
    ZVAL_LONG(key, self->count++);
    return tp_channel_require_usable(self->channel) && tp_channel_receive(self->channel, TP_NEVER, value);
}

static void end_iteration(void *state)
{
    tp_handle_release(tp_channel_handle(((iteration *)state)->channel));
    efree(state);
}

ZEND_METHOD(TaskPool_Channel, getIterator)
{
    static const tp_sequence_source source = {next_value, end_iteration, NULL};
    tp_channel *channel = zend_parse_parameters_none() == SUCCESS ? tp_channel_from(Z_OBJ_P(ZEND_THIS)) : NULL;
    if (channel) {
        iteration *state = ecalloc(1, sizeof(*state));
        state->channel = (tp_channel *)tp_handle_retain(tp_channel_handle(channel));
        tp_sequence_create(return_value, &source, state);
    }
}
