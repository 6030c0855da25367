/* A `callable|Task` argument, as a closure and its options. */
#ifndef TP_API_TASK_H
#define TP_API_TASK_H

#include "api/api.h"
#include "observe/label.h"
#include "value/encode.h"
#include "worker/settings.h"

typedef struct {
    zval closure;
    tp_task_options options;
    tp_label *label;
    /* Of all that has been encoded for it, as in value/destructor.h; or null. */
    HashTable *originals;
} tp_callable;

/* False, with an exception, if it is neither. */
bool tp_callable_parse(tp_callable *callable, zval *argument, uint32_t position);
void tp_callable_release(tp_callable *callable);

/* Both write the start of a task's message, or the whole of it; or throw and return false. */
bool tp_callable_encode(tp_callable *callable, tp_encoder *encoder);
bool tp_callable_encode_call(tp_callable *callable, zval *arguments, uint32_t count, HashTable *named,
                             tp_message *message);

#endif
