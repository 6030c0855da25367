#include "api/future.h"

#include "api/records.h"
#include "sched/outcome.h"
#include "submit/callbacks.h"
#include "submit/inputs.h"
#include "submit/originals.h"
#include "submit/task_error.h"
#include "submit/task_wait.h"

static zend_object_handlers handlers;

tp_future *tp_future_create(zval *future)
{
    ZVAL_OBJ(future, tp_object_create(tp_classes.future, &handlers));
    return tp_future_of(future);
}

tp_future *tp_future_from(zval *value)
{
    ZVAL_DEREF(value);
    if (Z_TYPE_P(value) != IS_OBJECT || Z_OBJCE_P(value) != tp_classes.future) {
        zend_type_error("Expected a TaskPool\\Future, found %s",
                        Z_TYPE_P(value) == IS_OBJECT ? ZSTR_VAL(Z_OBJCE_P(value)->name) : zend_zval_type_name(value));
        return NULL;
    }
    tp_future *future = TP_OBJECT_OF(tp_future, Z_OBJ_P(value));
    bool is_usable = tp_require_constructed(&future->std, future->task) &&
                     (tp_task_has_ended(future->task) || tp_hold_require_alive(future->hold));
    return is_usable ? future : NULL;
}

ZEND_METHOD(TaskPool_Future, await)
{
    double timeout = 0;
    bool no_timeout = true;
    tp_time deadline = TP_NEVER;
    ZEND_PARSE_PARAMETERS_START(0, 1)
    Z_PARAM_OPTIONAL
    Z_PARAM_DOUBLE_OR_NULL(timeout, no_timeout)
    ZEND_PARSE_PARAMETERS_END();
    tp_future *future = tp_future_from(ZEND_THIS);
    if (!future || (!no_timeout && !tp_parse_timeout(1, timeout, false, &deadline))) {
        RETURN_THROWS();
    }
    tp_wait_result result = tp_task_wait(future->task, deadline);
    if (result == TP_WAIT_TIMED_OUT) {
        tp_task_error_throw_text(tp_errors.timeout_exception, tp_text_of("The wait timed out; the task goes on"),
                                 &(tp_subject){.task = future->task, .timeout = tp_duration(timeout)});
    } else if (result == TP_WAIT_READY && !tp_future_result(future, return_value)) {
        RETURN_NULL();
    }
}

static tp_future *this_without_arguments(zend_execute_data *execute_data)
{
    return zend_parse_parameters_none() == SUCCESS ? tp_future_from(ZEND_THIS) : NULL;
}

ZEND_METHOD(TaskPool_Future, cancel)
{
    tp_future *future = this_without_arguments(execute_data);
    RETURN_BOOL(future && !tp_task_has_ended(future->task) && future->hold->calls->cancel(future->hold, future->task));
}

ZEND_METHOD(TaskPool_Future, isDone)
{
    tp_future *future = this_without_arguments(execute_data);
    tp_block_collect();
    RETVAL_BOOL(future && tp_task_has_ended(future->task));
    if (Z_TYPE_P(return_value) == IS_TRUE) {
        tp_task_release_originals_unless_needed(future->task);
    }
}

ZEND_METHOD(TaskPool_Future, onDone)
{
    zval *callback = NULL;
    tp_future *future = NULL;
    if (zend_parse_parameters(ZEND_NUM_ARGS(), "O", &callback, zend_ce_closure) == FAILURE ||
        !(future = tp_future_from(ZEND_THIS)) || !tp_hold_require_alive(future->hold)) {
        RETURN_THROWS();
    }
    if (future->hold->is_actor) {
        zend_throw_error(NULL,
                         "Future::onDone() needs a pool's dispatch(), which an actor lacks: use select() instead");
        RETURN_THROWS();
    }
    if (!tp_hold_require_owner(future->hold, "Future::onDone()")) {
        RETURN_THROWS();
    }
    if (future->hold->is_dropped) {
        zend_throw_exception(tp_errors.closed_exception, "The pool is gone, so nothing can dispatch the callback", 0);
        RETURN_THROWS();
    }
    tp_callbacks_add(future, callback);
}

ZEND_METHOD(TaskPool_Future, output)
{
    tp_future *future = this_without_arguments(execute_data);
    if (!future || !tp_future_wait_for_metrics(future)) {
        RETURN_EMPTY_STRING();
    }
    RETURN_STR(tp_string_of_text(tp_trailer_of(future->task).output));
}

ZEND_METHOD(TaskPool_Future, metrics)
{
    tp_future *future = this_without_arguments(execute_data);
    if (future && tp_future_wait_for_metrics(future)) {
        tp_metrics_create(return_value, future->task);
    }
}

static void drop(zend_object *object)
{
    tp_future_drop(TP_OBJECT_OF(tp_future, object));
}

static void free_object(zend_object *object)
{
    tp_future_free(TP_OBJECT_OF(tp_future, object));
    zend_object_std_dtor(object);
}

static HashTable *get_gc(zend_object *object, zval **values, int *count)
{
    tp_future_extras *extras = TP_OBJECT_OF(tp_future, object)->extras;
    *values = extras ? &extras->value : NULL;
    *count = extras != NULL;
    return extras ? extras->callbacks : NULL;
}

static zend_object *create(zend_class_entry *class)
{
    return tp_object_create(class, &handlers);
}

void tp_future_class_init(zend_class_entry *class)
{
    class->create_object = create;
    tp_future_class = class;
    tp_handlers_init(&handlers, offsetof(tp_future, std), free_object);
    handlers.dtor_obj = drop;
    handlers.get_gc = get_gc;
}
