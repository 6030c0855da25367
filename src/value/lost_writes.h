/*
 * A callback that a task is given may write a variable that it captures by reference. It then writes a copy, which
 * is right for a cache and wrong for a counter, so the callback crosses and the error log gets a line. That happens
 * once a request for each variable of each closure, and only if something outside the message holds the variable.
 */
#ifndef TP_VALUE_LOST_WRITES_H
#define TP_VALUE_LOST_WRITES_H

#include "value/encode.h"

/* For each closure of a message, once. */
void tp_lost_writes_note(tp_encoder *encoder, tp_closure *closure);
/* At the end of that message, if anything was noted, while the encoder still holds its values. */
void tp_lost_writes_log(tp_encoder *encoder);
void tp_lost_writes_end_request(void);

#endif
