/*
 * The objects that consist of one handle: Channel, Shared and Local. When one crosses to another thread, that thread
 * gets a new object for the same handle.
 */
#ifndef TP_API_HANDLE_OBJECT_H
#define TP_API_HANDLE_OBJECT_H

#include "api/api.h"
#include "sched/handle.h"

/* The object's field for its handle, which is null until the object is constructed. */
tp_handle **tp_handle_place(zend_object *object);
/* Null, with an exception, if it was never constructed. */
tp_handle *tp_handle_from(zend_object *object);
/*
 * Takes over the reference. Throws if the object was constructed meanwhile, by user code that ran to make the handle.
 */
void tp_handle_construct(zend_object *object, tp_handle *handle);

#endif
