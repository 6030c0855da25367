/* Captures what tasks inherit from this thread, in the format of worker/environment.h. */
#ifndef TP_SUBMIT_ENVIRONMENT_H
#define TP_SUBMIT_ENVIRONMENT_H

#include "engine/compat.h"
#include "sched/handle.h"

void tp_environment_startup(void);
/*
 * Returns this thread's environment, or null, perhaps with an exception. It is borrowed until the next call. The call
 * is cheap while nothing has changed, and otherwise can run PHP code.
 */
tp_handle *tp_environment_current(void);
/*
 * Makes the next capture copy the autoloaders and the default stream options again, since their objects can change
 * without notice.
 */
void tp_environment_recheck_autoloaders(void);
void tp_environment_end_request(void);

#endif
