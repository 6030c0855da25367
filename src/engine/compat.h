/* Includes PHP's headers, and hides the small differences between PHP versions from the rest of the code. */
#ifndef TP_ENGINE_COMPAT_H
#define TP_ENGINE_COMPAT_H

#ifdef HAVE_CONFIG_H
#include "config.h"
#endif

#include "php.h"
#include "zend_closures.h"
#include "zend_exceptions.h"

#if PHP_VERSION_ID >= 80600
#include "zend_partial.h"
#else
#define ZEND_PARTIAL_CACHEABLE_IN_SHM 0
#endif

#include "base/buffer.h"

#if PHP_VERSION_ID < 80200
#error "taskpool needs PHP 8.2 or later"
#endif
#if ZEND_USE_ABS_CONST_ADDR || ZEND_USE_ABS_JMP_ADDR
#error "taskpool needs a 64-bit PHP, whose opcodes hold no addresses"
#endif

#ifdef ZTS
#define TP_THREAD_SAFE true
ZEND_TSRMLS_CACHE_EXTERN()
#else
#define TP_THREAD_SAFE false
#endif

static inline zend_executor_globals *tp_engine_of_this_thread(void)
{
    return TP_CONTAINER_OF(&EG(vm_interrupt), zend_executor_globals, vm_interrupt);
}

/* From 8.6, extended_value of these opcodes is the slot in which they memoize their closure. */
#define TP_NO_MEMO_SLOT ((uint32_t)-1)
#define TP_ENGINE_MEMOIZES_CLOSURES (PHP_VERSION_ID >= 80600)

static inline bool tp_opcode_may_memoize(const zend_op *op)
{
    return op->opcode == ZEND_DECLARE_LAMBDA_FUNCTION || op->opcode == ZEND_CALLABLE_CONVERT;
}

static inline bool tp_opcode_makes_partial(const zend_op *op)
{
#if PHP_VERSION_ID >= 80600
    return op->opcode == ZEND_CALLABLE_CONVERT_PARTIAL;
#else
    (void)op;
    return false;
#endif
}

static inline bool tp_opcode_is_call(const zend_op *op)
{
    return op->opcode == ZEND_DO_FCALL || op->opcode == ZEND_DO_ICALL || op->opcode == ZEND_DO_UCALL ||
           op->opcode == ZEND_DO_FCALL_BY_NAME;
}

static inline bool tp_is_user_frame(const zend_execute_data *frame)
{
    return frame->func && ZEND_USER_CODE(frame->func->type);
}

static inline bool tp_is_autoloading(void)
{
#if PHP_VERSION_ID >= 80600
    return zend_hash_num_elements(&EG(autoload_current_classnames)) != 0;
#else
    return EG(in_autoload) && zend_hash_num_elements(EG(in_autoload));
#endif
}

/* The engine's private zend_closure. */
typedef struct {
    zend_object std;
    zend_function function;
#if PHP_VERSION_ID >= 80600
    zend_object *this_object;
#else
    zval this_value;
#endif
    zend_class_entry *called_scope;
    zif_handler internal_handler;
} tp_closure;

static inline tp_closure *tp_closure_of(zend_object *object)
{
    return (tp_closure *)object;
}

/* The object that the closure is bound to, or null. */
static inline zend_object *tp_closure_this(const tp_closure *closure)
{
#if PHP_VERSION_ID >= 80600
    return closure->this_object;
#else
    return Z_ISUNDEF(closure->this_value) ? NULL : Z_OBJ(closure->this_value);
#endif
}

/* Binds a closure that has no object yet, and takes over the caller's reference to the object. */
static inline void tp_closure_set_this(tp_closure *closure, zend_object *object)
{
#if PHP_VERSION_ID >= 80600
    closure->this_object = object;
#else
    ZVAL_OBJ(&closure->this_value, object);
#endif
}

/* What `$object->method(...)` gives, or `Class::method(...)` if the object is null. */
static inline void tp_closure_create_for_method(zval *closure, zend_function *method, zend_class_entry *called_scope,
                                                zend_object *object)
{
#if PHP_VERSION_ID >= 80600
    zend_create_fake_closure(closure, method, method->common.scope, called_scope, object);
#else
    zval value;
    ZVAL_OBJ(&value, object);
    zend_create_fake_closure(closure, method, method->common.scope, called_scope, object ? &value : NULL);
#endif
}

/* From 8.6, these bits of a closure mark a partial application, which bindTo() treats in a way of its own. */
#define TP_PARTIAL_MARK_SHIFT 28
#define TP_PARTIAL_MARK_BITS 2

static inline uint32_t tp_closure_partial_mark(const tp_closure *closure)
{
#if PHP_VERSION_ID >= 80600
    return (OBJ_EXTRA_FLAGS(&closure->std) >> TP_PARTIAL_MARK_SHIFT) & ((1U << TP_PARTIAL_MARK_BITS) - 1);
#else
    (void)closure;
    return 0;
#endif
}

static inline void tp_closure_set_partial_mark(tp_closure *closure, uint32_t mark)
{
#if PHP_VERSION_ID >= 80600
    OBJ_EXTRA_FLAGS(&closure->std) |= mark << TP_PARTIAL_MARK_SHIFT;
#else
    (void)closure;
    (void)mark;
#endif
}

