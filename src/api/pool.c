#include "api/pool.h"

#include "php_network.h"

#include "api/channel.h"
#include "api/future.h"
#include "api/pool_options.h"
#include "api/profiler.h"
#include "api/records.h"
#include "api/stream.h"
#include "backend/backend.h"
#include "api/task.h"
#include "remote/connected_hold.h"
#include "submit/call.h"
#include "submit/callbacks.h"
#include "submit/cleanup.h"
#include "submit/context.h"
#include "submit/ending.h"
#include "submit/group.h"
#include "submit/guest_hold.h"
#include "submit/map.h"
#include "submit/own_pool.h"
#include "submit/reduce.h"
#include "submit/reload.h"
#include "value/native.h"

static zend_object_handlers handlers;

static tp_address *address_of(tp_hold *hold)
{
    if (!hold->address) {
        hold->address = tp_own_pool_create_address(hold);
    }
    return hold->address;
}

tp_hold *tp_hold_from_inline_owner(tp_pool_object *self)
{
    const tp_worker *worker = tp_this_worker;
    if (!worker || !worker->is_inline || worker->link->pool->owner != &self->hold->submitter) {
        return self->hold;
    }
    if (!self->guest_hold) {
        self->guest_hold = tp_hold_for_address(address_of(self->hold));
    }
    return self->guest_hold;
}

static tp_hold *this_without_arguments(zend_execute_data *execute_data)
{
    return zend_parse_parameters_none() == SUCCESS ? tp_hold_from(Z_OBJ_P(ZEND_THIS)) : NULL;
}

ZEND_METHOD(TaskPool_Pool, __construct)
{
    tp_pool_object *self = TP_OBJECT_OF(tp_pool_object, Z_OBJ_P(ZEND_THIS));
    tp_pool_options options;
    if (!tp_pool_options_parse(execute_data, &options) ||
        !tp_require_unconstructed(&self->std, self->hold || self->is_starting)) {
        RETURN_THROWS();
    }
    self->is_starting = true;
    self->hold = tp_pool_options_start(&options);
    self->is_starting = false;
    if (self->hold && options.context) {
        tp_context_set(self->hold, options.context);
    }
    if (self->hold) {
        self->owns_inline_pool = self->hold->backend == tp_inline_backend.name;
        tp_profiler_include(self->hold);
    }
}

static bool parse_call(zend_execute_data *execute_data, tp_call *call)
{
    zval *task = NULL;
    int count = 0;
    ZEND_PARSE_PARAMETERS_START(1, -1)
    Z_PARAM_ZVAL(task)
    Z_PARAM_VARIADIC_WITH_NAMED(call->arguments, count, call->named)
    ZEND_PARSE_PARAMETERS_END_EX(return false);
    call->count = (uint32_t)count;
    if (!(call->hold = tp_hold_from(Z_OBJ_P(ZEND_THIS)))) {
        return false;
    }
    tp_hold_clean_up_quietly(call->hold);
    return !EG(exception) && tp_hold_require_open(call->hold) && tp_callable_parse(&call->callable, task, 1);
}

static void submit(INTERNAL_FUNCTION_PARAMETERS, bool waits)
{
    tp_call call;
    if (!parse_call(execute_data, &call)) {
        RETURN_THROWS();
    }
    bool has_room = !call.hold->is_bounded || (waits ? tp_hold_wait_for_room : tp_hold_has_room)(call.hold);
    tp_task *task = has_room ? tp_call_submit(&call) : NULL;
    if (task) {
        tp_future_init(tp_future_create(return_value), call.hold, task, call.callable.options.timeout);
    }
    tp_callable_release(&call.callable);
}

ZEND_METHOD(TaskPool_Pool, submit)
{
    submit(INTERNAL_FUNCTION_PARAM_PASSTHRU, true);
}

ZEND_METHOD(TaskPool_Pool, trySubmit)
{
    tp_block_collect();
    submit(INTERNAL_FUNCTION_PARAM_PASSTHRU, false);
}

