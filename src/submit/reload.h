/* Implements reload(), which makes every worker start a new request, and can wait until all have done so. */
#ifndef TP_SUBMIT_RELOAD_H
#define TP_SUBMIT_RELOAD_H

#include "submit/hold.h"

/* For an open hold. With `waits`, it throws if a new worker cannot run tasks, or if the wait can never end. */
void tp_hold_reload(tp_hold *hold, bool waits);

#endif
