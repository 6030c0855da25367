#include "value/decode_frame.h"

#include "code/code.h"
#include "code/literal.h"
#include "code/missing.h"

static zend_class_entry *class_at(tp_decoder *decoder, uint32_t number)
{
    return number ? tp_decoded_class_at(decoder, number)->class : NULL;
}

static zend_function *find_function(zend_class_entry *scope, tp_text name)
{
    HashTable *table = scope ? &scope->function_table : EG(function_table);
    zend_function *function = zend_hash_str_find_ptr_lc(table, name.bytes, name.size);
    if (!function && !scope) {
        tp_missing_catch_up();
        function = zend_hash_str_find_ptr_lc(table, name.bytes, name.size);
    }
    return function;
}

/* Calls __call() or __callStatic() with this function's name. The engine's own function for that is private. */
static ZEND_NAMED_FUNCTION(call_through_magic)
{
    zval arguments[2];
    zend_object *object = Z_TYPE(EX(This)) == IS_OBJECT ? Z_OBJ(EX(This)) : NULL;
    zend_class_entry *class = zend_get_called_scope(execute_data);
    ZVAL_STR(&arguments[0], EX(func)->common.function_name);
    array_init(&arguments[1]);
    for (uint32_t i = 1; i <= ZEND_NUM_ARGS(); i++) {
        Z_TRY_ADDREF_P(ZEND_CALL_ARG(execute_data, i));
        zend_hash_next_index_insert_new(Z_ARR(arguments[1]), ZEND_CALL_ARG(execute_data, i));
    }
    if (ZEND_CALL_INFO(execute_data) & ZEND_CALL_HAS_EXTRA_NAMED_PARAMS) {
        zend_hash_copy(Z_ARR(arguments[1]), EX(extra_named_params), zval_add_ref);
    }
    zend_class_entry *scope = EX(func)->common.scope;
    zend_function *magic = object ? scope->__call : scope->__callstatic;
    if (magic) {
        zend_call_known_function(magic, object, class, return_value, 2, arguments, NULL);
    } else {
        zend_throw_error(NULL, "Call to undefined method %s::%s()", ZSTR_VAL(scope->name), Z_STRVAL(arguments[0]));
    }
    zval_ptr_dtor(&arguments[1]);
}

static void create_magic_callable(zval *value, tp_text name, zend_class_entry *scope, zend_class_entry *called_scope)
{
    /* The description of the variadic parameter is taken from a built-in, because its form differs between versions. */
    zend_function *variadic = zend_hash_str_find_ptr(&zend_ce_closure->function_table, ZEND_STRL("call"));
    zend_function function = {.internal_function = {.type = ZEND_INTERNAL_FUNCTION,
                                                    .fn_flags = ZEND_ACC_VARIADIC,
                                                    .function_name = tp_string_of_text(name),
                                                    .scope = scope,
                                                    .arg_info = variadic->internal_function.arg_info + 1,
                                                    .handler = call_through_magic}};
    zend_create_fake_closure(value, &function, scope, called_scope, NULL);
    zend_string_release(function.common.function_name);
}

static void read_callable(tp_decoder *decoder, zend_class_entry *scope, zend_class_entry *called_scope, zval *value)
{
    tp_text name = tp_cursor_text(&decoder->cursor);
    bool is_magic = tp_cursor_byte(&decoder->cursor);
    zend_function *function = value && !is_magic ? find_function(scope, name) : NULL;
    if (function) {
        zend_create_fake_closure(value, function, scope, called_scope, NULL);
    } else if (value && is_magic) {
        create_magic_callable(value, name, scope, called_scope);
    } else if (value) {
        const char *reason = tp_missing_reason(name);
        tp_decode_refuse(decoder, zend_strpprintf(0, "function %.*s() is undefined on this side%s%s", (int)name.size,
                                                  name.bytes, *reason ? ": " : "", reason));
    }
}