ZEND_METHOD(TaskPool_Pool, broadcast)
{
    tp_call call;
    zval futures;
    if (!parse_call(execute_data, &call)) {
        RETURN_THROWS();
    }
    if (!tp_hold_require_workers(call.hold, "broadcast()")) {
        tp_callable_release(&call.callable);
        RETURN_THROWS();
    }
    tp_task **tasks = (tp_task **)safe_emalloc(call.hold->worker_count, sizeof(tp_task *), 0);
    array_init(&futures);
    unsigned count = 0;
    if (tp_call_broadcast(&call, tasks, &count)) {
        for (unsigned i = 0; i < count; i++) {
            zval future;
            tp_future_init(tp_future_create(&future), call.hold, tasks[i], call.callable.options.timeout);
            add_next_index_zval(&futures, &future);
        }
        tp_await_all(Z_ARR(futures), TP_NEVER, return_value);
    }
    efree((void *)tasks);
    zval_ptr_dtor(&futures);
    tp_callable_release(&call.callable);
}

/* False, with an exception, if the items are a channel that cannot be used. */
static bool find_channel(tp_flow_options *options)
{
    bool is_channel = Z_TYPE_P(options->items) == IS_OBJECT && Z_OBJCE_P(options->items) == tp_classes.channel;
    return !is_channel || (options->channel = tp_channel_from(Z_OBJ_P(options->items)));
}

static bool check_progress(uint32_t argument, zval *progress)
{
    if (!progress || Z_TYPE_P(progress) == IS_TRUE || Z_TYPE_P(progress) == IS_FALSE) {
        return true;
    }
    if (Z_TYPE_P(progress) == IS_OBJECT && Z_OBJCE_P(progress) == zend_ce_closure) {
        return tp_require_callable_with(argument, Z_OBJ_P(progress), 2);
    }
    zend_argument_type_error(argument, "must be of type Closure|bool, %s given", zend_zval_type_name(progress));
    return false;
}

/* $batchSize and $progress are the last two arguments. If this succeeds, the caller releases the callable. */
static bool check_flow(tp_flow_options *options, zval *task, bool adapts, uint32_t last_argument)
{
    return (options->hold = tp_hold_from(options->pool)) && tp_hold_require_open(options->hold) &&
           tp_require_at_least(last_argument - 1, options->batch_size, adapts, 1) &&
           check_progress(last_argument, options->progress) && find_channel(options) &&
           tp_callable_parse(&options->callable, task, 1);
}

static void start_flow(INTERNAL_FUNCTION_PARAMETERS, tp_flow_kind kind)
{
    zval *task = NULL;
    tp_flow_options options = {.kind = kind, .pool = Z_OBJ_P(ZEND_THIS), .is_ordered = kind != TP_FLOW_MAP};
    bool adapts = true;
    uint32_t last_argument = kind == TP_FLOW_MAP ? 4 : 5;
    ZEND_PARSE_PARAMETERS_START(2, last_argument)
    Z_PARAM_ZVAL(task)
    Z_PARAM_ITERABLE(options.items)
    Z_PARAM_OPTIONAL
    if (kind != TP_FLOW_MAP) {
        Z_PARAM_BOOL(options.is_ordered)
    }
    Z_PARAM_LONG_OR_NULL(options.batch_size, adapts)
    Z_PARAM_ZVAL(options.progress)
    ZEND_PARSE_PARAMETERS_END();
    if (!check_flow(&options, task, adapts, last_argument)) {
        RETURN_THROWS();
    }
    (kind == TP_FLOW_MAP ? tp_flow_map : tp_stream_create_sequence)(&options, return_value);
    tp_callable_release(&options.callable);
}

ZEND_METHOD(TaskPool_Pool, map)
{
    start_flow(INTERNAL_FUNCTION_PARAM_PASSTHRU, TP_FLOW_MAP);
}

ZEND_METHOD(TaskPool_Pool, stream)
{
    start_flow(INTERNAL_FUNCTION_PARAM_PASSTHRU, TP_FLOW_STREAM);
}

