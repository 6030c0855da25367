/*
 * Carries the state of built-in objects that serialize() refuses or loses: that of an SplFileInfo, an SplHeap and an
 * SplPriorityQueue, and which instant a date means when its clock time occurs twice.
 */
#ifndef TP_VALUE_BUILTIN_H
#define TP_VALUE_BUILTIN_H

#include "engine/compat.h"

/* The class itself, or the nearest of its parents that is built in. Null if there is none. */
zend_class_entry *tp_builtin_base(zend_class_entry *class);

/* Whether the next two functions handle objects of this class. */
bool tp_builtin_has_state(zend_class_entry *class);
/* Puts the state into a new array. Calls no method of a user's subclass. */
void tp_builtin_read_state(zend_object *object, zval *state);
/* Restores a new object whose properties are already set. Calls a heap's compare(), and so can throw. */
void tp_builtin_restore_state(zend_object *object, HashTable *state);

/* Writes a text for any object. It is empty unless the object is a date in a zone that changes its clocks. */
void tp_date_write_instant(tp_buffer *out, zend_object *object);
/* Call this after the date has been unserialized from its clock time. */
void tp_date_restore_instant(zend_object *object, tp_text text);

#endif