/* The closure's captured and static variables, or null. */
static inline HashTable *tp_closure_variables(tp_closure *closure)
{
    zend_op_array *code = &closure->function.op_array;
    return code->static_variables ? ZEND_MAP_PTR_GET(code->static_variables_ptr) : NULL;
}

/* Code that OPcache owns is immutable, and has no reference count. */
static inline bool tp_code_is_opcache_owned(const zend_op_array *code)
{
    return code->refcount == NULL;
}

/* Returns the object that has the properties, after initializing a lazy object. Null if the initializer threw. */
static inline zend_object *tp_object_initialized(zend_object *object)
{
#if PHP_VERSION_ID >= 80400
    while (object && zend_lazy_object_must_init(object)) {
        object = zend_lazy_object_init(object);
    }
#endif
    return object;
}

/* Constant expressions can hold closures and f(...) from 8.5 on. */
#if PHP_VERSION_ID >= 80500
#define TP_AST_HOLDS_CODE(ast) ((ast)->kind == ZEND_AST_OP_ARRAY)
#define TP_AST_CODE(ast) (((zend_ast_op_array *)(ast))->op_array)
#define TP_AST_CODE_NODE_SIZE sizeof(zend_ast_op_array)
#define TP_AST_CACHES_FUNCTION(ast) ((ast)->kind == ZEND_AST_CALLABLE_CONVERT)
#define TP_AST_CACHE_NODE_SIZE sizeof(zend_ast_fcc)
#else
typedef struct {
    zend_op_array *code;
} tp_absent_node;
#define TP_AST_HOLDS_CODE(ast) false
#define TP_AST_CODE(ast) (((tp_absent_node *)(void *)(ast))->code)
#define TP_AST_CODE_NODE_SIZE sizeof(zend_ast)
#define TP_AST_CACHES_FUNCTION(ast) false
#define TP_AST_CACHE_NODE_SIZE sizeof(zend_ast)
#endif

/* From 8.6, the node of f(...) or f(?, 1) has its arguments as a child, and two names. */
#if PHP_VERSION_ID >= 80600
#define TP_AST_HAS_ARGUMENTS(ast) TP_AST_CACHES_FUNCTION(ast)
typedef zend_ast_fcc tp_callable_node;
#else
#define TP_AST_HAS_ARGUMENTS(ast) false
typedef struct {
    zend_string *filename, *name;
    zend_ast *args;
} tp_callable_node;
#endif

/* The property hooks of a class, which its function table does not list. */
static inline void tp_visit_property_hooks(zend_class_entry *class, void (*visit)(zend_op_array *, void *),
                                           void *context)
{
#if PHP_VERSION_ID >= 80400
    zend_property_info *property = NULL;
    ZEND_HASH_MAP_FOREACH_PTR (&class->properties_info, property) {
        for (int i = 0; property->hooks && i < ZEND_PROPERTY_HOOK_COUNT; i++) {
            if (property->hooks[i]) {
                visit(&property->hooks[i]->op_array, context);
            }
        }
    }
    ZEND_HASH_FOREACH_END();
#else
    (void)class;
    (void)visit;
    (void)context;
#endif
}

static inline tp_text tp_text_of_string(const zend_string *string)
{
    return (tp_text){ZSTR_VAL(string), ZSTR_LEN(string)};
}

static inline void tp_buffer_put_string(tp_buffer *buffer, const zend_string *string)
{
    tp_buffer_put_text(buffer, tp_text_of_string(string));
}

static inline zend_string *tp_string_of_text(tp_text text)
{
    return zend_string_init(text.bytes, text.size, false);
}

static inline zend_string *tp_cursor_string(tp_cursor *cursor)
{
    return tp_string_of_text(tp_cursor_text(cursor));
}

/* Returns "" if the setting has no value. */
static inline const char *tp_ini_string(const char *name)
{
    const char *value = zend_ini_string((char *)name, strlen(name), false);
    return value ? value : "";
}

static inline bool tp_ini_flag(const char *name)
{
    const zend_ini_entry *entry = zend_hash_str_find_ptr(EG(ini_directives), name, strlen(name));
    return entry && entry->value && zend_ini_parse_bool(entry->value);
}

/* Calls one of PHP's own functions. False, with nothing done, if this PHP lacks it. */
static inline bool tp_call_builtin(const char *name, zval *result, uint32_t count, zval *arguments)
{
    zend_function *function = zend_hash_str_find_ptr(EG(function_table), name, strlen(name));
    if (function) {
        zend_call_known_function(function, NULL, NULL, result, count, arguments, NULL);
    }
    return function != NULL;
}

/* Replaces a built-in function's handler. Returns the old handler, or null if there is no such function. */
static inline zif_handler tp_replace_builtin(const char *name, zif_handler handler)
{
    zend_function *function = zend_hash_str_find_ptr(CG(function_table), name, strlen(name));
    zif_handler original = function ? function->internal_function.handler : NULL;
    if (function) {
        function->internal_function.handler = handler;
#if PHP_VERSION_ID >= 80400
        /* A frameless call would bypass the new handler. */
        function->internal_function.frameless_function_infos = NULL;
#endif
    }
    return original;
}

#endif
