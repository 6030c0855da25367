/* The extension's own classes tell the codec here, at start-up, how their objects cross. */
#ifndef TP_VALUE_NATIVE_H
#define TP_VALUE_NATIVE_H

#include "engine/compat.h"
#include "sched/handle.h"

typedef struct {
    zend_class_entry *class;
    /* The handle that stands for the object, or null if it cannot cross. */
    tp_handle *(*handle_of)(zend_object *object);
    /* Takes the reference. */
    void (*create)(zval *object, zend_class_entry *class, tp_handle *handle);
    /* In place of those two: it crosses by its properties, though serialize() refuses it. */
    bool by_properties;
} tp_native_class;

void tp_native_register(tp_native_class native);
/* Its kind, or -1. */
int tp_native_kind_of(const zend_class_entry *class);
const tp_native_class *tp_native_class_at(int kind);

#endif
