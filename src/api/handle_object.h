/* An object that is only a handle: Channel, Shared and Local. Crossing gives another object for the same handle. */
#ifndef TP_API_HANDLE_OBJECT_H
#define TP_API_HANDLE_OBJECT_H

#include "api/api.h"
#include "sched/handle.h"

/* Null until it is constructed. */
tp_handle **tp_handle_place(zend_object *object);
/* Null, with an exception, if it was never constructed. */
tp_handle *tp_handle_from(zend_object *object);
/* Takes the reference. Making the handle can run user code, which may have constructed the object meanwhile. */
void tp_handle_construct(zend_object *object, tp_handle *handle);

#endif
