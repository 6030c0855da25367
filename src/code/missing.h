/*
 * Handles a function, class or constant that a worker lacks. The worker fetches the submitter's newest declarations,
 * and if the name is still missing, the error says why. All state belongs to the calling thread.
 */
#ifndef TP_CODE_MISSING_H
#define TP_CODE_MISSING_H

#include "engine/compat.h"

/* Fetches what the submitter has declared since the running task was submitted. */
void tp_missing_catch_up(void);
void tp_missing_set_catch_up(void (*catch_up)(void));

/* A reason that is noted under this name applies to every missing class. */
#define TP_ANY_CLASS "*"

/* Takes over `reason`, which will be added to PHP's own error about the missing name. */
void tp_missing_note(tp_text name, zend_string *reason);
/* "" if no reason is known. */
const char *tp_missing_reason(tp_text name);
/* Adds the reason to the message of an Error about a missing name. */
void tp_missing_explain(zend_object *exception);

void tp_missing_end_request(void);

#endif
