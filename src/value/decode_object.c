#include "value/decode_frame.h"

#include "ext/standard/php_var.h"
#include "zend_enum.h"

#include "code/classes.h"
#include "value/builtin.h"
#include "value/native.h"
#include "engine/errors.h"

#define NOT_INSTANTIABLE                                                                                               \
    (ZEND_ACC_INTERFACE | ZEND_ACC_TRAIT | ZEND_ACC_ENUM | ZEND_ACC_IMPLICIT_ABSTRACT_CLASS |                          \
     ZEND_ACC_EXPLICIT_ABSTRACT_CLASS)

uint32_t tp_decode_class(tp_decoder *decoder)
{
    uint32_t number = (uint32_t)tp_cursor_varint(&decoder->cursor);
    if (TP_LIKELY(number <= decoder->classes.count)) {
        return number;
    }
    tp_decoded_class read = {0};
    read.class =
        (decoder->lenient ? tp_class_read_without_origins : tp_class_read)(&decoder->cursor, &read.problem, &read.name);
    read.property_count = (uint32_t)tp_cursor_varint(&decoder->cursor);
    uint32_t layout = (uint32_t)tp_cursor_varint(&decoder->cursor);
    read.is_throwable = tp_cursor_byte(&decoder->cursor) & TP_CLASS_IS_THROWABLE;
    read.layout_differs = read.class && ((uint32_t)read.class->default_properties_count != read.property_count ||
                                         tp_class_layout(read.class) != layout);
    *TP_STACK_PUSH(decoder->classes) = read;
    return number;
}

bool tp_decode_require_class(tp_decoder *decoder, uint32_t number)
{
    const tp_decoded_class *read = number ? tp_decoded_class_at(decoder, number) : NULL;
    if (read && !read->class) {
        tp_decode_refuse(decoder, read->problem ? zend_strpprintf(0,
                                                                  "%s. Declare the class in a file that both sides "
                                                                  "load, through an autoloader or the pool's bootstrap",
                                                                  ZSTR_VAL(read->problem))
                                                : NULL);
    }
    return !read || read->class;
}

static void refuse_as_different(tp_decoder *decoder, const zend_class_entry *class)
{
    tp_decode_refuse(decoder,
                     zend_strpprintf(0, "class %s is declared differently on the two sides", ZSTR_VAL(class->name)));
}

static bool prepare_class(tp_decoder *decoder, uint32_t number, bool by_properties)
{
    if (!tp_decode_require_class(decoder, number)) {
        return false;
    }
    tp_decoded_class *read = tp_decoded_class_at(decoder, number);
    if ((read->class->ce_flags & NOT_INSTANTIABLE) || (by_properties && read->layout_differs)) {
        refuse_as_different(decoder, read->class);
        return false;
    }
    if (zend_update_class_constants(read->class) != SUCCESS) {
        tp_decode_refuse(decoder, NULL);
        return false;
    }
    read->wakeup =
        read->is_throwable ? NULL : zend_hash_find_ptr(&read->class->function_table, ZSTR_KNOWN(ZEND_STR_WAKEUP));
    read->is_ready = by_properties;
    return true;
}

static zend_object *instantiate(tp_decoder *decoder, zend_class_entry *class, bool with_defaults)
{
    zend_object *object = NULL;
    zval value;
    if (!with_defaults && !class->create_object) {
        object = zend_objects_new(class);
        for (int i = 0; i < class->default_properties_count; i++) {
            ZVAL_UNDEF(OBJ_PROP_NUM(object, i));
        }
    } else if (object_init_ex(&value, class) == SUCCESS) {
        object = Z_OBJ(value);
    } else {
        tp_decode_refuse(decoder, NULL);
    }
    if (object && class->destructor) {
        GC_ADDREF(object);
        *TP_STACK_PUSH(decoder->destructible) = (tp_destructible){.object = object};
    }
    return object;
}

