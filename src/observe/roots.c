/* Where a census starts: everything that keeps PHP values alive from one task to the next. */
#include "observe/census.h"

#include "ext/standard/basic_functions.h"
#include "main/php_output.h"

/* Destructors can leave new garbage behind. */
#define MOST_COLLECTIONS 8

#define ADD_ROOT(census, parent, value, ...)                                                                           \
    tp_census_add_value(census, tp_census_wants(value) ? tp_census_place(census, parent, __VA_ARGS__) : (parent),      \
                        value, false)

static void add_static_variables(tp_census *census, zend_function *function, const zend_class_entry *class)
{
    zend_op_array *code = &function->op_array;
    if (function->type != ZEND_USER_FUNCTION || function->common.scope != class || !code->static_variables ||
        !ZEND_MAP_PTR(code->static_variables_ptr) || !ZEND_MAP_PTR_GET(code->static_variables_ptr)) {
        return;
    }
    HashTable *variables = ZEND_MAP_PTR_GET(code->static_variables_ptr);
    zend_string *name = NULL;
    zval *value = NULL;
    ZEND_HASH_FOREACH_STR_KEY_VAL (variables, name, value) {
        ADD_ROOT(census, 0, value, "%s%s%s()::$%s", class ? ZSTR_VAL(class->name) : "", class ? "::" : "",
                 ZSTR_VAL(code->function_name), ZSTR_VAL(name));
    }
    ZEND_HASH_FOREACH_END();
}

static void add_functions(tp_census *census, HashTable *functions, const zend_class_entry *class)
{
    zend_function *function = NULL;
    ZEND_HASH_FOREACH_PTR (functions, function) {
        add_static_variables(census, function, class);
    }
    ZEND_HASH_FOREACH_END();
}

static void add_static_properties(tp_census *census, zend_class_entry *class)
{
    const zval *values = ZEND_MAP_PTR(class->static_members_table) ? CE_STATIC_MEMBERS(class) : NULL;
    zend_string *name = NULL;
    zend_property_info *property = NULL;
    ZEND_HASH_FOREACH_STR_KEY_PTR (&class->properties_info, name, property) {
        if (values && (property->flags & ZEND_ACC_STATIC) && property->ce == class) {
            ADD_ROOT(census, 0, &values[property->offset], "%s::$%s", ZSTR_VAL(class->name), ZSTR_VAL(name));
        }
    }
    ZEND_HASH_FOREACH_END();
}

static void add_classes(tp_census *census)
{
    zval *entry = NULL;
    ZEND_HASH_FOREACH_VAL (EG(class_table), entry) {
        zend_class_entry *class = Z_PTR_P(entry);
        if (Z_TYPE_P(entry) == IS_PTR && class->type == ZEND_USER_CLASS && (class->ce_flags & ZEND_ACC_LINKED)) {
            add_static_properties(census, class);
            add_functions(census, &class->function_table, class);
        }
    }
    ZEND_HASH_FOREACH_END();
}

static void add_globals(tp_census *census)
{
    tp_place all = tp_census_place(census, 0, "$GLOBALS");
    zend_string *name = NULL;
    zval *value = NULL;
    ZEND_HASH_FOREACH_STR_KEY_VAL_IND(&EG(symbol_table), name, value)
    {
        tp_census_add_bytes(census, all, sizeof(Bucket));
        ADD_ROOT(census, all, value, "$GLOBALS['%.64s']", name ? ZSTR_VAL(name) : "?");
    }
    ZEND_HASH_FOREACH_END();
}

static void add_constants(tp_census *census)
{
    tp_place all = tp_census_place(census, 0, "define()");
    zend_constant *constant = NULL;
    ZEND_HASH_FOREACH_PTR (EG(zend_constants), constant) {
        if (ZEND_CONSTANT_MODULE_NUMBER(constant) == PHP_USER_CONSTANT) {
            tp_census_add_bytes(census, all, sizeof(*constant) + _ZSTR_STRUCT_SIZE(ZSTR_LEN(constant->name)));
            ADD_ROOT(census, all, &constant->value, "%s", ZSTR_VAL(constant->name));
        }
    }
    ZEND_HASH_FOREACH_END();
}

