/*
 * Turns messages (see format.h) into PHP values, without recursion. Decoding can autoload, and runs users'
 * __unserialize() and __wakeup(). The decoder trusts its input, which this build's encoder must have written.
 */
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
    /* Set this to decode an exception: what cannot be made is dropped, and incomplete objects do not destruct. */
    bool lenient;
    /* Set it for another task's result, which stays its submitter's: each object with a destructor arrives as a copy.
     */
    bool is_borrowed;
    /* If set, each copy that has come back unchanged keeps this list of value/destructor.h. */
    HashTable *originals;
    /* The remaining fields are private to the decoder. */
    bool failed;
    TP_STACK(tp_decode_frame) frames;
    /* Borrowed: each is kept alive by a value that was made since the last tp_decoder_complete(). */
    TP_STACK(zval) repeats;
    TP_STACK(tp_destructible) destructible;
    /* A position at or before the start of the values that contain the `destructible` objects. */
    const uint8_t *start;
    TP_STACK(zend_string *) names;
    /* For each slot, a map with its keys and null values. */
    HashTable **shapes;
    TP_STACK(tp_decoded_class) classes;
    TP_STACK(tp_pending_hook) hooks;
    /* Keeps the parts of dropped values alive, because later values may refer to them. */
    HashTable *discarded;
} tp_decoder;

static inline void tp_decoder_init(tp_decoder *decoder, const uint8_t *bytes)
{
    *decoder = (tp_decoder){.cursor = {bytes}, .start = bytes};
}

/* The caller must destroy `value` even on failure. After a failure the decoder can only be freed. */
bool tp_decode(tp_decoder *decoder, zval *value);
bool tp_decoder_complete_slowly(tp_decoder *decoder);
/* Records that a value cannot be made. Takes over `problem`, which is null if user code threw. */
void tp_decode_refuse(tp_decoder *decoder, zend_string *problem);
void tp_decoder_free_slowly(tp_decoder *decoder);
/* tp_decode() for a task's callable, which is quicker if that is bare (see encode.h). */
bool tp_decode_task(tp_decoder *decoder, zval *callable);

static inline void tp_decoder_free(tp_decoder *decoder)
{
    if (decoder->classes.items || decoder->names.items || decoder->shapes || decoder->discarded ||
        decoder->frames.items || decoder->repeats.items || decoder->problem) {
        tp_decoder_free_slowly(decoder);
    }
}

/* Runs the objects' __unserialize() and __wakeup(). The decoded values must not be used before this. */
static inline bool tp_decoder_complete(tp_decoder *decoder)
{
    decoder->repeats.count = 0;
    return !(decoder->hooks.count || decoder->destructible.count) || tp_decoder_complete_slowly(decoder);
}

/* Decodes and completes one value. On failure `value` is undefined. */
bool tp_decode_any_whole(tp_decoder *decoder, zval *value);

/* Reads null, a boolean or a number, which need no decoder. For any other value, reads nothing and returns false. */
static zend_always_inline bool tp_read_scalar(const uint8_t **cursor, zval *value)
{
    const uint8_t *at = *cursor;
    if (TP_LIKELY(*at == TP_TAG_INT32)) {
        int32_t number = 0;
        memcpy(&number, at + 1, sizeof(number));
        ZVAL_LONG(value, number);
        *cursor = at + 1 + sizeof(number);
    } else if (*at <= TP_TAG_TRUE) {
        Z_LVAL_P(value) = 0;
        Z_TYPE_INFO_P(value) = *at;
        *cursor = at + 1;
    } else if (*at <= TP_TAG_DOUBLE) {
        memcpy(&value->value, at + 1, sizeof(value->value));
        Z_TYPE_INFO_P(value) = *at == TP_TAG_DOUBLE ? IS_DOUBLE : IS_LONG;
        *cursor = at + 1 + sizeof(value->value);
    }
    return *cursor != at;
}

/* Reads up to `most` values for as long as they are such scalars, and returns how many that was. */
static zend_always_inline uint32_t tp_read_scalars(const uint8_t **cursor, zval *values, uint32_t most)
{
    const uint8_t *at = *cursor;
    uint32_t count = 0;
    while (count < most && tp_read_scalar(&at, &values[count])) {
        count++;
    }
    *cursor = at;
    return count;
}

/* tp_decode_any_whole() with an inline path for null, booleans and numbers. */
static zend_always_inline bool tp_decode_whole(tp_decoder *decoder, zval *value)
{
    return tp_read_scalar(&decoder->cursor.at, value) || tp_decode_any_whole(decoder, value);
}

#endif
