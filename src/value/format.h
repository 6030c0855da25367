/*
 * How a value lies in a message: a tag, its operands, then its children. The sender and the receiver are the same
 * build on the same machine, so numbers are in the machine's own order. Nothing here is ever stored.
 */
#ifndef TP_VALUE_FORMAT_H
#define TP_VALUE_FORMAT_H

#include "engine/compat.h"

/* PHP frees nested values by recursion, and an 8 MB stack holds little more than this. */
#define TP_MAX_DEPTH 60000

/* From this length on, a string that is held twice is sure to be sent once. */
#define TP_LONG_STRING 64

/* Rows repeat their keys, so a message remembers a few sets of them. */
#define TP_SHAPE_SLOTS 16
#define TP_LARGEST_SHAPE 64

typedef enum {
    TP_TAG_NULL = IS_NULL,
    TP_TAG_FALSE = IS_FALSE,
    TP_TAG_TRUE = IS_TRUE,
    TP_TAG_INT32,
    TP_TAG_INT64,
    TP_TAG_DOUBLE,
    /* length, bytes */
    TP_TAG_STRING,
    /* NEW_NAME is like STRING, and gets the next number in the table of names. NAME is followed by such a number. */
    TP_TAG_NEW_NAME,
    TP_TAG_NAME,
    TP_TAG_EMPTY_ARRAY,
    /* count, values */
    TP_TAG_LIST,
    /* count, next free index, (key, value)... */
    TP_TAG_MAP,
    /* next free index, slot, count, keys; then a row with those keys. It replaces the shape in that slot. */
    TP_TAG_NEW_SHAPE,
    /* slot, values: a map with the keys of that shape */
    TP_TAG_ROW,
    TP_TAG_REFERENCE,
    /* class, each declared property, count, (key, value)... */
    TP_TAG_OBJECT,
    /* class, the array of tp_builtin_read_state(); then as for any object */
    TP_TAG_BUILTIN_OBJECT,
    /* class, the text of tp_date_write_instant(), the array for __unserialize() */
    TP_TAG_CUSTOM_OBJECT,
    /* class, what serialize() made of a Serializable */
    TP_TAG_SERIALIZED,
    /* class, name */
    TP_TAG_ENUM,
    /* scope, called scope, snapshot id, count, $this, variables */
    TP_TAG_CLOSURE,
    /* scope, called scope, name, whether it goes through __call(), $this */
    TP_TAG_CALLABLE,
    /* kind, handle id */
    TP_TAG_NATIVE,
    /* The value after KEEP gets the next number in the table of repeats. REPEAT is followed by such a number. */
    TP_TAG_KEEP,
    TP_TAG_REPEAT,
    /*
     * An object's handle, then the object, whose destructor goes by destructor.h. The handle is the sender's; for
     * a copy that is returned unchanged, it is that of the receiver's original.
     */
    TP_TAG_COPY,
    TP_TAG_RETURNED_COPY,
    TP_TAG_MOVED,
    /* Only for a declared property. */
    TP_TAG_UNINITIALIZED,
    TP_TAG_UNSET,
    TP_TAG_DEFAULT,
    /* Only for a closure's variable that has not been initialized. */
    TP_TAG_LITERAL,
    /* A value that could not cross, in a place where it may be left out. */
    TP_TAG_DROPPED,
    /* Before a value from another encoder: the tables of names, shapes and classes start again. */
    TP_TAG_RESTART,
    /* Only for a task's argument: a uint64_t, the offset in the message of a future's result, which is a whole value.
     */
    TP_TAG_INPUT,
    /* Likewise: the number of an earlier argument that is the same future. */
    TP_TAG_SAME_INPUT,
} tp_tag;

/* A class is written as its number in the message. A new number is followed by the name, size, layout and this flag. */
#define TP_CLASS_IS_THROWABLE 1

/* The first properties of both Exception and Error. */
enum {
    TP_THROWABLE_MESSAGE = 0,
    TP_THROWABLE_FILE = 3,
    TP_THROWABLE_LINE = 4,
    TP_THROWABLE_TRACE = 5,
    TP_THROWABLE_PREVIOUS = 6,
    TP_THROWABLE_PROPERTIES = 7,
};

/* A hash of the declared properties, which differs if the two sides have declared the class differently. */
static inline uint32_t tp_class_layout(const zend_class_entry *class)
{
    uint32_t layout = 0;
    for (int i = 0; i < class->default_properties_count; i++) {
        const zend_property_info *property = class->properties_info_table[i];
        layout = layout * 31 +
                 (property ? (uint32_t)zend_string_hash_val(property->name) ^ ZEND_TYPE_PURE_MASK(property->type) : 0);
    }
    return layout;
}

#endif
