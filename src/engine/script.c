/*
 * The engine does not record that it has called the exception handler. So we replace the handler with a stand-in, which
 * records the call and then resolves to the real handler. The PHP functions that read or set the handler are wrapped,
 * so that a script never sees the stand-in.
 */
#include "engine/script.h"

static _Thread_local bool has_failed, is_watched;
static zend_object_handlers stand_in_handlers;
static zif_handler original_set, original_restore, original_get;

static zval *handler_in(zend_object *stand_in)
{
    return zend_hash_find(stand_in->properties, ZSTR_KNOWN(ZEND_STR_FUNCTION));
}

static zend_result resolve(zend_object *stand_in, zend_class_entry **scope, zend_function **function,
                           zend_object **object, bool check_only)
{
    (void)check_only;
    zend_fcall_info_cache handler;
    has_failed = true;
    if (!zend_is_callable_ex(handler_in(stand_in), NULL, 0, NULL, &handler, NULL)) {
        return FAILURE;
    }
    *scope = handler.called_scope;
    *function = handler.function_handler;
    *object = handler.object;
    return SUCCESS;
}

static bool is_stand_in(const zval *value)
{
    return Z_TYPE_P(value) == IS_OBJECT && Z_OBJ_HT_P(value) == &stand_in_handlers;
}

static void put_stand_in(void)
{
    zval *slot = &EG(user_exception_handler);
    if (is_watched && !Z_ISUNDEF_P(slot) && !is_stand_in(slot)) {
        zend_object *stand_in = zend_objects_new(zend_standard_class_def);
        stand_in->handlers = &stand_in_handlers;
        stand_in->properties = zend_new_array(1);
        zend_hash_add_new(stand_in->properties, ZSTR_KNOWN(ZEND_STR_FUNCTION), slot);
        ZVAL_OBJ(slot, stand_in);
    }
}

static void call_without_stand_in(zif_handler original, INTERNAL_FUNCTION_PARAMETERS)
{
    zval *slot = &EG(user_exception_handler);
    if (is_stand_in(slot)) {
        zend_object *stand_in = Z_OBJ_P(slot);
        ZVAL_COPY(slot, handler_in(stand_in));
        OBJ_RELEASE(stand_in);
    }
    original(INTERNAL_FUNCTION_PARAM_PASSTHRU);
    put_stand_in();
}

static ZEND_NAMED_FUNCTION(set_handler)
{
    call_without_stand_in(original_set, INTERNAL_FUNCTION_PARAM_PASSTHRU);
}

static ZEND_NAMED_FUNCTION(restore_handler)
{
    call_without_stand_in(original_restore, INTERNAL_FUNCTION_PARAM_PASSTHRU);
}

static ZEND_NAMED_FUNCTION(get_handler)
{
    call_without_stand_in(original_get, INTERNAL_FUNCTION_PARAM_PASSTHRU);
}

void tp_script_startup(void)
{
    stand_in_handlers = std_object_handlers;
    stand_in_handlers.get_closure = resolve;
    original_set = tp_replace_builtin("set_exception_handler", set_handler);
    original_restore = tp_replace_builtin("restore_exception_handler", restore_handler);
    original_get = tp_replace_builtin("get_exception_handler", get_handler);
}

void tp_script_begin_request(void)
{
    has_failed = is_watched = false;
}

void tp_script_watch(void)
{
    is_watched = true;
    put_stand_in();
}

void tp_script_note_failure(void)
{
    has_failed = true;
}

bool tp_script_has_failed(void)
{
    return has_failed;
}