static void enter_object(tp_decoder *decoder, tp_fill_kind kind, uint32_t number, zend_object *object, zval *value)
{
    if (object) {
        ZVAL_OBJ(value, object);
    }
    tp_decode_frame *frame =
        tp_decode_enter(decoder, kind, object, tp_decoded_class_at(decoder, number)->property_count);
    frame->class_number = number;
    ZVAL_UNDEF(&frame->data);
}

static void read_by_properties(tp_decoder *decoder, uint32_t number, zval *value)
{
    tp_decoded_class *read = tp_decoded_class_at(decoder, number);
    zend_object *object = NULL;
    if (TP_LIKELY(read->is_ready) || prepare_class(decoder, number, true)) {
        object = instantiate(decoder, read->class, false);
    } else if (read->is_throwable && decoder->lenient && !decoder->failed) {
        object = instantiate(decoder, tp_errors.remote_exception, true);
    }
    enter_object(decoder, TP_FILL_DECLARED_PROPERTIES, number, object, value);
}

static void read_enum(tp_decoder *decoder, uint32_t number, zval *value)
{
    tp_text name = tp_cursor_text(&decoder->cursor);
    if (!tp_decode_require_class(decoder, number)) {
        return;
    }
    zend_class_entry *class = tp_decoded_class_at(decoder, number)->class;
    zend_class_constant *constant = zend_hash_str_find_ptr(CE_CONSTANTS_TABLE(class), name.bytes, name.size);
    if (!constant || !(ZEND_CLASS_CONST_FLAGS(constant) & ZEND_CLASS_CONST_IS_CASE)) {
        refuse_as_different(decoder, class);
    } else if (Z_TYPE(constant->value) == IS_CONSTANT_AST &&
               zval_update_constant_ex(&constant->value, class) != SUCCESS) {
        tp_decode_refuse(decoder, NULL);
    } else {
        ZVAL_COPY(value, &constant->value);
    }
}

static void read_serialized(tp_decoder *decoder, uint32_t number, zval *value)
{
    zend_string *text = tp_cursor_string(&decoder->cursor);
    if (tp_decode_require_class(decoder, number)) {
        BG(serialize_lock)++;
        php_unserialize_with_options(value, ZSTR_VAL(text), ZSTR_LEN(text), NULL, "unserialize");
        BG(serialize_lock)--;
        if (EG(exception) || Z_TYPE_P(value) == IS_FALSE) {
            zval_ptr_dtor(value);
            ZVAL_UNDEF(value);
            tp_decode_refuse(decoder, zend_strpprintf(0, "a %s could not be unserialized",
                                                      ZSTR_VAL(tp_decoded_class_at(decoder, number)->class->name)));
        }
    }
    zend_string_release(text);
}

void tp_decode_object(tp_decoder *decoder, tp_tag tag, zval *value)
{
    uint32_t number = tp_decode_class(decoder);
    if (tag == TP_TAG_OBJECT) {
        read_by_properties(decoder, number, value);
    } else if (tag == TP_TAG_BUILTIN_OBJECT) {
        read_by_properties(decoder, number, value);
        tp_decode_enter(decoder, TP_FILL_BUILTIN_STATE, NULL, 1);
    } else if (tag == TP_TAG_ENUM) {
        read_enum(decoder, number, value);
    } else if (tag == TP_TAG_SERIALIZED) {
        read_serialized(decoder, number, value);
    } else {
        bool is_ready = prepare_class(decoder, number, false);
        zend_object *object = is_ready ? instantiate(decoder, tp_decoded_class_at(decoder, number)->class, true) : NULL;
        enter_object(decoder, TP_FILL_CUSTOM_DATA, number, object, value);
        TP_STACK_TOP(decoder->frames)->instant = decoder->cursor.at;
        tp_cursor_text(&decoder->cursor);
    }
}

