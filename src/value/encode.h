/*
 * Writes PHP values into a draft (see format.h), in linear time and without recursion. Encoding can run users'
 * __serialize() and __sleep().
 */
#ifndef TP_VALUE_ENCODE_H
#define TP_VALUE_ENCODE_H

#include "code/code.h"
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
    /* An exception. Whatever in it cannot cross is dropped. */
    TP_ENCODE_FAILURE,
} tp_encode_mode;

#define TP_SCALAR_BYTES 9
#define TP_BARE_TASK_BYTES 12

typedef struct tp_encode_frame tp_encode_frame;
typedef struct tp_name_cache tp_name_cache;
typedef struct tp_move tp_move;

typedef struct {
    tp_draft *draft;
    /* Set this when encoding a task's input. Objects to be kept are added to this list (see destructor.h). */
    HashTable **originals;
    /* Set it for the same values: the hold to which the task is submitted. A Pool crosses only to its own tasks. */
    const void *destination;
    /* Why a value was refused: its path and the cause. Null if user code threw instead. */
    zend_string *problem;
    /* The message names classes or code, which the receiver may have to look up. */
    bool has_code;
    /* Running the message's code may need any of the submitter's declarations. */
    bool needs_declarations;
    /* The message has objects whose destructors follow the rules in destructor.h. */
    bool has_destructors;
    /* The objects of a result that tp_encoder_move_result() may move. */
    TP_STACK(tp_move) moves;
    /* The remaining fields are private to the encoder. */
    tp_encode_mode mode;
    bool failed;
    uint32_t drop_count, repeat_count, name_count, class_count;
    TP_STACK(tp_encode_frame) frames;
    /* Address => number, for values that may come again. `held` keeps them alive, so that no address is reused. */
    HashTable *repeats;
    TP_STACK(zend_refcounted *) held;
    /* For lost_writes.c: the variables that closures capture by reference. */
    HashTable *captures;
    /* Borrowed: the $this that is about to be written. PHP 8.6 does not store it in a zval. */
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
 * A value that occurs twice before tp_encoder_forget() arrives as one value. On failure the draft has part of the
 * value, and `problem` has the path inside the value, so that the caller can put the value's own name first.
 */
bool tp_encode_any(tp_encoder *encoder, zval *value, tp_encode_mode mode);
/*
 * A task's closure is bare if it has no variables and no class. It then needs no encoder: this returns its code, for
 * tp_write_bare_task(). Null for any other closure, and for a destination that wants sources.
 */
const tp_code *tp_code_of_bare_task(zend_object *closure, const void *destination);
/* False, with nothing written, if the closure is not bare. */
bool tp_encode_bare_task(tp_encoder *encoder, zend_object *closure);
void tp_encoder_forget_slowly(tp_encoder *encoder);
/*
 * Replaces tp_encoder_forget() for a result with `moves`. Destroys the result, and moves the objects that die with it.
 */
void tp_encoder_move_result(tp_encoder *encoder, zval *result);
/* Makes the decoder reset its tables. Needed if it has read another encoder's values, or a failed value was cut off. */
void tp_encoder_restart(tp_encoder *encoder);
/* Leaves the encoder as tp_encoder_init() does. */
void tp_encoder_free_slowly(tp_encoder *encoder);
/* Turns `problem` into "NAME[...]->x cannot cross...". Returns null if user code threw. */
zend_string *tp_encoder_explain(tp_encoder *encoder, const char *name_format, ...) TP_PRINTF(2);

static zend_always_inline uint8_t *tp_write_integer(uint8_t *out, zend_long value)
{
    int32_t narrow = (int32_t)value;
    if (TP_LIKELY(narrow == value)) {
        *out = TP_TAG_INT32;
        memcpy(out + 1, &narrow, sizeof(narrow));
        return out + 1 + sizeof(narrow);
    }
    *out = TP_TAG_INT64;
    memcpy(out + 1, &value, sizeof(value));
    return out + 1 + sizeof(value);
}

/* Needs room for TP_SCALAR_BYTES. Null, with nothing written, unless the value is null, a boolean or a number. */
static zend_always_inline uint8_t *tp_write_scalar(uint8_t *out, const zval *value)
{
    if (Z_TYPE_P(value) == IS_LONG) {
        return tp_write_integer(out, Z_LVAL_P(value));
    }
    switch (Z_TYPE_P(value)) {
    case IS_DOUBLE:
        *out = TP_TAG_DOUBLE;
        memcpy(out + 1, &Z_DVAL_P(value), sizeof(double));
        return out + 1 + sizeof(double);
    case IS_NULL:
    case IS_FALSE:
    case IS_TRUE:
        *out = Z_TYPE_P(value);
        return out + 1;
    default:
        return NULL;
    }
}

/* Writes TP_BARE_TASK_BYTES. The message must keep the code's snapshot alive. */
static zend_always_inline uint8_t *tp_write_bare_task(uint8_t *out, zend_object *closure, const tp_code *code)
{
    out[0] = TP_TAG_CLOSURE;
    out[1] = out[2] = 0;
    memcpy(out + 3, &code->snapshot->handle.id, sizeof(uint64_t));
    out[TP_BARE_TASK_BYTES - 1] = (uint8_t)tp_closure_partial_mark(tp_closure_of(closure));
    return out + TP_BARE_TASK_BYTES;
}

/* False, with nothing written, if the value is no scalar or the buffer would have to grow. */
static zend_always_inline bool tp_encode_scalar(tp_buffer *bytes, const zval *value)
{
    uint8_t *start = bytes->bytes;
    size_t size = bytes->size;
    const uint8_t *end = bytes->capacity - size >= TP_SCALAR_BYTES ? tp_write_scalar(start + size, value) : NULL;
    if (end) {
        bytes->size = (size_t)(end - start);
    }
    return end != NULL;
}

/*
 * Writes the first of these values for as long as they are scalars and the buffer has room, and returns how many that
 * was. This is several times as fast as one call for each.
 */
static zend_always_inline size_t tp_encode_scalars(tp_buffer *bytes, const zval *values, size_t count)
{
    size_t most = TP_MIN(count, (bytes->capacity - bytes->size) / TP_SCALAR_BYTES);
    size_t written = 0;
    uint8_t *out = bytes->bytes + bytes->size;
    for (uint8_t *end = NULL; written < most && (end = tp_write_scalar(out, &values[written])); written++) {
        out = end;
    }
    bytes->size = (size_t)(out - bytes->bytes);
    return written;
}

/* tp_encode_any() with an inline path for scalars, which a map's items often are. */
static zend_always_inline bool tp_encode(tp_encoder *encoder, zval *value, tp_encode_mode mode)
{
    return tp_encode_scalar(&encoder->draft->bytes, value) || tp_encode_any(encoder, value, mode);
}

/* The encoder must not be used afterwards. */
static inline void tp_encoder_free(tp_encoder *encoder)
{
    if (encoder->held.items || encoder->frames.items || encoder->names || encoder->classes || encoder->problem) {
        tp_encoder_free_slowly(encoder);
    }
}

/* Forgets the values written so far. The reader must call tp_decoder_complete() at the same point in the message. */
static inline void tp_encoder_forget(tp_encoder *encoder)
{
    if (encoder->repeat_count) {
        tp_encoder_forget_slowly(encoder);
    }
}

#endif
