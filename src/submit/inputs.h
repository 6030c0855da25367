/*
 * Futures that are given as arguments. Each leaves a slot in the task's message, which the scheduler fills with the
 * undecoded result (see sched/schedule.h). A result that has been read is sent like any other argument.
 *
 * A result stays its future's: the task gets a copy, in the sense of value/destructor.h. So a future whose result may
 * have destructors is kept among the task's originals, through its `loan`.
 */
#ifndef TP_SUBMIT_INPUTS_H
#define TP_SUBMIT_INPUTS_H

#include "sched/schedule.h"
#include "value/encode.h"

/* The futures among one call's arguments. Null stands for none. */
typedef struct tp_inputs tp_inputs;

/* Set at start-up. */
extern zend_class_entry *tp_future_class;

static inline bool tp_is_future(const zval *value)
{
    return Z_TYPE_P(value) == IS_OBJECT && Z_OBJCE_P(value) == tp_future_class;
}

/* Writes a future, and fails as tp_encode() does. Named arguments are numbered after the others. */
bool tp_inputs_encode(tp_inputs **inputs, tp_encoder *encoder, zval *argument, uint32_t position);
/* Null if memory ran out. */
tp_schedule *tp_inputs_create_schedule(const tp_inputs *inputs, const tp_schedule_options *options);
/* Adds the futures that must outlive the task to the list. */
void tp_inputs_keep(const tp_inputs *inputs, HashTable **originals);
/* With `were_submitted`, the futures count as awaited. */
void tp_inputs_free(tp_inputs *inputs, bool were_submitted);

#endif
