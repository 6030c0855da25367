/* Captures what tasks inherit from this thread, in the format of worker/environment.h. */
#ifndef TP_SUBMIT_ENVIRONMENT_H
#define TP_SUBMIT_ENVIRONMENT_H

#include "engine/compat.h"
#include "sched/handle.h"

void tp_environment_startup(void);
/*
 * Borrowed until the next call, which can run PHP code and replace it. Cheap while nothing has changed. Null, perhaps
 * with an exception, if it could not be made.
 */
tp_handle *tp_environment_current(void);
/* An autoloader, or an object among the default stream options, can change unseen; this has them copied again. */
void tp_environment_recheck_autoloaders(void);
void tp_environment_end_request(void);

#endif
