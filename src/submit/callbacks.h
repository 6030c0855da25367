/*
 * onDone() and dispatch(). A future with callbacks is watched while its task runs, and due once that has ended. The
 * hold keeps it until its last callback has been called. The hold's bell is rung exactly while a callback may be due.
 */
#ifndef TP_SUBMIT_CALLBACKS_H
#define TP_SUBMIT_CALLBACKS_H

#include "submit/future.h"

void tp_callbacks_add(tp_future *future, zval *callback);
/* Calls the callbacks that are due, and returns how many. */
zend_long tp_callbacks_dispatch(tp_hold *hold);
/* Shows the collector the futures that the hold keeps. */
void tp_callbacks_show(const tp_hold *hold, zend_get_gc_buffer *buffer);
/* For a Pool object that is being freed, since nothing can dispatch them then. It can run destructors. */
void tp_callbacks_discard(tp_hold *hold);

#endif
