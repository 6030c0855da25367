/* A task as a closure and its options, and the message that is made of it. worker/settings.h has the format. */
#ifndef TP_SUBMIT_CALLABLE_H
#define TP_SUBMIT_CALLABLE_H

#include "engine/errors.h"
#include "observe/label.h"
#include "submit/hold.h"
#include "submit/inputs.h"
#include "value/encode.h"
#include "worker/settings.h"

typedef struct {
    zval closure;
    tp_task_options options;
    tp_schedule_options schedule;
    tp_label *label;
    /* The futures among the arguments, from tp_callable_encode_call() until the call has been submitted. */
    tp_inputs *inputs;
    /* The originals (see value/destructor.h) of everything that has been encoded for this callable, or null. */
    HashTable *originals;
} tp_callable;

void tp_callable_release(tp_callable *callable);

/* The first writes the start of a task's message, and the second all of it. On failure they throw and return false. */
bool tp_callable_encode(tp_callable *callable, tp_hold *hold, tp_encoder *encoder);
bool tp_callable_encode_call(tp_callable *callable, tp_hold *hold, zval *arguments, uint32_t count, HashTable *named,
                             tp_message *message);

#endif
