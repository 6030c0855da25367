/*
 * An object that crosses exists twice, but its destructor is written for one: it may delete a file or end a lease.
 * For a class that has no serialization methods of its own, this module decides which of the two destructs.
 *
 * - A copy destructs only if it has changed since it arrived.
 * - An original is kept, and does not destruct, while a task has a copy of it.
 * - A result that dies with its task is moved: it does not destruct, and what arrives is an ordinary object.
 *
 * The objects concerned get handlers of their own, which lie in a record that is freed with the object. All state is
 * the calling thread's.
 */
#ifndef TP_VALUE_DESTRUCTOR_H
#define TP_VALUE_DESTRUCTOR_H

#include "engine/compat.h"

/* Whether these rules hold for the class, which has a destructor. */
bool tp_destructor_is_managed(const zend_class_entry *class);

/* Adds the object to a list, which is created if it is null. The objects can destruct once the list is released. */
void tp_originals_add(HashTable **originals, zend_object *object);
/* Makes the list keep another list, which is created if it is null, and which may still grow. */
void tp_originals_add_list(HashTable **originals, HashTable **inner);
/* For an object whose dtor_obj is running. That is called again once the list is released. */
void tp_originals_add_overdue(HashTable *originals, zend_object *object);
/* Adds the objects of `more` to the list, and releases `more`. */
void tp_originals_merge(HashTable **originals, HashTable *more);
/* The list may be null. Releasing it can run destructors. */
void tp_originals_release(HashTable *originals);
/* Forgets the releases that a fatal error cut short. */
void tp_originals_reset(void);

/*
 * Makes the object a copy of the sender's object with the handle `origin`. Changes are looked for in the nearest
 * `most_values` values that it holds.
 */
void tp_copy_watch(zend_object *copy, uint32_t origin, size_t most_values);
/* Makes a copy that has come back unchanged keep its original alive, if the object with that handle is still kept. */
void tp_copy_keep_original(zend_object *copy, uint32_t handle);
/* Makes the copy keep a whole list, which may be null. Use it when the handle of the copy's original is not known. */
void tp_copy_keep_originals(zend_object *copy, HashTable *originals);
/* The `origin` of a copy that has not changed, or 0. */
uint32_t tp_copy_origin_if_unchanged(zend_object *object);

/* An object's record. It outlives the object for as long as a move is open. */
typedef struct tp_destructor tp_destructor;

/* If the object dies before tp_move_end(), it does not destruct, and that call returns true. */
tp_destructor *tp_move_begin(zend_object *object);
/* Whether the object is still alive, perhaps only because it is part of a cycle. */
bool tp_move_needs_collection(const tp_destructor *move);
bool tp_move_end(tp_destructor *move);

#endif
