/* Describes where in a value the encoder is, and what to do instead, for the message of a TransferError. */
#include "value/encode_frame.h"

#include "zend_generators.h"
#include "zend_smart_str.h"

#include "value/native.h"

/* The middle of a longer path is left out. */
#define STEPS_AT_EACH_END 12
#define LONGEST_KEY 64

static void append_element(smart_str *path, const HashTable *array, uint32_t position)
{
    const Bucket *entry = HT_IS_PACKED(array) ? NULL : &array->arData[position];
    if (entry && entry->key) {
        smart_str_appends(path, "['");
        smart_str_append_escaped_truncated(path, entry->key, LONGEST_KEY);
        smart_str_appends(path, "']");
    } else {
        smart_str_append_printf(path, "[" ZEND_LONG_FMT "]", entry ? (zend_long)entry->h : (zend_long)position);
    }
}

static void append_property(smart_str *path, const zend_string *name)
{
    smart_str_append_printf(path, "->%s", name ? zend_get_unmangled_property_name(name) : "?");
}

static void append_variable(smart_str *path, const tp_encode_frame *frame, bool is_task)
{
    const char *name = "this";
    if (frame->next > 1) {
        name = ZSTR_VAL(tp_closure_variables(tp_closure_of((zend_object *)frame->owner))->arData[frame->next - 2].key);
    }
    if (is_task) {
        smart_str_appendc(path, '\0');
    }
    smart_str_append_printf(path, is_task ? "$%s" : "::$%s", name);
}

static void append_step(smart_str *path, const tp_encode_frame *frame, bool is_task)
{
    switch (frame->kind) {
    case TP_IN_LIST:
    case TP_IN_MAP:
    case TP_IN_ROW:
        append_element(path, frame->table, frame->next - 1);
        break;
    case TP_IN_DECLARED_PROPERTIES: {
        /* A built-in object's state comes before its first property. */
        if (!frame->next) {
            break;
        }
        const zend_property_info *property = ((zend_object *)frame->owner)->ce->properties_info_table[frame->next - 1];
        append_property(path, property ? property->name : NULL);
        break;
    }
    case TP_IN_DYNAMIC_PROPERTIES:
        append_property(path, frame->table->arData[frame->next - 1].key);
        break;
    case TP_IN_CUSTOM_DATA:
        smart_str_appends(path, "->__serialize()");
        break;
    case TP_IN_CLOSURE:
        append_variable(path, frame, is_task);
        break;
    default:
        break;
    }
}

zend_string *tp_encode_path(const tp_encoder *encoder)
{
    smart_str path = {0};
    uint32_t count = encoder->frames.count;
    for (uint32_t i = 0; i < count; i++) {
        if (i == STEPS_AT_EACH_END && count > 2 * STEPS_AT_EACH_END) {
            smart_str_appends(&path, "...");
            i = count - STEPS_AT_EACH_END;
        }
        append_step(&path, &encoder->frames.items[i], i == 0 && encoder->mode == TP_ENCODE_TASK);
    }
    return smart_str_extract(&path);
}

static bool is_inside_this(const tp_encoder *encoder)
{
    for (uint32_t i = 0; i < encoder->frames.count; i++) {
        const tp_encode_frame *frame = &encoder->frames.items[i];
        if (frame->kind == TP_IN_CLOSURE && frame->next == 1) {
            return true;
        }
    }
    return false;
}

const char *tp_encode_advice(const tp_encoder *encoder, const zend_class_entry *class)
{
    if (class == zend_ce_generator) {
        return "Use an array instead, or send its values through a TaskPool\\Channel";
    }
    if (encoder->mode == TP_ENCODE_RESULT) {
        return "Return plain data instead, and keep what must stay open in a TaskPool\\Local";
    }
    if (is_inside_this(encoder)) {
        return "The callable takes its whole $this along: use a static closure that captures only what it needs, and "
               "make the rest in the worker, with a TaskPool\\Local or the pool's bootstrap";
    }
    if (class && tp_native_kind_of(class) >= 0) {
        return "Pass its results instead, or a TaskPool\\Channel; a task can make a pool of its own, also in a "
               "TaskPool\\Local";
    }
    return "Make it in the worker instead, with a TaskPool\\Local or the pool's bootstrap";
}
