/* What the encoder's files share: the containers that are being walked, and the steps that each file takes. */
#ifndef TP_VALUE_ENCODE_FRAME_H
#define TP_VALUE_ENCODE_FRAME_H

#include "value/encode.h"

typedef enum {
    TP_IN_LIST,
    TP_IN_MAP,
    TP_IN_ROW,
    TP_IN_REFERENCE,
    TP_IN_DECLARED_PROPERTIES,
    TP_IN_DYNAMIC_PROPERTIES,
    /* What __serialize() returned. */
    TP_IN_CUSTOM_DATA,
    /* What tp_builtin_read_state() made. */
    TP_IN_BUILTIN_STATE,
    /* $this, then the variables. */
    TP_IN_CLOSURE,
} tp_frame_kind;

struct tp_encode_frame {
    tp_frame_kind kind;
    /* What cannot cross is dropped. */
    bool lenient;
    /* An array shares the frame's table, so even a child with a count of 1 may come twice. */
    bool aliased;
    bool skips_this;
    /* The key of the child before `next` has been written, but not yet its value. */
    bool paused;
    /* The index of the child after the one being written. */
    uint32_t next;
    /* Counted references, so that user code cannot free or change them during the walk. Each may be null. */
    zend_refcounted *owner;
    HashTable *table;
    /* The properties that __sleep() chose. */
    HashTable *chosen;
    /* For a throwable: the encoder's counts when its trace began. */
    uint32_t held_before_trace, drops_before_trace;
};

/* Pushes a frame with references to `owner` and `table`. Past the depth limit, refuses the value and returns null. */
tp_encode_frame *tp_encode_enter(tp_encoder *encoder, tp_frame_kind kind, zend_refcounted *owner, HashTable *table);
/* Fails the encoding, or drops the value where that is allowed. Nothing of the value may have been written. */
void tp_encode_refuse(tp_encoder *encoder, const char *format, ...) TP_PRINTF(2);
/* Like tp_encode_refuse(), for when user code has thrown. */
void tp_encode_give_up(tp_encoder *encoder);
bool tp_encode_is_lenient(const tp_encoder *encoder);
/* Called at the start and at the end of a throwable's trace. */
void tp_encode_pass_trace(tp_encoder *encoder, tp_encode_frame *frame, bool at_start);
void tp_encode_key(tp_encoder *encoder, zend_string *key, zend_ulong index);
void tp_encode_hold(tp_encoder *encoder, zend_refcounted *counted);

/* In encode_object.c. The second returns the frame's next child, or null at its end. */
void tp_encode_object(tp_encoder *encoder, zend_object *object);
zval *tp_encode_next_in_object(tp_encoder *encoder, tp_encode_frame *frame);
void tp_encode_class(tp_encoder *encoder, zend_class_entry *class);

/* In encode_destructor.c: what comes before an object whose destructor is managed. */
void tp_encode_copy_tag(tp_encoder *encoder, zend_object *object);

/* In encode_closure.c: the same two steps for a closure. */
void tp_encode_closure(tp_encoder *encoder, zend_object *object);
zval *tp_encode_next_in_closure(tp_encoder *encoder, tp_encode_frame *frame);

/*
 * In path.c: the path to the value being written. It starts with a NUL byte for a variable of the task's own closure.
 */
zend_string *tp_encode_path(const tp_encoder *encoder);
/* Advice for the user on what to do instead of sending an object of `class`, or a resource if `class` is null. */
const char *tp_encode_advice(const tp_encoder *encoder, const zend_class_entry *class);

static inline void tp_encode_tag(tp_encoder *encoder, tp_tag tag)
{
    tp_buffer_put_byte(&encoder->draft->bytes, (uint8_t)tag);
}

#endif
