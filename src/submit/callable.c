#include "submit/callable.h"

#include "value/destructor.h"
#include "value/whole.h"

typedef struct {
    tp_callable *callable;
    tp_hold *hold;
    zval *arguments;
    uint32_t count;
    HashTable *named;
} call;

void tp_callable_release(tp_callable *callable)
{
    tp_handle_release((tp_handle *)callable->label);
    callable->label = NULL;
    zval_ptr_dtor(&callable->closure);
    ZVAL_UNDEF(&callable->closure);
    if (TP_UNLIKELY(callable->originals)) {
        tp_originals_release(callable->originals);
        callable->originals = NULL;
    }
}

bool tp_callable_encode(tp_callable *callable, tp_hold *hold, tp_encoder *encoder)
{
    encoder->originals = &callable->originals;
    encoder->destination = hold;
    callable->options.has_context = hold->write_context != NULL;
    tp_task_options_write(&encoder->draft->bytes, &callable->options);
    if (TP_UNLIKELY(hold->write_context) && !hold->write_context(hold, encoder->draft, &callable->originals)) {
        return false;
    }
    bool encoded = (!hold->is_actor && tp_encode_bare_task(encoder, Z_OBJ(callable->closure))) ||
                   tp_encode(encoder, &callable->closure, TP_ENCODE_TASK);
    if (!encoded) {
        tp_throw_transfer_error(tp_encoder_explain(encoder, "$task"));
    }
    return encoded;
}

static bool encode_argument(const call *state, tp_encoder *encoder, zval *argument, uint32_t position)
{
    /* A call that waited for an input would be overtaken by its caller's next one, so an actor is given no future. */
    return TP_UNLIKELY(tp_is_future(argument)) && !state->hold->is_actor
               ? tp_inputs_encode(&state->callable->inputs, encoder, argument, position)
               : tp_encode(encoder, argument, TP_ENCODE_ARGUMENT);
}

static bool encode_arguments(const call *state, tp_encoder *encoder)
{
    tp_buffer *bytes = &encoder->draft->bytes;
    tp_buffer_put_varint(bytes, state->count);
    for (uint32_t i = 0; i < state->count; i++) {
        if (!encode_argument(state, encoder, &state->arguments[i], i)) {
            tp_throw_transfer_error(tp_encoder_explain(encoder, "$args[%" PRIu32 "]", i));
            return false;
        }
    }
    tp_buffer_put_varint(bytes, state->named ? zend_hash_num_elements(state->named) : 0);
    for (uint32_t i = 0; state->named && i < state->named->nNumUsed; i++) {
        Bucket *argument = &state->named->arData[i];
        tp_buffer_put_string(bytes, argument->key);
        if (!encode_argument(state, encoder, &argument->val, state->count + i)) {
            tp_throw_transfer_error(tp_encoder_explain(encoder, "$args['%s']", ZSTR_VAL(argument->key)));
            return false;
        }
    }
    return true;
}

static bool encode_call(tp_draft *draft, void *context)
{
    const call *state = context;
    tp_encoder encoder;
    tp_encoder_init(&encoder, draft);
    bool encoded = tp_callable_encode(state->callable, state->hold, &encoder) && encode_arguments(state, &encoder);
    if (!encoder.needs_declarations) {
        tp_task_options_mark_self_contained(&draft->bytes);
    }
    tp_encoder_free(&encoder);
    return encoded && !EG(exception);
}

/*
 * The shortest tasks are bare closures with a number or two. Their message fits in place and runs no user code, so it
 * needs no draft and no encoder. False for any other call.
 */
static bool write_tiny_call(const call *state, tp_message *message)
{
    const tp_hold *hold = state->hold;
    zend_object *closure = Z_OBJ(state->callable->closure);
    bool may_be_tiny = !state->named && !hold->is_actor && !hold->write_context &&
                       tp_task_options_are_default(&state->callable->options);
    const tp_code *code = may_be_tiny ? tp_code_of_bare_task(closure, hold) : NULL;
    if (!code) {
        return false;
    }
    /*
     * The count of named arguments and the handle come after this limit. Their room is as large as a scalar, so a value
     * that crosses the limit still stays inside the message.
     */
    const uint8_t *limit = message->small.bytes + TP_MESSAGE_INLINE_BYTES - 1 - sizeof(tp_handle *);
    message->small.bytes[0] = code->is_self_contained ? TP_OPTION_SELF_CONTAINED : 0;
    uint8_t *out = tp_write_bare_task(message->small.bytes + 1, closure, code);
    *out++ = (uint8_t)state->count;
    for (uint32_t i = 0; i < state->count; i++) {
        if (!(out = tp_write_scalar(out, &state->arguments[i])) || out > limit) {
            return false;
        }
    }
    *out++ = 0;
    tp_message_seal_in_place(message, out, tp_blob_handle(code->snapshot));
    return true;
}

static zend_never_inline bool encode_any_call(call state, tp_message *message)
{
    tp_draft draft;
    tp_draft_init(&draft, TP_MEM_ARGUMENTS);
    if (!tp_guard_draft(&draft, encode_call, &state)) {
        tp_draft_clear(&draft);
        return false;
    }
    bool sealed = tp_draft_seal(&draft, message);
    if (!sealed) {
        tp_throw_out_of_memory();
    }
    return sealed;
}

bool tp_callable_encode_call(tp_callable *callable, tp_hold *hold, zval *arguments, uint32_t count, HashTable *named,
                             tp_message *message)
{
    call state = {callable, hold, arguments, count, named};
    return write_tiny_call(&state, message) || encode_any_call(state, message);
}