static void read_absent_property(tp_tag tag, zend_object *object, uint32_t slot, zval *place)
{
    zval_ptr_dtor(place);
    ZVAL_UNDEF(place);
    Z_PROP_FLAG_P(place) = tag == TP_TAG_UNINITIALIZED ? IS_PROP_UNINIT : 0;
    if (tag == TP_TAG_DEFAULT) {
        ZVAL_COPY_OR_DUP_PROP(place, &CE_DEFAULT_PROPERTIES_TABLE(object->ce)[slot]);
    }
}

static void store_property(zend_object *object, uint32_t slot, zval *value)
{
    zval *place = OBJ_PROP_NUM(object, slot);
    zend_property_info *property = object->ce->properties_info_table[slot];
    bool is_typed = property && ZEND_TYPE_IS_SET(property->type);
    zval_ptr_dtor(place);
    ZVAL_COPY_VALUE(place, value);
    Z_PROP_FLAG_P(place) = Z_ISUNDEF_P(value) && is_typed ? IS_PROP_UNINIT : 0;
    if (Z_ISUNDEF_P(value) && !is_typed) {
        ZVAL_NULL(place);
    } else if (Z_ISREF_P(value) && is_typed) {
        ZEND_REF_ADD_TYPE_SOURCE(Z_REF_P(value), property);
    }
}

static void read_declared_property(tp_decoder *decoder, zend_object *object, uint32_t slot)
{
    /* A stand-in has only the properties that all throwables share. */
    bool has_place = object && slot < (uint32_t)object->ce->default_properties_count;
    tp_tag tag = *decoder->cursor.at;
    if (tag >= TP_TAG_UNINITIALIZED && tag <= TP_TAG_DEFAULT) {
        decoder->cursor.at++;
        if (has_place) {
            read_absent_property(tag, object, slot, OBJ_PROP_NUM(object, slot));
        }
        return;
    }
    zval value;
    tp_decode_shell(decoder, &value);
    if (has_place) {
        store_property(object, slot, &value);
    } else {
        tp_decode_discard(decoder, &value);
    }
}

static void read_dynamic_property(tp_decoder *decoder, zend_object *object)
{
    zval key;
    zval value;
    tp_decode_shell(decoder, &key);
    tp_decode_shell(decoder, &value);
    if (object && !Z_ISUNDEF(value)) {
        convert_to_string(&key);
        zend_hash_update(zend_std_get_properties(object), Z_STR(key), &value);
        zval_ptr_dtor(&key);
    } else {
        tp_decode_discard(decoder, &key);
        tp_decode_discard(decoder, &value);
    }
}

static void name_the_missing_class(zend_object *stand_in, tp_text name)
{
    zval *message = OBJ_PROP_NUM(stand_in, TP_THROWABLE_MESSAGE);
    zval *text = Z_ISREF_P(message) ? Z_REFVAL_P(message) : message;
    zend_string *named =
        zend_string_concat3(name.bytes, name.size, ZEND_STRL(": "), Z_TYPE_P(text) == IS_STRING ? Z_STRVAL_P(text) : "",
                            Z_TYPE_P(text) == IS_STRING ? Z_STRLEN_P(text) : 0);
    zval_ptr_dtor(message);
    ZVAL_STR(message, named);
}

/* Takes over `data`. Hooks run once the whole value has been built, inner objects first, as in unserialize(). */
static tp_pending_hook *add_hook(tp_decoder *decoder, zend_object *object, zend_function *wakeup, zval *data)
{
    tp_pending_hook *hook = TP_STACK_PUSH(decoder->hooks);
    GC_ADDREF(object);
    *hook = (tp_pending_hook){.object = object, .wakeup = wakeup, .data = *data};
    return hook;
}

