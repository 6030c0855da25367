/*
 * Implements onDone() and dispatch(). A future with callbacks is in its hold's `watched` list while its task runs, and
 * in the `due` list once the task has ended. The hold keeps the future alive until its last callback has been called.
 * The hold's bell is rung whenever a callback is due, and dispatch() silences it.
 */
#ifndef TP_SUBMIT_CALLBACKS_H
#define TP_SUBMIT_CALLBACKS_H

#include "submit/future.h"

void tp_callbacks_add(tp_future *future, zval *callback);
/* Calls the callbacks that are due, and returns how many. */
zend_long tp_callbacks_dispatch(tp_hold *hold);
/* Shows the collector the futures that the hold keeps. */
void tp_callbacks_show(const tp_hold *hold, zend_get_gc_buffer *buffer);
/* Drops all callbacks when the Pool object is freed, since nothing could dispatch them. This can run destructors. */
void tp_callbacks_discard(tp_hold *hold);

#endif
