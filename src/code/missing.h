/*
 * What a worker does about a function, class or constant that it lacks: it fetches the submitter's newest
 * declarations, and if the name is still missing, it says why. All state is the calling thread's.
 */
#ifndef TP_CODE_MISSING_H
#define TP_CODE_MISSING_H

#include "engine/compat.h"

/* Fetches what the submitter has declared since the running task was submitted. */
void tp_missing_catch_up(void);
void tp_missing_set_catch_up(void (*catch_up)(void));

/* The name under which to note why any class may be missing. */
#define TP_ANY_CLASS "*"

/* Takes `reason`. PHP's own error for the missing name will carry it. */
void tp_missing_note(tp_text name, zend_string *reason);
/* "" if no reason is known. */
const char *tp_missing_reason(tp_text name);
/* Adds the reason to the message of an Error about a missing name. */
void tp_missing_explain(zend_object *exception);

void tp_missing_end_request(void);

#endif
