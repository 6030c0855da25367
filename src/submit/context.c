#include "submit/context.h"

#include "value/whole.h"
#include "worker/settings.h"

static bool call_closure(tp_hold *hold, zval *value)
{
    /*
     * Submitting from the closure would call it again without end. After a fatal error, `context_caller` is merely
     * stale.
     */
    if (hold->context_caller == EG(current_fiber_context) && !CG(unclean_shutdown)) {
        zend_throw_error(NULL, "A pool's $context cannot submit to that pool");
        return false;
    }
    tp_closure *callee = tp_closure_of(hold->context);
    hold->context_caller = EG(current_fiber_context);
    zend_call_known_function(&callee->function, tp_closure_this(callee), callee->called_scope, value, 0, NULL, NULL);
    hold->context_caller = NULL;
    if (Z_ISREF_P(value)) {
        zend_unwrap_reference(value);
    }
    return !EG(exception);
}

static bool write_result_of_closure(tp_hold *hold, tp_draft *draft, HashTable **originals)
{
    zval value;
    tp_draft packed;
    tp_message message;
    tp_packing packing = {
        .value = &value, .mode = TP_ENCODE_ARGUMENT, .name = "$context()", .originals = originals, .destination = hold};
    ZVAL_UNDEF(&value);
    tp_draft_init(&packed, TP_MEM_ARGUMENTS);
    if (call_closure(hold, &value) && tp_pack(&packed, &packing)) {
        draft->bytes.failed |= !tp_draft_seal(&packed, &message);
        tp_context_write(draft, &message);
        tp_message_free(&message);
    } else {
        tp_draft_clear(&packed);
        tp_throw_transfer_error(packing.problem);
    }
    zval_ptr_dtor(&value);
    return !EG(exception);
}

void tp_context_set(tp_hold *hold, zend_object *closure)
{
    GC_ADDREF(closure);
    hold->context = closure;
    hold->write_context = write_result_of_closure;
}

void tp_context_unset(tp_hold *hold)
{
    zend_object *closure = hold->context;
    if (closure) {
        hold->context = NULL;
        hold->write_context = NULL;
        OBJ_RELEASE(closure);
    }
}

bool tp_context_hand_on(tp_draft *draft, tp_text context)
{
    tp_buffer_put_text(&draft->bytes, context);
    tp_cursor cursor = {(const uint8_t *)context.bytes};
    for (uint64_t left = context.size ? tp_cursor_varint(&cursor) : 0; left; left--) {
        tp_handle *handle = tp_handle_acquire(tp_cursor_handle_id(&cursor));
        if (!handle) {
            tp_throw_out_of_memory();
            return false;
        }
        tp_draft_hold(draft, handle);
        tp_handle_release(handle);
    }
    return true;
}
