/* What the decoder's files share. A container is first made empty (its shell), and its frame then fills it in place. */
#ifndef TP_VALUE_DECODE_FRAME_H
#define TP_VALUE_DECODE_FRAME_H

#include "value/decode.h"

typedef enum {
    TP_FILL_LIST,
    TP_FILL_MAP,
    TP_FILL_ROW,
    TP_FILL_REFERENCE,
    TP_FILL_DECLARED_PROPERTIES,
    TP_FILL_DYNAMIC_PROPERTIES,
    TP_FILL_CUSTOM_DATA,
    TP_FILL_BUILTIN_STATE,
    TP_FILL_CLOSURE,
} tp_fill_kind;

struct tp_decode_frame {
    tp_fill_kind kind;
    uint32_t next, count;
    /* For an object: the number of its class in the message. */
    uint32_t class_number;
    /* Null if the container was dropped. Its children are then read and discarded. */
    void *container;
    /* Borrowed: the argument for __unserialize(), or a built-in object's state. */
    zval data;
    /* Where the text for tp_date_restore_instant() lies. */
    const uint8_t *instant;
};

struct tp_decoded_class {
    /* Null if the class cannot be loaded, and `problem` then says why. */
    zend_class_entry *class;
    zend_string *problem;
    zend_function *wakeup;
    tp_text name;
    uint32_t property_count;
    bool is_throwable, layout_differs, is_ready;
};

struct tp_pending_hook {
    zend_object *object;
    zend_function *wakeup;
    /* The argument for __unserialize() if there is no `wakeup`, or a built-in object's state. */
    zval data;
    bool is_builtin_state;
    /* The frame's `instant`, or null. */
    const uint8_t *instant;
};

struct tp_destructible {
    /* A counted reference. */
    zend_object *object;
    /* For a copy: the tag that came before the object, and the handle that came with that tag. */
    tp_tag tag;
    uint32_t origin;
};

/* Makes the next value, or for a container its shell. It is undefined if it was dropped, or on failure. */
void tp_decode_shell(tp_decoder *decoder, zval *value);
void tp_decode_discard(tp_decoder *decoder, zval *value);

/* In decode_object.c. The steps may push a frame, and pop theirs when it is full. */
void tp_decode_object(tp_decoder *decoder, tp_tag tag, zval *value);
void tp_decode_step_in_object(tp_decoder *decoder, tp_decode_frame *frame);
bool tp_decode_run_hook(tp_pending_hook *hook);
/* Reads a class, and returns its number, or 0 for none. */
uint32_t tp_decode_class(tp_decoder *decoder);
/* If the class cannot be loaded, refuses the value and returns false. */
bool tp_decode_require_class(tp_decoder *decoder, uint32_t number);

/* In decode_closure.c. */
void tp_decode_closure(tp_decoder *decoder, tp_tag tag, zval *value);
void tp_decode_step_in_closure(tp_decoder *decoder, tp_decode_frame *frame);

static inline tp_decode_frame *tp_decode_enter(tp_decoder *decoder, tp_fill_kind kind, void *container, uint32_t count)
{
    tp_decode_frame *frame = TP_STACK_PUSH(decoder->frames);
    frame->kind = kind;
    frame->next = 0;
    frame->count = count;
    frame->container = container;
    return frame;
}

static inline tp_decoded_class *tp_decoded_class_at(tp_decoder *decoder, uint32_t number)
{
    return &decoder->classes.items[number - 1];
}

static zend_always_inline zend_string *tp_decode_short_string(const uint8_t *at)
{
    size_t size = *at;
    if (size <= 1) {
        return size ? ZSTR_CHAR(at[1]) : ZSTR_EMPTY_ALLOC();
    }
    return zend_string_init((const char *)at + 1, size, false);
}

/* Reads a small value, which is one that needs no frame. For any other value, reads nothing and returns false. */
static zend_always_inline bool tp_decode_small(tp_decoder *decoder, const uint8_t **cursor, zval *value)
{
    const uint8_t *at = *cursor;
    switch (*at) {
    case TP_TAG_NULL:
    case TP_TAG_FALSE:
    case TP_TAG_TRUE:
    case TP_TAG_INT32:
    case TP_TAG_INT64:
    case TP_TAG_DOUBLE:
        return tp_read_scalar(cursor, value);
    case TP_TAG_STRING:
        if (at[1] >= 0x80) {
            return false;
        }
        ZVAL_STR(value, tp_decode_short_string(at + 1));
        *cursor = at + 2 + at[1];
        return true;
    case TP_TAG_NAME: {
        tp_cursor number = {at + 1};
        ZVAL_STR_COPY(value, decoder->names.items[tp_cursor_varint(&number)]);
        *cursor = number.at;
        return true;
    }
    case TP_TAG_EMPTY_ARRAY:
        ZVAL_EMPTY_ARRAY(value);
        *cursor = at + 1;
        return true;
    default:
        return false;
    }
}

#endif
