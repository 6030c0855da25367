/* Messages into values, without the C stack. It can autoload, and runs users' __unserialize() and __wakeup(). */
#ifndef TP_VALUE_DECODE_H
#define TP_VALUE_DECODE_H

#include "sched/message.h"
#include "value/format.h"
#include "value/stack.h"

typedef struct tp_decode_frame tp_decode_frame;
typedef struct tp_decoded_class tp_decoded_class;
typedef struct tp_pending_hook tp_pending_hook;
typedef struct tp_destructible tp_destructible;

typedef struct {
    tp_cursor cursor;
    /* Why a value could not be made. Null if user code threw instead. */
    zend_string *problem;
    /* Set it for a failure: what cannot be made is dropped, and no destructor runs on what may be incomplete. */
    bool lenient;
    /* The rest is the decoder's own. */
    bool failed;
    TP_STACK(tp_decode_frame) frames;
    /* Not counted: each is held by a value made since the last tp_decoder_complete(). */
    TP_STACK(zval) repeats;
    TP_STACK(tp_destructible) destructible;
    /* Where the values that hold those begin, or earlier. */
    const uint8_t *start;
    TP_STACK(zend_string *) names;
    /* For each slot, a map with its keys and null values. */
    HashTable **shapes;
    TP_STACK(tp_decoded_class) classes;
    TP_STACK(tp_pending_hook) hooks;
    /* Holds the parts of what was dropped, which later values may repeat. */
    HashTable *discarded;
} tp_decoder;

static inline void tp_decoder_init(tp_decoder *decoder, const uint8_t *bytes)
{
    *decoder = (tp_decoder){.cursor = {bytes}, .start = bytes};
}

/* `value` is to be destroyed even on failure, after which the decoder can only be freed. */
bool tp_decode(tp_decoder *decoder, zval *value);
bool tp_decoder_complete_slowly(tp_decoder *decoder);
void tp_decoder_free(tp_decoder *decoder);

/* Wakes the objects up. The values are not to be used before this. */
static inline bool tp_decoder_complete(tp_decoder *decoder)
{
    decoder->repeats.count = 0;
    return !(decoder->hooks.count || decoder->destructible.count) || tp_decoder_complete_slowly(decoder);
}

/* One whole value. On failure it leaves `value` undefined. */
bool tp_decode_any_whole(tp_decoder *decoder, zval *value);

/* The same, with no call for a small integer. */
static zend_always_inline bool tp_decode_whole(tp_decoder *decoder, zval *value)
{
    if (*decoder->cursor.at != TP_TAG_INT32) {
        return tp_decode_any_whole(decoder, value);
    }
    int32_t number = 0;
    decoder->cursor.at++;
    TP_CURSOR_READ_VALUE(&decoder->cursor, number);
    ZVAL_LONG(value, number);
    return true;
}

#endif