static void finish_object(tp_decoder *decoder, tp_decode_frame *frame)
{
    zend_object *object = frame->container;
    const tp_decoded_class *read = tp_decoded_class_at(decoder, frame->class_number);
    decoder->frames.count--;
    if (TP_UNLIKELY(Z_TYPE(frame->data) == IS_ARRAY) && object) {
        Z_TRY_ADDREF(frame->data);
        add_hook(decoder, object, NULL, &frame->data)->is_builtin_state = true;
    }
    if (object && object->ce != read->class) {
        name_the_missing_class(object, read->name);
    } else if (object && read->wakeup) {
        add_hook(decoder, object, read->wakeup, &EG(uninitialized_zval));
    }
}

/* The data is put among the discarded values, which keep it alive while it is filled in. */
static void step_in_custom_data(tp_decoder *decoder, tp_decode_frame *frame)
{
    zval data;
    if (frame->next++ == 0) {
        size_t depth = (size_t)(frame - decoder->frames.items);
        tp_decode_shell(decoder, &data);
        decoder->frames.items[depth].data = data;
        tp_decode_discard(decoder, &data);
        return;
    }
    decoder->frames.count--;
    if (frame->container && Z_TYPE(frame->data) == IS_ARRAY) {
        ZVAL_COPY(&data, &frame->data);
        add_hook(decoder, frame->container, tp_decoded_class_at(decoder, frame->class_number)->wakeup, &data)->instant =
            frame->instant;
    }
}

/* The state goes to the object's frame, which lies under this one. */
static void step_in_builtin_state(tp_decoder *decoder)
{
    zval state;
    uint32_t depth = --decoder->frames.count - 1;
    tp_decode_shell(decoder, &state);
    decoder->frames.items[depth].data = state;
    tp_decode_discard(decoder, &state);
}

static void step_in_declared_properties(tp_decoder *decoder, tp_decode_frame *frame)
{
    zend_object *object = frame->container;
    uint32_t slot = frame->next;
    if (TP_LIKELY(object && !object->ce->create_object)) {
        const uint8_t *at = decoder->cursor.at;
        for (; slot < frame->count && tp_decode_small(decoder, &at, OBJ_PROP_NUM(object, slot)); slot++) {
            Z_PROP_FLAG_P(OBJ_PROP_NUM(object, slot)) = 0;
        }
        decoder->cursor.at = at;
    }
    if (slot < frame->count) {
        frame->next = slot + 1;
        read_declared_property(decoder, object, slot);
    } else if ((frame->count = (uint32_t)tp_cursor_varint(&decoder->cursor))) {
        frame->kind = TP_FILL_DYNAMIC_PROPERTIES;
        frame->next = 0;
    } else {
        finish_object(decoder, frame);
    }
}

void tp_decode_step_in_object(tp_decoder *decoder, tp_decode_frame *frame)
{
    if (frame->kind == TP_FILL_DECLARED_PROPERTIES) {
        step_in_declared_properties(decoder, frame);
    } else if (frame->kind == TP_FILL_CUSTOM_DATA) {
        step_in_custom_data(decoder, frame);
    } else if (frame->kind == TP_FILL_BUILTIN_STATE) {
        step_in_builtin_state(decoder);
    } else if (frame->next++ < frame->count) {
        read_dynamic_property(decoder, frame->container);
    } else {
        finish_object(decoder, frame);
    }
}

/* The key is either a property's mangled name, or the plain name of one of the class's own properties. */
static zend_property_info *declared_as(const zend_class_entry *class, const zend_string *key)
{
    for (int i = 0; i < class->default_properties_count; i++) {
        if (class->properties_info_table[i] && zend_string_equals(class->properties_info_table[i]->name, key)) {
            return class->properties_info_table[i];
        }
    }
    const char *last_nul = zend_memrchr(ZSTR_VAL(key), '\0', ZSTR_LEN(key));
    const char *name = last_nul ? last_nul + 1 : ZSTR_VAL(key);
    zend_property_info *property = zend_hash_str_find_ptr(&class->properties_info, name, strlen(name));
    return property && !(property->flags & ZEND_ACC_STATIC) && property->offset != (uint32_t)-1 ? property : NULL;
}

