/* The sender's side of the rules in destructor.h. */
#include "value/encode_frame.h"

#include "value/destructor.h"

struct tp_move {
    zend_object *object;
    /* The position of the object's tag in the draft. */
    size_t offset;
    tp_destructor *destructor;
};

void tp_encode_copy_tag(tp_encoder *encoder, zend_object *object)
{
    tp_buffer *bytes = &encoder->draft->bytes;
    bool is_result = encoder->mode == TP_ENCODE_RESULT;
    uint32_t origin = is_result ? tp_copy_origin_if_unchanged(object) : 0;
    if (is_result && !origin) {
        tp_encode_hold(encoder, (zend_refcounted *)object);
        *TP_STACK_PUSH(encoder->moves) = (tp_move){.object = object, .offset = bytes->size};
    } else if (encoder->originals) {
        tp_originals_add(encoder->originals, object);
    }
    encoder->has_destructors = true;
    tp_encode_tag(encoder, origin ? TP_TAG_RETURNED_COPY : TP_TAG_COPY);
    tp_buffer_put_varint(bytes, origin ? origin : object->handle);
}

void tp_encoder_move_result(tp_encoder *encoder, zval *result)
{
    tp_move *moves = encoder->moves.items;
    uint32_t count = encoder->moves.count;
    tp_buffer *bytes = &encoder->draft->bytes;
    for (uint32_t i = 0; i < count; i++) {
        moves[i].destructor = tp_move_begin(moves[i].object);
    }
    tp_encoder_forget(encoder);
    zval_ptr_dtor(result);
    bool needs_collection = false;
    for (uint32_t i = 0; i < count; i++) {
        if (tp_move_needs_collection(moves[i].destructor)) {
            /* The encoder releases its values without telling the collector, so that is done here. */
            gc_check_possible_root((zend_refcounted *)moves[i].object);
            needs_collection = true;
        }
    }
    if (needs_collection) {
        /*
         * The collector is called directly, because a run through gc_collect_cycles would count in the task's metrics.
         */
        zend_gc_collect_cycles();
    }
    for (uint32_t i = 0; i < count; i++) {
        if (tp_move_end(moves[i].destructor) && !bytes->failed) {
            bytes->bytes[moves[i].offset] = TP_TAG_MOVED;
        }
    }
    encoder->moves.count = 0;
}
