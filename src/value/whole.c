#include "value/whole.h"

#include "engine/frames.h"

bool tp_guard_draft(tp_draft *draft, bool (*work)(tp_draft *draft, void *context), void *context)
{
    volatile bool succeeded = false;
    zend_try
    {
        succeeded = work(draft, context);
    }
    zend_catch
    {
        tp_draft_clear(draft);
        zend_bailout();
    }
    zend_end_try();
    return succeeded;
}

static bool pack(tp_draft *draft, void *context)
{
    tp_packing *packing = context;
    size_t size = draft->bytes.size;
    tp_encoder encoder;
    tp_encoder_init(&encoder, draft);
    encoder.originals = packing->originals;
    encoder.destination = packing->destination;
    if (Z_TYPE_P(packing->value) > IS_STRING) {
        tp_encoder_restart(&encoder);
    }
    bool packed = tp_encode(&encoder, packing->value, packing->mode);
    packing->has_code = encoder.has_code;
    if (!packed) {
        packing->problem = tp_encoder_explain(&encoder, "%s", packing->name);
        draft->bytes.size = size;
    }
    tp_encoder_free(&encoder);
    return packed;
}

bool tp_pack(tp_draft *draft, tp_packing *packing)
{
    return Z_TYPE_P(packing->value) < IS_STRING ? pack(draft, packing) : tp_guard_draft(draft, pack, packing);
}

bool tp_unpack(tp_cursor *cursor, zval *value, zend_string **problem)
{
    tp_decoder decoder;
    tp_decoder_init(&decoder, cursor->at);
    bool unpacked = tp_decode_whole(&decoder, value);
    if (unpacked) {
        *cursor = decoder.cursor;
    }
    *problem = decoder.problem;
    decoder.problem = NULL;
    tp_decoder_free(&decoder);
    return unpacked;
}

typedef struct {
    tp_decoder *decoder;
    uint32_t count;
} unread;

static void drop_unread(void *context)
{
    const unread *values = context;
    zval value;
    for (uint32_t i = 0; i < values->count && !EG(exception) && tp_decode_whole(values->decoder, &value); i++) {
        zval_ptr_dtor(&value);
    }
}

void tp_drop_values(tp_decoder *decoder, uint32_t count)
{
    /* PHP runs no destructor after a fatal error either. */
    if (EG(active) && !CG(unclean_shutdown) && !decoder->failed) {
        tp_run_aside_from_exception(drop_unread, &(unread){decoder, count});
    }
}
