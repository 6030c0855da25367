/* One value as a whole message. Neither direction leaks native memory if a fatal error cuts it short. */
#ifndef TP_VALUE_WHOLE_H
#define TP_VALUE_WHOLE_H

#include "value/decode.h"
#include "value/encode.h"

/* Runs `work`; if it bails out, clears the draft on the way. */
bool tp_guard_draft(tp_draft *draft, bool (*work)(tp_draft *draft, void *context), void *context);

typedef struct {
    zval *value;
    tp_encode_mode mode;
    /* How an error calls the value. */
    const char *name;
    /* As in the encoder; it may be null. */
    HashTable **originals;
    /* Results: why it failed (null if user code threw), and whether it names classes or code. */
    zend_string *problem;
    bool has_code;
} tp_packing;

/* Appends it so that a decoder can read it after anything else. On failure the draft is as it was. */
bool tp_pack(tp_draft *draft, tp_packing *packing);
/* False with `*problem` set, or with an exception thrown. Moves the cursor on only if it succeeds. */
bool tp_unpack(tp_cursor *cursor, zval *value, zend_string **problem);

/* Makes the decoder's next `count` values and drops them, so that the objects which were moved into them destruct. */
void tp_drop_values(tp_decoder *decoder, uint32_t count);

#endif
