#include "api/task.h"

#include "zend_smart_str.h"

#include "code/code.h"
#include "value/native.h"
#include "worker/retry_on.h"

enum {
    CLOSURE,
    TIMEOUT,
    LABEL,
    MEMORY_LIMIT,
    CAPTURE_OUTPUT,
    RETRIES,
    RETRY_ON,
    BACKOFF,
    PRIORITY,
};

typedef struct {
    /* Made from the properties when they are first needed. */
    tp_label *label;
    zend_string *retry_on;
    uint32_t retried_phases;
    zend_object std;
} task_object;

static zend_object_handlers handlers;

/* The engine looks past our own frame, so private methods are judged from the caller's scope. */
static bool convert_to_closure(zval *closure, zval *callable, uint32_t position, const char *expected)
{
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

static inline bool to_closure(zval *closure, zval *callable, uint32_t position, const char *expected)
{
    if (Z_TYPE_P(callable) == IS_OBJECT && Z_OBJCE_P(callable) == zend_ce_closure) {
        ZVAL_OBJ_COPY(closure, Z_OBJ_P(callable));
        return true;
    }
    return convert_to_closure(closure, callable, position, expected);
}

bool tp_closure_parse(zval *closure, zval *argument, uint32_t position)
{
    return to_closure(closure, argument, position, "a valid callback");
}

static zend_string *join_names(const zval *classes)
{
    smart_str names = {0};
    const zval *name = NULL;
    if (Z_TYPE_P(classes) != IS_ARRAY) {
        return zend_strpprintf(0, "%s\n", ZSTR_VAL(tp_errors.worker_error->name));
    }
    ZEND_HASH_FOREACH_VAL (Z_ARR_P(classes), name) {
        smart_str_append(&names, Z_STR_P(name));
        smart_str_appendc(&names, '\n');
    }
    ZEND_HASH_FOREACH_END();
    return smart_str_extract(&names);
}

static void read_retries(tp_callable *callable, task_object *task)
{
    if (!task->retry_on) {
        task->retry_on = join_names(OBJ_PROP_NUM(&task->std, RETRY_ON));
        task->retried_phases = tp_retry_on_phases(tp_text_of_string(task->retry_on));
    }
    callable->options.retry_on = tp_text_of_string(task->retry_on);
    callable->schedule.retried_phases = task->retried_phases;
    callable->schedule.retries = (uint32_t)TP_MIN(Z_LVAL_P(OBJ_PROP_NUM(&task->std, RETRIES)), (zend_long)UINT32_MAX);
    callable->schedule.backoff = tp_duration(Z_DVAL_P(OBJ_PROP_NUM(&task->std, BACKOFF)));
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
    callable->schedule.priority = Z_LVAL_P(OBJ_PROP_NUM(object, PRIORITY));
    if (Z_LVAL_P(OBJ_PROP_NUM(object, RETRIES))) {
        read_retries(callable, task);
    }
    if (!task->label && Z_TYPE_P(label) == IS_STRING) {
        task->label = tp_label_create(tp_text_of_string(Z_STR_P(label)), true);
    }
    callable->label = (tp_label *)tp_handle_retain((tp_handle *)task->label);
}

bool tp_callable_parse(tp_callable *callable, zval *argument, uint32_t position)
{
    callable->options = (tp_task_options){0};
    callable->schedule = (tp_schedule_options){0};
    callable->label = NULL;
    callable->inputs = NULL;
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
    for (uint32_t slot = CLOSURE; slot <= PRIORITY; slot++) {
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

/* Null with an exception. */
static const zend_class_entry *find_retried_class(zval *name, uint32_t position)
{
    ZVAL_DEREF(name);
    if (Z_TYPE_P(name) != IS_STRING) {
        zend_argument_value_error(position, "must hold only class names, %s given", zend_zval_type_name(name));
        return NULL;
    }
    /* An autoloader may write to an element that is a reference. */
    zend_string *text = zend_string_copy(Z_STR_P(name));
    const zend_class_entry *class = zend_lookup_class(text);
    /* As in a catch clause, an interface need not extend Throwable. */
    bool can_match = class && ((class->ce_flags & ZEND_ACC_INTERFACE) || instanceof_function(class, zend_ce_throwable));
    if (!can_match && !EG(exception)) {
        zend_argument_value_error(position, "must hold only Throwable classes, but \"%s\" %s", ZSTR_VAL(text),
                                  class ? "is not one" : "does not exist");
    }
    zend_string_release(text);
    return EG(exception) ? NULL : class;
}

/* Lists the classes by their declared names, since a worker may not know an alias. Null stays null. */
static bool parse_retry_on(zval *names, HashTable *given, uint32_t position)
{
    zval *name = NULL;
    ZVAL_NULL(names);
    if (!given) {
        return true;
    }
    array_init(names);
    ZEND_HASH_FOREACH_VAL (given, name) {
        const zend_class_entry *class = find_retried_class(name, position);
        if (!class) {
            zval_ptr_dtor(names);
            return false;
        }
        add_next_index_str(names, zend_string_copy(class->name));
    }
    ZEND_HASH_FOREACH_END();
    return true;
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
    zend_long retries = 0;
    HashTable *retry_on = NULL;
    double backoff = 0;
    zend_long priority = 0;
    zval names = {0};
    zend_object *object = Z_OBJ_P(ZEND_THIS);
    zval closure = {0};
    if (zend_parse_parameters(ZEND_NUM_ARGS(), "z|d!S!l!blhdl", &callable, &timeout, &no_timeout, &label, &memory_limit,
                              &no_memory_limit, &captures_output, &retries, &retry_on, &backoff,
                              &priority) == FAILURE ||
        !tp_require_unconstructed(object, !Z_ISUNDEF_P(OBJ_PROP_NUM(object, CLOSURE))) ||
        !tp_require_at_least(4, memory_limit, no_memory_limit, 1) || !tp_require_at_least(6, retries, false, 0)) {
        RETURN_THROWS();
    }
    if (!no_timeout && !(timeout > 0)) {
        zend_argument_value_error(2, "must be a number of seconds above 0");
    } else if (!(backoff >= 0 && zend_finite(backoff))) {
        zend_argument_value_error(8, "must be a finite number of seconds, 0 or more");
    } else if (parse_retry_on(&names, retry_on, 7)) {
        if (!to_closure(&closure, callable, 1, "a valid callback")) {
            zval_ptr_dtor(&names);
            RETURN_THROWS();
        }
        set_options(object, no_timeout ? NULL : &timeout, label, no_memory_limit ? NULL : &memory_limit);
        ZVAL_COPY_VALUE(OBJ_PROP_NUM(object, CLOSURE), &closure);
        ZVAL_BOOL(OBJ_PROP_NUM(object, CAPTURE_OUTPUT), captures_output);
        ZVAL_LONG(OBJ_PROP_NUM(object, RETRIES), retries);
        ZVAL_COPY_VALUE(OBJ_PROP_NUM(object, RETRY_ON), &names);
        ZVAL_DOUBLE(OBJ_PROP_NUM(object, BACKOFF), backoff);
        ZVAL_LONG(OBJ_PROP_NUM(object, PRIORITY), priority);
    }
}

static zend_object *create(zend_class_entry *class)
{
    return tp_object_create(class, &handlers);
}

static void free_object(zend_object *object)
{
    tp_handle_release((tp_handle *)TP_OBJECT_OF(task_object, object)->label);
    zend_tmp_string_release(TP_OBJECT_OF(task_object, object)->retry_on);
    zend_object_std_dtor(object);
}

void tp_task_class_init(zend_class_entry *class)
{
    class->create_object = create;
    tp_handlers_init(&handlers, offsetof(task_object, std), free_object);
    tp_native_register((tp_native_class){.class = class, .by_properties = true});
}