static void add_locals(tp_census *census, HashTable *locals)
{
    zval *value = NULL;
    ZEND_HASH_FOREACH_VAL (locals, value) {
        ADD_ROOT(census, 0, value, "Local(%s)",
                 Z_TYPE_P(value) == IS_OBJECT ? ZSTR_VAL(Z_OBJCE_P(value)->name) : zend_zval_type_name(value));
    }
    ZEND_HASH_FOREACH_END();
}

static void add_handlers(tp_census *census, const char *name, const zval *current, zend_stack *earlier)
{
    tp_place place = tp_census_place(census, 0, "%s", name);
    tp_census_add_value(census, place, current, false);
    for (int i = 0; i < zend_stack_count(earlier); i++) {
        tp_census_add_bytes(census, place, sizeof(zval));
        tp_census_add_value(census, place, (zval *)zend_stack_base(earlier) + i, true);
    }
}

static void add_callback(tp_census *census, tp_place place, const zend_fcall_info_cache *callback)
{
    zval object;
    const zend_function *function = callback->function_handler;
    bool is_closure = function && (function->common.fn_flags & ZEND_ACC_CLOSURE);
    if (is_closure || callback->object) {
        ZVAL_OBJ(&object, is_closure ? ZEND_CLOSURE_OBJECT(function) : callback->object);
        tp_census_add_value(census, place, &object, true);
    }
}

static void add_shutdown_functions(tp_census *census, HashTable *functions)
{
    tp_place place = tp_census_place(census, 0, "register_shutdown_function()");
    php_shutdown_function_entry *entry = NULL;
    ZEND_HASH_FOREACH_PTR (functions, entry) {
        tp_census_add_bytes(census, place, sizeof(*entry) + sizeof(zval));
        add_callback(census, place, &entry->fci_cache);
    }
    ZEND_HASH_FOREACH_END();
}

static void add_output_buffers(tp_census *census)
{
    tp_place place = tp_census_place(census, 0, "ob_start()");
    for (int level = 0; level < php_output_get_level(); level++) {
        const php_output_handler *handler = ((php_output_handler **)zend_stack_base(&OG(handlers)))[level];
        tp_census_add_bytes(census, place, sizeof(*handler) + handler->buffer.used);
        census->spare += (int64_t)(handler->buffer.size - handler->buffer.used);
        if (handler->flags & PHP_OUTPUT_HANDLER_USER) {
#if PHP_VERSION_ID >= 80600
            add_callback(census, place, handler->func.user_fcc);
#else
            tp_census_add_value(census, place, &handler->func.user->zoh, false);
#endif
        }
    }
}

static void walk(tp_buffer *out, tp_census_header *header, HashTable *locals)
{
    tp_census census;
    zval autoloaders;
    ZVAL_NULL(&autoloaders);
    tp_call_builtin("spl_autoload_functions", &autoloaders, 0, NULL);
    tp_census_init(&census);
    add_classes(&census);
    add_functions(&census, EG(function_table), NULL);
    if (locals) {
        add_locals(&census, locals);
    }
    add_globals(&census);
    add_constants(&census);
    add_handlers(&census, "set_error_handler()", &EG(user_error_handler), &EG(user_error_handlers));
    add_handlers(&census, "set_exception_handler()", &EG(user_exception_handler), &EG(user_exception_handlers));
    ADD_ROOT(&census, 0, &autoloaders, "spl_autoload_register()");
    if (BG(user_shutdown_function_names)) {
        add_shutdown_functions(&census, BG(user_shutdown_function_names));
    }
    add_output_buffers(&census);
    tp_census_finish(&census, out, header);
    zval_ptr_dtor(&autoloaders);
}

void tp_census_take(tp_buffer *out, bool walks, HashTable *(*locals)(void))
{
    /* Where the collector is off, garbage cycles are a leak like any other. */
    for (int i = 0; i < MOST_COLLECTIONS && gc_enabled() && gc_collect_cycles(); i++) {
    }
    tp_census_header header = {.heap = (int64_t)zend_memory_usage(false)};
    if (walks && !EG(exception)) {
        walk(out, &header, locals());
    } else {
        TP_BUFFER_PUT_VALUE(out, header);
    }
}
