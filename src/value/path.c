#include "value/encode_frame.h"

#include "zend_smart_str.h"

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