ZEND_METHOD(TaskPool_Pool, settle)
{
    start_flow(INTERNAL_FUNCTION_PARAM_PASSTHRU, TP_FLOW_SETTLE);
}

ZEND_METHOD(TaskPool_Pool, reduce)
{
    zval *task = NULL;
    zval *combine = NULL;
    zval *initial = NULL;
    tp_flow_options options = {.kind = TP_FLOW_REDUCE, .pool = Z_OBJ_P(ZEND_THIS), .is_ordered = true};
    bool adapts = true;
    ZEND_PARSE_PARAMETERS_START(3, 6)
    Z_PARAM_ZVAL(task)
    Z_PARAM_ZVAL(combine)
    Z_PARAM_ITERABLE(options.items)
    Z_PARAM_OPTIONAL
    Z_PARAM_ZVAL(initial)
    Z_PARAM_LONG_OR_NULL(options.batch_size, adapts)
    Z_PARAM_ZVAL(options.progress)
    ZEND_PARSE_PARAMETERS_END();
    if (!check_flow(&options, task, adapts, 6)) {
        RETURN_THROWS();
    }
    if (tp_closure_parse(&options.combine, combine, 2)) {
        if (tp_require_callable_with(2, Z_OBJ(options.combine), 2)) {
            tp_flow_reduce(&options, initial, return_value);
        }
        zval_ptr_dtor(&options.combine);
    }
    tp_callable_release(&options.callable);
}

ZEND_METHOD(TaskPool_Pool, reload)
{
    bool waits = false;
    tp_hold *hold = NULL;
    if (zend_parse_parameters(ZEND_NUM_ARGS(), "|b", &waits) == FAILURE || !(hold = tp_hold_from(Z_OBJ_P(ZEND_THIS))) ||
        !tp_hold_require_workers(hold, "reload()") || !tp_hold_require_open(hold)) {
        RETURN_THROWS();
    }
    tp_hold_reload(hold, waits);
}

ZEND_METHOD(TaskPool_Pool, close)
{
    double timeout = 0;
    bool no_timeout = true;
    tp_time deadline = TP_NEVER;
    tp_hold *hold = NULL;
    if (zend_parse_parameters(ZEND_NUM_ARGS(), "|d!", &timeout, &no_timeout) == FAILURE ||
        !(hold = tp_hold_from(Z_OBJ_P(ZEND_THIS))) || !tp_hold_require_owner(hold, "close()") ||
        !tp_parse_timeout(1, timeout, no_timeout, &deadline)) {
        RETURN_THROWS();
    }
    tp_hold_close(hold, deadline);
}

ZEND_METHOD(TaskPool_Pool, cancel)
{
    (void)return_value;
    tp_hold *hold = this_without_arguments(execute_data);
    if (hold && tp_hold_require_owner(hold, "cancel()")) {
        tp_hold_cancel(hold);
    }
}

ZEND_METHOD(TaskPool_Pool, isClosed)
{
    tp_hold *hold = this_without_arguments(execute_data);
    RETURN_BOOL(!hold || hold->is_closed || !tp_hold_is_alive(hold));
}

ZEND_METHOD(TaskPool_Pool, stats)
{
    tp_hold *hold = this_without_arguments(execute_data);
    if (hold && (!hold->is_guest || tp_hold_require_alive(hold))) {
        tp_block_collect();
        tp_stats_create(return_value, hold);
    }
}

ZEND_METHOD(TaskPool_Pool, completionStream)
{
    tp_hold *hold = this_without_arguments(execute_data);
    if (!hold || !tp_hold_require_owner(hold, "completionStream()") || !tp_hold_require_alive(hold)) {
        RETURN_THROWS();
    }
    zval *kept = &TP_OBJECT_OF(tp_pool_object, Z_OBJ_P(ZEND_THIS))->completion_stream;
    if (Z_ISUNDEF_P(kept) || !Z_RES_P(kept)->ptr) {
        const tp_bell *bell = tp_submitter_open_bell(&hold->submitter);
        int socket = bell ? tp_bell_share(bell) : -1;
        php_stream *stream = socket < 0 ? NULL : php_stream_sock_open_from_socket(socket, NULL);
        if (!stream) {
            zend_throw_error(NULL, "The completion stream could not be opened: %s", strerror(errno));
            RETURN_THROWS();
        }
        zval_ptr_dtor(kept);
        php_stream_to_zval(stream, kept);
    }
    RETURN_COPY(kept);
}