static void assign_property(zend_object *object, zend_string *key, zval *given)
{
    zval value;
    zend_property_info *property = declared_as(object->ce, key);
    ZVAL_COPY_DEREF(&value, given);
    if (!property) {
        zend_hash_update(zend_std_get_properties(object), key, &value);
    } else if (!ZEND_TYPE_IS_SET(property->type) || zend_verify_property_type(property, &value, true)) {
        store_property(object, OBJ_PROP_TO_NUM(property->offset), &value);
    } else {
        zval_ptr_dtor(&value);
    }
}

/* Restores an object whose class has __serialize() and no __unserialize(). */
static void assign_properties(zend_object *object, HashTable *data)
{
    zend_ulong index = 0;
    zend_string *key = NULL;
    zval *value = NULL;
    ZEND_HASH_FOREACH_KEY_VAL (data, index, key, value) {
        zend_string *text = key ? zend_string_copy(key) : zend_long_to_str((zend_long)index);
        if (!EG(exception)) {
            assign_property(object, text, value);
        }
        zend_string_release(text);
    }
    ZEND_HASH_FOREACH_END();
}

/*
 * PHP cannot parse the key of an anonymous class's private property, so those are set here and removed from `members`.
 */
static void take_private_properties(zend_object *object, HashTable *members)
{
    zend_class_entry *class = object->ce;
    size_t visible = strlen(ZSTR_VAL(class->name));
    for (uint32_t i = 0; !HT_IS_PACKED(members) && i < members->nNumUsed; i++) {
        const zend_string *key = Z_ISUNDEF(members->arData[i].val) ? NULL : members->arData[i].key;
        if (key && ZSTR_LEN(key) > visible + 2 && !ZSTR_VAL(key)[0] &&
            !memcmp(ZSTR_VAL(key) + 1, ZSTR_VAL(class->name), visible + 1)) {
            const char *name = (const char *)zend_memrchr(ZSTR_VAL(key), '\0', ZSTR_LEN(key)) + 1;
            zval *value = &members->arData[i].val;
            ZVAL_DEREF(value);
            zend_update_property(class, object, name, strlen(name), value);
            zend_hash_del_bucket(members, &members->arData[i]);
        }
    }
}

static void adapt_to_anonymous_class(zend_object *object, zval *data)
{
    zval *element = NULL;
    SEPARATE_ARRAY(data);
    take_private_properties(object, Z_ARR_P(data));
    ZEND_HASH_FOREACH_VAL (Z_ARR_P(data), element) {
        if (Z_TYPE_P(element) == IS_ARRAY) {
            SEPARATE_ARRAY(element);
            take_private_properties(object, Z_ARR_P(element));
        }
    }
    ZEND_HASH_FOREACH_END();
}

bool tp_decode_run_hook(tp_pending_hook *hook)
{
    if (hook->is_builtin_state) {
        tp_builtin_restore_state(hook->object, Z_ARR(hook->data));
        return !EG(exception);
    }
    if (Z_TYPE(hook->data) == IS_ARRAY && (hook->object->ce->ce_flags & ZEND_ACC_ANON_CLASS)) {
        adapt_to_anonymous_class(hook->object, &hook->data);
    }
    zend_function *unserialize = Z_TYPE(hook->data) == IS_ARRAY ? hook->object->ce->__unserialize : NULL;
    BG(serialize_lock)++;
    if (unserialize) {
        zend_call_known_instance_method_with_1_params(unserialize, hook->object, NULL, &hook->data);
    } else if (Z_TYPE(hook->data) == IS_ARRAY) {
        assign_properties(hook->object, Z_ARR(hook->data));
    }
    if (!unserialize && hook->wakeup) {
        zend_call_known_instance_method_with_0_params(hook->wakeup, hook->object, NULL);
    }
    BG(serialize_lock)--;
    if (hook->instant) {
        tp_date_restore_instant(hook->object, tp_cursor_text(&(tp_cursor){hook->instant}));
    }
    return !EG(exception);
}
