/*
 * Encodes or decodes one whole value in a single call. Neither direction leaks native memory if a fatal error
 * interrupts it.
 */
#ifndef TP_VALUE_WHOLE_H
#define TP_VALUE_WHOLE_H

#include "value/decode.h"
#include "value/encode.h"

/* Runs `work`, and clears the draft if a fatal error interrupts it. */
bool tp_guard_draft(tp_draft *draft, bool (*work)(tp_draft *draft, void *context), void *context);

typedef struct {
    zval *value;
    tp_encode_mode mode;
    /* The value's name in an error message. */
    const char *name;
    /* As in the encoder; both may be null. */
    HashTable **originals;
    const void *destination;
    /* Outputs: why packing failed (null if user code threw), and whether the value names classes or code. */
    zend_string *problem;
    bool has_code;
} tp_packing;

/* Appends the value so that a decoder can read it after any other. On failure the draft is unchanged. */
bool tp_pack(tp_draft *draft, tp_packing *packing);
/* False with `*problem` set, or with an exception thrown. Moves the cursor on only if it succeeds. */
bool tp_unpack(tp_cursor *cursor, zval *value, zend_string **problem);

/* Decodes the next `count` values and drops them, so that the objects that were moved into them destruct. */
void tp_drop_values(tp_decoder *decoder, uint32_t count);

#endif
