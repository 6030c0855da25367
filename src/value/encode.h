/* Values into a draft, in linear time and without the C stack. It can run users' __serialize() and __sleep(). */
#ifndef TP_VALUE_ENCODE_H
#define TP_VALUE_ENCODE_H

#include "sched/message.h"
#include "value/format.h"
#include "value/stack.h"

typedef enum {
    TP_ENCODE_VALUE,
    /* A closure that is about to be called: writes through its references would be lost, and so are refused. */
    TP_ENCODE_TASK,
    /* An argument of a task, or an item of a map. */
    TP_ENCODE_ARGUMENT,
    TP_ENCODE_RESULT,
    /* What cannot cross is dropped. */
    TP_ENCODE_FAILURE,
} tp_encode_mode;

typedef struct tp_encode_frame tp_encode_frame;
typedef struct tp_name_cache tp_name_cache;
typedef struct tp_move tp_move;

typedef struct {
    tp_draft *draft;
    /* Set it for what a task is given: the list of destructor.h that gets the objects to be kept. */
    HashTable **originals;
    /* Why a value was refused: its path and the cause. Null if user code threw instead. */
    zend_string *problem;
    /* The message names classes or code, which the receiver may have to look up. */
    bool has_code;
    /* More than that: running it may need any of the submitter's declarations. */
    bool needs_declarations;
    /* The message holds objects whose destructors go by destructor.h. */
    bool has_destructors;
    /* The objects of a result that tp_encoder_move_result() may move. */
    TP_STACK(tp_move) moves;
    /* The rest is the encoder's own. */
    tp_encode_mode mode;
    bool failed;
    uint32_t drop_count, repeat_count, name_count, class_count;
    TP_STACK(tp_encode_frame) frames;
    /* Address => number, for what may come again. They are held, so that no address is used twice. */
    HashTable *repeats;
    TP_STACK(zend_refcounted *) held;
    /* For lost_writes.c: the variables that closures capture by reference. */
    HashTable *captures;
    /* Not counted: the $this that is about to be written, since PHP 8.6 keeps it in no zval. */
    zval this_value;
    tp_name_cache *names;
    HashTable *classes;
    const zend_class_entry *last_class;
    zend_long last_class_facts;
} tp_encoder;

static inline void tp_encoder_init(tp_encoder *encoder, tp_draft *draft)
{
    *encoder = (tp_encoder){.draft = draft};
}

/*
 * Identity holds across the values until tp_encoder_forget(). On failure the draft holds part of the value, and
 * `problem` gives its path from the value on, so that the caller can put the value's own name first.
 */
bool tp_encode_any(tp_encoder *encoder, zval *value, tp_encode_mode mode);
/* A shortcut for a task's closure that has no variables and no class. False, with nothing written, for others. */
bool tp_encode_bare_task(tp_encoder *encoder, zend_object *closure);
void tp_encoder_forget_slowly(tp_encoder *encoder);
/* In place of tp_encoder_forget(), after a result with `moves`. Takes the result, and moves what dies with it. */
void tp_encoder_move_result(tp_encoder *encoder, zval *result);
/* For a decoder that has read other values before; also needed after a failed value was cut off the draft. */
void tp_encoder_restart(tp_encoder *encoder);
void tp_encoder_free(tp_encoder *encoder);
/* Takes `problem` and returns "NAME[...]->x cannot cross...". Null if user code threw. */
zend_string *tp_encoder_explain(tp_encoder *encoder, const char *name_format, ...) TP_PRINTF(2);

static zend_always_inline uint8_t *tp_write_integer(uint8_t *out, zend_long value)
{
    int32_t narrow = (int32_t)value;
    *out = narrow == value ? TP_TAG_INT32 : TP_TAG_INT64;
    if (narrow == value) {
        memcpy(out + 1, &narrow, sizeof(narrow));
        return out + 1 + sizeof(narrow);
    }
    memcpy(out + 1, &value, sizeof(value));
    return out + 1 + sizeof(value);
}

/* tp_encode_any(), with no call for an integer: a map's items are often just that. */
static zend_always_inline bool tp_encode(tp_encoder *encoder, zval *value, tp_encode_mode mode)
{
    tp_buffer *bytes = &encoder->draft->bytes;
    if (Z_TYPE_P(value) != IS_LONG || bytes->capacity - bytes->size <= sizeof(zend_long)) {
        return tp_encode_any(encoder, value, mode);
    }
    bytes->size = (size_t)(tp_write_integer(bytes->bytes + bytes->size, Z_LVAL_P(value)) - bytes->bytes);
    return true;
}

/* The decoder calls tp_decoder_complete() at the same point. */
static inline void tp_encoder_forget(tp_encoder *encoder)
{
    if (encoder->repeat_count) {
        tp_encoder_forget_slowly(encoder);
    }
}

#endif