void tp_decode_closure(tp_decoder *decoder, tp_tag tag, zval *value)
{
    uint32_t scope = tp_decode_class(decoder);
    uint32_t called_scope = tp_decode_class(decoder);
    bool has_scopes = tp_decode_require_class(decoder, scope) && tp_decode_require_class(decoder, called_scope);
    uint32_t children = 1;
    if (tag == TP_TAG_CALLABLE) {
        read_callable(decoder, class_at(decoder, scope), class_at(decoder, called_scope), has_scopes ? value : NULL);
    } else {
        zend_string *problem = NULL;
        uint64_t snapshot = tp_cursor_handle_id(&decoder->cursor);
        uint64_t children_and_mark = tp_cursor_varint(&decoder->cursor);
        children = (uint32_t)(children_and_mark >> TP_PARTIAL_MARK_BITS);
        if (has_scopes && !tp_code_create_closure(value, snapshot, class_at(decoder, scope),
                                                  class_at(decoder, called_scope), &problem)) {
            tp_decode_refuse(decoder, problem);
        } else if (has_scopes) {
            tp_closure_set_partial_mark(tp_closure_of(Z_OBJ_P(value)),
                                        children_and_mark & ((1U << TP_PARTIAL_MARK_BITS) - 1));
        }
    }
    if (children) {
        tp_decode_enter(decoder, TP_FILL_CLOSURE, Z_ISUNDEF_P(value) ? NULL : Z_OBJ_P(value), children);
    }
}

bool tp_decode_task(tp_decoder *decoder, zval *callable)
{
    tp_cursor cursor = decoder->cursor;
    if (tp_cursor_byte(&cursor) != TP_TAG_CLOSURE || tp_cursor_byte(&cursor) || tp_cursor_byte(&cursor)) {
        return tp_decode(decoder, callable);
    }
    uint64_t snapshot = tp_cursor_handle_id(&cursor);
    if (tp_cursor_byte(&cursor)) {
        return tp_decode(decoder, callable);
    }
    zend_string *problem = NULL;
    decoder->cursor = cursor;
    ZVAL_NULL(callable);
    if (TP_UNLIKELY(!tp_code_create_closure(callable, snapshot, NULL, NULL, &problem))) {
        tp_decode_refuse(decoder, problem);
        return false;
    }
    return true;
}

static ZEND_NAMED_FUNCTION(refuse_call)
{
    (void)return_value;
    zend_throw_error(NULL, "The $this of %s could not be transferred", ZSTR_VAL(EX(func)->common.function_name));
}

/*
 * The closure's $this was dropped, so running it would crash. Its contents are swapped with those of a closure that
 * throws.
 */
static void disable(tp_decoder *decoder, tp_closure *closure)
{
    zval harmless;
    zend_function refusal = {.internal_function = {.type = ZEND_INTERNAL_FUNCTION,
                                                   .function_name = closure->function.common.function_name,
                                                   .handler = refuse_call}};
    zend_create_fake_closure(&harmless, &refusal, NULL, NULL, NULL);
    tp_closure *other = tp_closure_of(Z_OBJ(harmless));
    tp_closure spare = *other;
    memcpy(&other->function, &closure->function, sizeof(tp_closure) - offsetof(tp_closure, function));
    memcpy(&closure->function, &spare.function, sizeof(tp_closure) - offsetof(tp_closure, function));
    tp_decode_discard(decoder, &harmless);
}

static void read_this(tp_decoder *decoder, tp_closure *closure)
{
    zval value;
    tp_decode_shell(decoder, &value);
    if (closure && Z_TYPE(value) == IS_OBJECT) {
        tp_closure_set_this(closure, Z_OBJ(value));
    } else if (closure && Z_ISUNDEF(value)) {
        disable(decoder, closure);
    } else {
        tp_decode_discard(decoder, &value);
    }
}

static void read_variable(tp_decoder *decoder, tp_closure *closure, uint32_t index)
{
    zval value;
    bool is_literal = *decoder->cursor.at == TP_TAG_LITERAL;
    if (is_literal) {
        tp_code_reader reader = {.cursor = {decoder->cursor.at + 1}};
        tp_literal_read(&reader, &value);
        decoder->cursor = reader.cursor;
        zend_tmp_string_release(reader.problem);
    } else {
        tp_decode_shell(decoder, &value);
    }
    HashTable *variables =
        closure && closure->function.type == ZEND_USER_FUNCTION ? tp_closure_variables(closure) : NULL;
    if (variables && index < variables->nNumUsed && (is_literal || !Z_ISUNDEF(value))) {
        zval_ptr_dtor(&variables->arData[index].val);
        ZVAL_COPY_VALUE(&variables->arData[index].val, &value);
    } else {
        tp_decode_discard(decoder, &value);
    }
}

void tp_decode_step_in_closure(tp_decoder *decoder, tp_decode_frame *frame)
{
    tp_closure *closure = frame->container;
    uint32_t child = frame->next++;
    decoder->frames.count -= frame->next == frame->count;
    if (child == 0) {
        read_this(decoder, closure);
    } else {
        read_variable(decoder, closure, child - 1);
    }
}
