#include "value/encode_frame.h"

#include "code/code.h"
#include "code/literal.h"
#include "code/source.h"
#include "value/lost_writes.h"

static void put_scopes(tp_encoder *encoder, tp_tag tag, const tp_closure *closure)
{
    encoder->has_code = true;
    tp_encode_tag(encoder, tag);
    tp_encode_class(encoder, closure->function.common.scope);
    tp_encode_class(encoder, closure->called_scope);
    if (tp_source_is_wanted(encoder->destination)) {
        tp_source_add_function(encoder->draft, &closure->function);
    }
}

/* f(...) and $object->method(...) are sent by name, because the receiver has the function too. */
static void put_callable(tp_encoder *encoder, tp_closure *closure)
{
    const zend_function *function = &closure->function;
    if (!tp_encode_enter(encoder, TP_IN_CLOSURE, (zend_refcounted *)closure, NULL)) {
        return;
    }
    const zend_function *declared =
        function->common.scope
            ? zend_hash_find_ptr_lc(&function->common.scope->function_table, function->common.function_name)
            : function;
    encoder->needs_declarations = true;
    put_scopes(encoder, TP_TAG_CALLABLE, closure);
    tp_buffer_put_string(&encoder->draft->bytes, function->common.function_name);
    tp_buffer_put_byte(&encoder->draft->bytes, !declared || declared->type != function->type);
}

static bool check_captures(tp_encoder *encoder, tp_closure *closure, HashTable *variables)
{
    for (uint32_t i = 0; i < variables->nNumUsed; i++) {
        const zval *value = &variables->arData[i].val;
        if (Z_ISREF_P(value) && tp_code_captures_by_reference(&closure->function.op_array, i) &&
            !(Z_TYPE_P(Z_REFVAL_P(value)) == IS_OBJECT && Z_OBJCE_P(Z_REFVAL_P(value)) == zend_ce_closure)) {
            tp_encode_refuse(encoder,
                             "it captures $%s by reference, so its writes would be lost; return the value instead",
                             ZSTR_VAL(variables->arData[i].key));
            return false;
        }
    }
    return true;
}

const tp_code *tp_code_of_bare_task(zend_object *closure, const void *destination)
{
    const zend_function *function = &tp_closure_of(closure)->function;
    bool is_bare = function->type == ZEND_USER_FUNCTION && !function->op_array.static_variables &&
                   !function->common.scope && !(function->common.fn_flags & ZEND_ACC_FAKE_CLOSURE) &&
                   !tp_source_is_wanted(destination);
    return is_bare ? tp_code_of(&function->op_array) : NULL;
}

bool tp_encode_bare_task(tp_encoder *encoder, zend_object *closure)
{
    const tp_code *code = tp_code_of_bare_task(closure, encoder->destination);
    if (code) {
        uint8_t bytes[TP_BARE_TASK_BYTES];
        encoder->has_code = true;
        encoder->needs_declarations |= !code->is_self_contained;
        tp_write_bare_task(bytes, closure, code);
        TP_BUFFER_PUT_VALUE(&encoder->draft->bytes, bytes);
        tp_draft_hold(encoder->draft, tp_blob_handle(code->snapshot));
    }
    return code != NULL;
}

void tp_encode_closure(tp_encoder *encoder, zend_object *object)
{
    tp_closure *closure = tp_closure_of(object);
    if (closure->function.type != ZEND_USER_FUNCTION || (closure->function.common.fn_flags & ZEND_ACC_FAKE_CLOSURE)) {
        put_callable(encoder, closure);
        return;
    }
    HashTable *variables = tp_closure_variables(closure);
    bool is_task = encoder->mode == TP_ENCODE_TASK && !encoder->frames.count;
    if (variables && is_task && !check_captures(encoder, closure, variables)) {
        return;
    }
    if (variables && (encoder->mode == TP_ENCODE_TASK || encoder->mode == TP_ENCODE_ARGUMENT)) {
        tp_lost_writes_note(encoder, closure);
    }
    tp_code *code = tp_code_of(&closure->function.op_array);
    if (!code) {
        /*
         * Running out of memory fails the whole message, even in an exception, where a refused value is only dropped.
         */
        encoder->draft->bytes.failed |= tp_encode_is_lenient(encoder);
        tp_encode_refuse(encoder, "memory ran out while copying its code");
        return;
    }
    /* A closure written inside a class has $this even if it never uses it, and $this often holds the pool itself. */
    bool skips_this = !tp_closure_this(closure) ||
                      (!code->may_use_this && !tp_code_passes_this_on(&closure->function.op_array, closure));
    if (variables || !skips_this) {
        tp_encode_frame *frame = tp_encode_enter(encoder, TP_IN_CLOSURE, (zend_refcounted *)object, NULL);
        if (!frame) {
            return;
        }
        frame->skips_this = skips_this;
    }
    encoder->needs_declarations |= !code->is_self_contained;
    put_scopes(encoder, TP_TAG_CLOSURE, closure);
    tp_draft_put_handle(encoder->draft, tp_blob_handle(code->snapshot));
    uint64_t children = variables ? variables->nNumUsed + 1 : !skips_this;
    tp_buffer_put_varint(&encoder->draft->bytes, children << TP_PARTIAL_MARK_BITS | tp_closure_partial_mark(closure));
}

zval *tp_encode_next_in_closure(tp_encoder *encoder, tp_encode_frame *frame)
{
    tp_closure *closure = tp_closure_of((zend_object *)frame->owner);
    if (frame->next++ == 0) {
        if (frame->skips_this || !tp_closure_this(closure)) {
            return &EG(uninitialized_zval);
        }
        ZVAL_OBJ(&encoder->this_value, tp_closure_this(closure));
        return &encoder->this_value;
    }
    bool has_own =
        closure->function.type == ZEND_USER_FUNCTION && !(closure->function.common.fn_flags & ZEND_ACC_FAKE_CLOSURE);
    HashTable *variables = has_own ? tp_closure_variables(closure) : NULL;
    for (; variables && frame->next - 2 < variables->nNumUsed; frame->next++) {
        zval *value = &variables->arData[frame->next - 2].val;
        if (Z_TYPE_P(value) != IS_CONSTANT_AST && Z_TYPE_P(value) != IS_NULL && !Z_ISUNDEF_P(value)) {
            return value;
        }
        tp_encode_tag(encoder, TP_TAG_LITERAL);
        tp_literal_write(&encoder->draft->bytes, value);
    }
    return NULL;
}
