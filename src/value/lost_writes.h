/*
 * Warns of writes that the submitter will never see. A callback that a task is given may write a variable that it
 * captures by reference. It then writes a copy, which is right for a cache and wrong for a counter. So the callback is
 * allowed to cross, and the error log gets a line. The line is written once a request for each variable of each
 * closure, and only if something outside the message refers to the variable.
 */
#ifndef TP_VALUE_LOST_WRITES_H
#define TP_VALUE_LOST_WRITES_H

#include "value/encode.h"

/* Call this once for each closure in a message. */
void tp_lost_writes_note(tp_encoder *encoder, tp_closure *closure);
/* If anything was noted, call this at the end of the message, before the encoder releases its values. */
void tp_lost_writes_log(tp_encoder *encoder);
void tp_lost_writes_end_request(void);

#endif
