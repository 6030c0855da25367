#include "api/pool.h"

#include "php_network.h"

#include "api/flow.h"
#include "api/future.h"
#include "api/originals.h"
#include "api/records.h"
#include "sched/report.h"
#include "worker/environment.h"

typedef struct {
    tp_owner *owner;
    zval completion_stream;
    bool is_starting;
    zend_object std;
} pool_object;

typedef struct {
    tp_owner *owner;
    tp_callable callable;
    zval *arguments;
    uint32_t count;
    HashTable *named;
} submission;

static zend_object_handlers handlers;

tp_owner *tp_owner_from(zend_object *pool)
{
    tp_owner *owner = TP_OBJECT_OF(pool_object, pool)->owner;
    return tp_require_constructed(pool, owner) ? owner : NULL;
}

static tp_owner *this_without_arguments(zend_execute_data *execute_data)
{
    return zend_parse_parameters_none() == SUCCESS ? tp_owner_from(Z_OBJ_P(ZEND_THIS)) : NULL;
}

ZEND_METHOD(TaskPool_Pool, __construct)
{
    pool_object *self = TP_OBJECT_OF(pool_object, Z_OBJ_P(ZEND_THIS));
    tp_pool_options options;
    if (!tp_pool_options_parse(execute_data, &options) ||
        !tp_require_unconstructed(&self->std, self->owner || self->is_starting)) {
        RETURN_THROWS();
    }
    self->is_starting = true;
    self->owner = tp_pool_options_start(&options);
    self->is_starting = false;
}

static bool parse_submission(zend_execute_data *execute_data, submission *call)
{
    zval *task = NULL;
    int count = 0;
    ZEND_PARSE_PARAMETERS_START(1, -1)
    Z_PARAM_ZVAL(task)
    Z_PARAM_VARIADIC_WITH_NAMED(call->arguments, count, call->named)
    ZEND_PARSE_PARAMETERS_END_EX(return false);
    call->count = (uint32_t)count;
    if (!(call->owner = tp_owner_from(Z_OBJ_P(ZEND_THIS)))) {
        return false;
    }
    tp_owner_take_reports_quietly(call->owner);
    return !EG(exception) && tp_owner_require_open(call->owner) && tp_callable_parse(&call->callable, task, 1);
}

static bool encode(submission *call, tp_message *message)
{
    return tp_callable_encode_call(&call->callable, call->arguments, call->count, call->named, message);
}

static bool submit_message(submission *call, tp_message *message, tp_seat *seat, zval *future)
{
    HashTable *originals = call->callable.originals;
    tp_task *task =
        tp_owner_submit(call->owner, message, call->callable.label, 1, originals ? TP_TASK_REPORTS_END : 0, seat);
    if (task && TP_UNLIKELY(originals)) {
        tp_task_keep_originals(task, originals);
    }
    if (task) {
        tp_future_create(future, call->owner, task)->timeout = call->callable.options.timeout;
    }
    return task != NULL;
}

