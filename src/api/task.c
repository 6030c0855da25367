#include "api/task.h"

#include "code/code.h"
#include "value/native.h"

enum {
    CLOSURE,
    TIMEOUT,
    LABEL,
    MEMORY_LIMIT,
    CAPTURE_OUTPUT,
};

typedef struct {
    /* Made from the property when it is first needed. */
    tp_label *label;
    zend_object std;
} task_object;

static zend_object_handlers handlers;

/* The engine looks past our own frame, so private methods are judged from the caller's scope. */
static bool to_closure(zval *closure, zval *callable, uint32_t position, const char *expected)
{
    if (Z_TYPE_P(callable) == IS_OBJECT && Z_OBJCE_P(callable) == zend_ce_closure) {
        ZVAL_COPY(closure, callable);
        return true;
    }
    char *error = NULL;
    if (zend_is_callable_ex(callable, NULL, 0, NULL, NULL, &error)) {
        zend_function *convert = zend_hash_str_find_ptr(&zend_ce_closure->function_table, ZEND_STRL("fromcallable"));
        zend_call_known_function(convert, NULL, zend_ce_closure, closure, 1, callable, NULL);
        /* A stop can land after the call has returned. */
        if (EG(exception)) {
            zval_ptr_dtor(closure);
        }
    } else if (!EG(exception)) {
        zend_argument_type_error(position, "must be %s, %s", expected, error ? error : "it is not");
    }
    if (error) {
        efree(error);
    }
    return !EG(exception);
}

bool tp_closure_parse(zval *closure, zval *argument, uint32_t position)
{
    return to_closure(closure, argument, position, "a valid callback");
}

static void read_task(tp_callable *callable, zend_object *object)
{
    task_object *task = TP_OBJECT_OF(task_object, object);
    const zval *timeout = OBJ_PROP_NUM(object, TIMEOUT);
    const zval *label = OBJ_PROP_NUM(object, LABEL);
    const zval *memory_limit = OBJ_PROP_NUM(object, MEMORY_LIMIT);
    ZVAL_COPY(&callable->closure, OBJ_PROP_NUM(object, CLOSURE));
    callable->options.timeout = Z_TYPE_P(timeout) == IS_DOUBLE ? TP_MAX(tp_duration(Z_DVAL_P(timeout)), 1) : 0;
    callable->options.memory_limit = Z_TYPE_P(memory_limit) == IS_LONG ? Z_LVAL_P(memory_limit) : 0;
    callable->options.captures_output = Z_TYPE_P(OBJ_PROP_NUM(object, CAPTURE_OUTPUT)) == IS_TRUE;
    if (!task->label && Z_TYPE_P(label) == IS_STRING) {
        task->label = tp_label_create(tp_text_of_string(Z_STR_P(label)), true);
    }
    callable->label = (tp_label *)tp_handle_retain((tp_handle *)task->label);
}

bool tp_callable_parse(tp_callable *callable, zval *argument, uint32_t position)
{
    callable->options = (tp_task_options){0};
    callable->label = NULL;
    callable->originals = NULL;
    if (Z_TYPE_P(argument) == IS_OBJECT && Z_OBJCE_P(argument) == tp_classes.task) {
        if (!tp_require_constructed(Z_OBJ_P(argument),
                                    Z_TYPE_P(OBJ_PROP_NUM(Z_OBJ_P(argument), CLOSURE)) == IS_OBJECT)) {
            return false;
        }
        read_task(callable, Z_OBJ_P(argument));
    } else if (!to_closure(&callable->closure, argument, position, "a valid callback or a TaskPool\\Task")) {
        return false;
    }
    if (!callable->label) {
        callable->label = tp_code_label(&tp_closure_of(Z_OBJ(callable->closure))->function);
    }
    return true;
}

static void set_options(zend_object *object, const double *timeout, zend_string *label, const zend_long *memory_limit)
{
    for (uint32_t slot = CLOSURE; slot <= CAPTURE_OUTPUT; slot++) {
        Z_PROP_FLAG_P(OBJ_PROP_NUM(object, slot)) = 0;
        ZVAL_NULL(OBJ_PROP_NUM(object, slot));
    }
    if (timeout) {
        ZVAL_DOUBLE(OBJ_PROP_NUM(object, TIMEOUT), *timeout);
    }
    if (label) {
        ZVAL_STR_COPY(OBJ_PROP_NUM(object, LABEL), label);
    }
    if (memory_limit) {
        ZVAL_LONG(OBJ_PROP_NUM(object, MEMORY_LIMIT), *memory_limit);
    }
}

ZEND_METHOD(TaskPool_Task, __construct)
{
    zval *callable = NULL;
    double timeout = 0;
    zend_string *label = NULL;
    zend_long memory_limit = 0;
    bool no_timeout = true;
    bool no_memory_limit = true;
    bool captures_output = false;
    zend_object *object = Z_OBJ_P(ZEND_THIS);
    zval closure = {0};
    if (zend_parse_parameters(ZEND_NUM_ARGS(), "z|d!S!l!b", &callable, &timeout, &no_timeout, &label, &memory_limit,
                              &no_memory_limit, &captures_output) == FAILURE ||
        !tp_require_unconstructed(object, !Z_ISUNDEF_P(OBJ_PROP_NUM(object, CLOSURE))) ||
        !tp_require_at_least(4, memory_limit, no_memory_limit, 1)) {
        RETURN_THROWS();
    }
    if (!no_timeout && !(timeout > 0)) {
        zend_argument_value_error(2, "must be a number of seconds above 0");
    } else if (to_closure(&closure, callable, 1, "a valid callback")) {
        set_options(object, no_timeout ? NULL : &timeout, label, no_memory_limit ? NULL : &memory_limit);
        ZVAL_COPY_VALUE(OBJ_PROP_NUM(object, CLOSURE), &closure);
        ZVAL_BOOL(OBJ_PROP_NUM(object, CAPTURE_OUTPUT), captures_output);
    }
}

static zend_object *create(zend_class_entry *class)
{
    return tp_object_create(class, &handlers);
}

static void free_object(zend_object *object)
{
    tp_handle_release((tp_handle *)TP_OBJECT_OF(task_object, object)->label);
    zend_object_std_dtor(object);
}

void tp_task_class_init(zend_class_entry *class)
{
    class->create_object = create;
    tp_handlers_init(&handlers, offsetof(task_object, std), free_object);
    tp_native_register((tp_native_class){.class = class, .by_properties = true});
}