ZEND_METHOD(TaskPool_Pool, dispatch)
{
    tp_hold *hold = this_without_arguments(execute_data);
    RETURN_LONG(
        hold && tp_hold_require_owner(hold, "dispatch()") && tp_hold_is_alive(hold) ? tp_callbacks_dispatch(hold) : 0);
}

static void drop(zend_object *object)
{
    tp_hold *hold = TP_OBJECT_OF(tp_pool_object, object)->hold;
    if (hold && !hold->is_guest) {
        tp_flows_cancel(hold);
        (hold->is_connected ? tp_connected_hold_stop_warning : tp_hold_finish)(hold);
    }
}

static void free_object(zend_object *object)
{
    tp_pool_object *self = TP_OBJECT_OF(tp_pool_object, object);
    tp_hold *hold = self->hold;
    self->hold = NULL;
    self->owns_inline_pool = false;
    if (self->guest_hold) {
        tp_hold_release_for_object(self->guest_hold);
    }
    if (hold && hold->is_guest) {
        tp_hold_release_for_object(hold);
    } else if (hold) {
        hold->references++;
        (hold->is_connected ? tp_connected_hold_drop : tp_hold_drop)(hold);
        tp_callbacks_discard(hold);
        tp_context_unset(hold);
        tp_hold_release(hold);
    }
    zval_ptr_dtor(&self->completion_stream);
    zend_object_std_dtor(object);
}

static HashTable *get_gc(zend_object *object, zval **values, int *count)
{
    const tp_hold *hold = TP_OBJECT_OF(tp_pool_object, object)->hold;
    zend_get_gc_buffer *buffer = zend_get_gc_buffer_create();
    if (hold) {
        tp_callbacks_show(hold, buffer);
    }
    if (hold && hold->context) {
        zend_get_gc_buffer_add_obj(buffer, hold->context);
    }
    zend_get_gc_buffer_use(buffer, values, count);
    return NULL;
}

static zend_object *create(zend_class_entry *class)
{
    return tp_object_create(class, &handlers);
}

static tp_handle *handle_of(zend_object *object)
{
    return &address_of(TP_OBJECT_OF(tp_pool_object, object)->hold)->handle;
}

static const char *refusal(zend_object *object, const void *destination)
{
    tp_pool_object *self = TP_OBJECT_OF(tp_pool_object, object);
    const tp_hold *hold = destination && destination == self->guest_hold ? self->guest_hold : self->hold;
    if (hold && hold->is_connected) {
        return "it is a connected TaskPool\\Pool; a task can call Pool::connect() itself";
    }
    if (!hold || hold != destination) {
        return "it is a TaskPool\\Pool, which only its own tasks can be given. Pass its results instead, or a "
               "TaskPool\\Channel; a task can make a pool of its own, also in a TaskPool\\Local";
    }
    return hold->is_closed || !tp_hold_is_alive(hold) ? "it is a TaskPool\\Pool that is closed" : NULL;
}

static void create_for(zval *object, zend_class_entry *class, tp_handle *handle)
{
    ZVAL_OBJ(object, create(class));
    TP_OBJECT_OF(tp_pool_object, Z_OBJ_P(object))->hold = tp_hold_for_address((tp_address *)handle);
    tp_handle_release(handle);
}

void tp_pool_class_init(zend_class_entry *class)
{
    class->create_object = create;
    tp_handlers_init(&handlers, offsetof(tp_pool_object, std), free_object);
    handlers.dtor_obj = drop;
    handlers.get_gc = get_gc;
    tp_native_register(
        (tp_native_class){.class = class, .handle_of = handle_of, .create = create_for, .refusal = refusal});
}
