/* A registry in which the extension's own classes say, at start-up, how their objects cross between threads. */
#ifndef TP_VALUE_NATIVE_H
#define TP_VALUE_NATIVE_H

#include "engine/compat.h"
#include "sched/handle.h"

typedef struct {
    zend_class_entry *class;
    /* The handle that stands for the object, or null if it cannot cross. */
    tp_handle *(*handle_of)(zend_object *object);
    /* Makes the object on the receiving side, and takes over the reference to the handle. */
    void (*create)(zval *object, zend_class_entry *class, tp_handle *handle);
    /* May be null. Returns why this object cannot cross to the encoder's `destination`, or null if it can. */
    const char *(*refusal)(zend_object *object, const void *destination);
    /* Set instead of the functions if the object crosses by its properties, although serialize() refuses it. */
    bool by_properties;
} tp_native_class;

void tp_native_register(tp_native_class native);
/* Returns the class's index in the registry, or -1. */
int tp_native_kind_of(const zend_class_entry *class);
const tp_native_class *tp_native_class_at(int kind);

#endif