static void submit(INTERNAL_FUNCTION_PARAMETERS, bool waits)
{
    submission call;
    tp_message message;
    if (!parse_submission(execute_data, &call)) {
        RETURN_THROWS();
    }
    if ((waits ? tp_owner_wait_for_room(call.owner) : tp_pool_has_room(call.owner->pool)) && encode(&call, &message)) {
        submit_message(&call, &message, NULL, return_value);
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

/* Nobody could await or cancel the parts of a broadcast that failed halfway. */
static void withdraw(tp_pool *pool, zval *futures)
{
    zval *future = NULL;
    ZEND_HASH_FOREACH_VAL (Z_ARR_P(futures), future) {
        tp_pool_cancel(pool, tp_future_from(future)->task);
    }
    ZEND_HASH_FOREACH_END();
}

static bool submit_to_all(submission *call, const tp_message *message, zval *futures)
{
    tp_pool *pool = call->owner->pool;
    for (unsigned i = 0; i < pool->worker_count; i++) {
        tp_draft draft;
        tp_message copy;
        zval future;
        tp_draft_init(&draft, TP_MEM_ARGUMENTS);
        tp_draft_put_message(&draft, message);
        if (!tp_draft_seal(&draft, &copy) || !submit_message(call, &copy, &pool->seats[i], &future)) {
            withdraw(pool, futures);
            tp_throw_out_of_memory();
            return false;
        }
        add_next_index_zval(futures, &future);
    }
    return true;
}

ZEND_METHOD(TaskPool_Pool, broadcast)
{
    submission call;
    tp_message message;
    zval futures;
    if (!parse_submission(execute_data, &call)) {
        RETURN_THROWS();
    }
    array_init(&futures);
    if (encode(&call, &message)) {
        bool submitted = submit_to_all(&call, &message, &futures);
        tp_message_free(&message);
        if (submitted) {
            tp_await_all(Z_ARR(futures), TP_NEVER, return_value);
        }
    }
    zval_ptr_dtor(&futures);
    tp_callable_release(&call.callable);
}

static void start_flow(INTERNAL_FUNCTION_PARAMETERS, tp_flow_kind kind)
{
    zval *task = NULL;
    tp_flow_options options = {.kind = kind, .pool = Z_OBJ_P(ZEND_THIS), .is_ordered = kind != TP_FLOW_MAP};
    bool adapts = true;
    ZEND_PARSE_PARAMETERS_START(2, kind == TP_FLOW_MAP ? 3 : 4)
    Z_PARAM_ZVAL(task)
    Z_PARAM_ITERABLE(options.items)
    Z_PARAM_OPTIONAL
    if (kind != TP_FLOW_MAP) {
        Z_PARAM_BOOL(options.is_ordered)
    }
    Z_PARAM_LONG_OR_NULL(options.batch_size, adapts)
    ZEND_PARSE_PARAMETERS_END();
    if (!(options.owner = tp_owner_from(options.pool)) || !tp_owner_require_open(options.owner) ||
        !tp_require_at_least(kind == TP_FLOW_MAP ? 3 : 4, options.batch_size, adapts, 1) ||
        !tp_callable_parse(&options.callable, task, 1)) {
        RETURN_THROWS();
    }
    (kind == TP_FLOW_MAP ? tp_flow_map : tp_flow_stream)(&options, return_value);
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

ZEND_METHOD(TaskPool_Pool, reload)
{
    (void)return_value;
    tp_owner *owner = this_without_arguments(execute_data);
    if (owner && tp_owner_require_open(owner)) {
        tp_environment_recheck_autoloaders();
        tp_owners_publish_environment();
        tp_pool_reload(owner->pool);
    }
}

ZEND_METHOD(TaskPool_Pool, close)
{
    double timeout = 0;
    bool no_timeout = true;
    tp_time deadline = TP_NEVER;
    tp_owner *owner = NULL;
    if (zend_parse_parameters(ZEND_NUM_ARGS(), "|d!", &timeout, &no_timeout) == FAILURE ||
        !(owner = tp_owner_from(Z_OBJ_P(ZEND_THIS))) || !tp_parse_timeout(1, timeout, no_timeout, &deadline)) {
        RETURN_THROWS();
    }
    tp_owner_close(owner, deadline);
}

ZEND_METHOD(TaskPool_Pool, cancel)
{
    (void)return_value;
    tp_owner *owner = this_without_arguments(execute_data);
    if (owner) {
        tp_owner_cancel(owner);
    }
}

ZEND_METHOD(TaskPool_Pool, isClosed)
{
    tp_owner *owner = this_without_arguments(execute_data);
    RETURN_BOOL(!owner || owner->pool->closed || !tp_owner_is_alive(owner));
}

ZEND_METHOD(TaskPool_Pool, stats)
{
    tp_owner *owner = this_without_arguments(execute_data);
    if (owner) {
        tp_block_collect();
        tp_stats_create(return_value, owner->pool);
    }
}

ZEND_METHOD(TaskPool_Pool, completionStream)
{
    tp_owner *owner = this_without_arguments(execute_data);
    if (!owner || !tp_owner_require_alive(owner)) {
        RETURN_THROWS();
    }
    zval *kept = &TP_OBJECT_OF(pool_object, Z_OBJ_P(ZEND_THIS))->completion_stream;
    if (Z_ISUNDEF_P(kept) || !Z_RES_P(kept)->ptr) {
        int socket = tp_pool_open_bell(owner->pool) < 0 ? -1 : tp_bell_share(&owner->pool->bell);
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
    tp_owner *owner = this_without_arguments(execute_data);
    RETURN_LONG(owner && tp_owner_is_alive(owner) ? tp_futures_dispatch(owner) : 0);
}

static void drop(zend_object *object)
{
    tp_owner *owner = TP_OBJECT_OF(pool_object, object)->owner;
    if (owner) {
        tp_flows_cancel(owner);
        tp_owner_finish(owner);
    }
}

static void free_object(zend_object *object)
{
    pool_object *self = TP_OBJECT_OF(pool_object, object);
    tp_owner *owner = self->owner;
    self->owner = NULL;
    if (owner) {
        HashTable *tables[] = {owner->watched, owner->due};
        owner->watched = owner->due = NULL;
        tp_owner_let_go(owner);
        for (size_t i = 0; i < TP_COUNT_OF(tables); i++) {
            if (tables[i]) {
                zend_array_destroy(tables[i]);
            }
        }
    }
    zval_ptr_dtor(&self->completion_stream);
    zend_object_std_dtor(object);
}

static HashTable *get_gc(zend_object *object, zval **values, int *count)
{
    const tp_owner *owner = TP_OBJECT_OF(pool_object, object)->owner;
    HashTable *tables[] = {owner ? owner->watched : NULL, owner ? owner->due : NULL};
    zend_get_gc_buffer *buffer = zend_get_gc_buffer_create();
    for (size_t i = 0; i < TP_COUNT_OF(tables); i++) {
        for (uint32_t position = 0; tables[i] && position < tables[i]->nNumUsed; position++) {
            zend_get_gc_buffer_add_zval(buffer, ZEND_HASH_ELEMENT(tables[i], position));
        }
    }
    zend_get_gc_buffer_use(buffer, values, count);
    return NULL;
}

static zend_object *create(zend_class_entry *class)
{
    return tp_object_create(class, &handlers);
}

void tp_pool_class_init(zend_class_entry *class)
{
    class->create_object = create;
    tp_handlers_init(&handlers, offsetof(pool_object, std), free_object);
    handlers.dtor_obj = drop;
    handlers.get_gc = get_gc;
}
