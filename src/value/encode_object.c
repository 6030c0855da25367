#include "value/encode_frame.h"

#include "ext/spl/spl_array.h"
#include "ext/standard/php_var.h"
#include "zend_enum.h"
#include "zend_interfaces.h"
#include "zend_smart_str.h"

#include "code/classes.h"
#include "code/source.h"
#include "value/builtin.h"
#include "value/destructor.h"
#include "value/native.h"

typedef enum {
    BY_PROPERTIES,
    BY_SLEEP,
    BY_SERIALIZE_METHOD,
    /* The class has only __unserialize(), which gets the properties. */
    BY_PROPERTY_ARRAY,
    BY_SERIALIZABLE,
    BY_BUILTIN_STATE,
    BY_CASE_NAME,
    BY_HANDLE,
    NOT_AT_ALL,
} way;

/* What the encoder remembers of a class: its way, and above that its number in the message plus one. */
#define WAY_BITS 4

static bool forbids_serialization(const zend_class_entry *class)
{
    /* Anonymous classes forbid it only because their names are not portable. */
    while (class && (class->ce_flags & ZEND_ACC_ANON_CLASS)) {
        class = class->parent;
    }
    return class && (class->ce_flags & ZEND_ACC_NOT_SERIALIZABLE);
}

static way way_of(const zend_object *object)
{
    zend_class_entry *class = object->ce;
    int kind = tp_native_kind_of(class);
    if (kind >= 0) {
        const tp_native_class *native = tp_native_class_at(kind);
        return native->by_properties ? BY_PROPERTIES : native->handle_of ? BY_HANDLE : NOT_AT_ALL;
    }
    if (class->ce_flags & ZEND_ACC_ENUM) {
        return BY_CASE_NAME;
    }
    /* An exception must arrive with its trace, even if its class forbids or customises serialization. */
    if (instanceof_function(class, zend_ce_throwable)) {
        return BY_PROPERTIES;
    }
    bool sleeps = zend_hash_exists(&class->function_table, ZSTR_KNOWN(ZEND_STR_SLEEP));
    if (tp_builtin_has_state(class) && !class->__serialize && !class->__unserialize && !class->serialize && !sleeps) {
        return BY_BUILTIN_STATE;
    }
    if (forbids_serialization(class)) {
        return NOT_AT_ALL;
    }
    if (class->__serialize || class->serialize) {
        return class->__serialize ? BY_SERIALIZE_METHOD : BY_SERIALIZABLE;
    }
    /* The object has native state, which serialize() would silently lose. */
    if (object->handlers->offset) {
        return NOT_AT_ALL;
    }
    if (sleeps) {
        return BY_SLEEP;
    }
    return class->__unserialize ? BY_PROPERTY_ARRAY : BY_PROPERTIES;
}

static zval *facts_of(tp_encoder *encoder, const zend_class_entry *class)
{
    encoder->classes = encoder->classes ? encoder->classes : zend_new_array(0);
    zval *facts = zend_hash_index_lookup(encoder->classes, ((uintptr_t) class >> 3) | ((uint64_t)1 << 62));
    if (Z_TYPE_P(facts) == IS_NULL) {
        ZVAL_LONG(facts, 0);
    }
    return facts;
}

void tp_encode_class(tp_encoder *encoder, zend_class_entry *class)
{
    tp_buffer *bytes = &encoder->draft->bytes;
    if (!class || class == encoder->last_class) {
        tp_buffer_put_varint(bytes, class ? (uint64_t)encoder->last_class_facts >> WAY_BITS : 0);
        return;
    }
    zval *facts = facts_of(encoder, class);
    bool is_new = !(Z_LVAL_P(facts) >> WAY_BITS);
    Z_LVAL_P(facts) |= is_new ? (zend_long)++encoder->class_count << WAY_BITS : 0;
    tp_buffer_put_varint(bytes, (uint64_t)Z_LVAL_P(facts) >> WAY_BITS);
    if (Z_LVAL_P(facts) & ((1 << WAY_BITS) - 1)) {
        encoder->last_class = class;
        encoder->last_class_facts = Z_LVAL_P(facts);
    }
    if (is_new) {
        encoder->has_code = encoder->needs_declarations = true;
        tp_class_write(bytes, class);
        if (tp_source_is_wanted(encoder->destination)) {
            tp_source_add_class(encoder->draft, class);
        }
        tp_buffer_put_varint(bytes, (uint64_t) class->default_properties_count);
        tp_buffer_put_varint(bytes, tp_class_layout(class));
        tp_buffer_put_byte(bytes, instanceof_function(class, zend_ce_throwable) ? TP_CLASS_IS_THROWABLE : 0);
    }
}

static way remembered_way_of(tp_encoder *encoder, const zend_object *object)
{
    zend_long facts = encoder->last_class_facts;
    if (object->ce != encoder->last_class) {
        zval *known = facts_of(encoder, object->ce);
        if (!(Z_LVAL_P(known) & ((1 << WAY_BITS) - 1))) {
            Z_LVAL_P(known) |= way_of(object) + 1;
        }
        facts = Z_LVAL_P(known);
    }
    return (way)((facts & ((1 << WAY_BITS) - 1)) - 1);
}

/* Takes `chosen`. */
static void put_properties(tp_encoder *encoder, zend_object *object, HashTable *chosen)
{
    /* A lazy proxy keeps its class, though its properties are those of an instance that may be of a parent class. */
    zend_object *initialized = tp_object_initialized(object);
    if (!initialized) {
        tp_encode_give_up(encoder);
    }
    tp_encode_frame *frame =
        initialized ? tp_encode_enter(encoder, TP_IN_DECLARED_PROPERTIES, (zend_refcounted *)initialized, NULL) : NULL;
    if (frame) {
        frame->chosen = chosen;
        tp_encode_tag(encoder, TP_TAG_OBJECT);
        tp_encode_class(encoder, object->ce);
    } else if (chosen) {
        zend_array_destroy(chosen);
    }
}

static bool call_for_array(tp_encoder *encoder, zend_function *method, zend_object *object, zval *result)
{
    BG(serialize_lock)++;
    zend_call_known_instance_method_with_0_params(method, object, result);
    BG(serialize_lock)--;
    if (!EG(exception) && Z_TYPE_P(result) == IS_ARRAY) {
        return true;
    }
    zval_ptr_dtor(result);
    if (EG(exception)) {
        tp_encode_give_up(encoder);
    } else {
        tp_encode_refuse(encoder, "%s::%s() did not return an array", ZSTR_VAL(object->ce->name),
                         ZSTR_VAL(method->common.function_name));
    }
    return false;
}

/* __sleep() may give a private or protected property's plain name. */
static void choose(HashTable *chosen, zend_object *object, zend_string *name)
{
    HashTable *properties = zend_std_get_properties(object);
    const zend_property_info *declared = zend_hash_find_ptr(&object->ce->properties_info, name);
    zend_string *key = declared && !zend_hash_exists(properties, name) ? declared->name : name;
    if (zend_hash_exists(properties, key)) {
        zend_hash_add_empty_element(chosen, key);
    } else {
        zend_error(E_WARNING, "\"%s\" returned as member variable from __sleep but does not exist", ZSTR_VAL(name));
    }
}

/* Takes over `data`, the argument for __unserialize(). */
static void put_data(tp_encoder *encoder, zend_object *object, zval *data)
{
    /* The reference only gives the array a place to stay while it is written. */
    ZVAL_NEW_REF(data, data);
    if (tp_encode_enter(encoder, TP_IN_CUSTOM_DATA, Z_COUNTED_P(data), NULL)) {
        tp_encode_tag(encoder, TP_TAG_CUSTOM_OBJECT);
        tp_encode_class(encoder, object->ce);
        tp_date_write_instant(&encoder->draft->bytes, object);
    }
    zval_ptr_dtor_nogc(data);
}

/* Takes `chosen`. */
static void put_chosen_as_data(tp_encoder *encoder, zend_object *object, HashTable *chosen)
{
    zval data;
    zend_string *key = NULL;
    array_init(&data);
    ZEND_HASH_FOREACH_STR_KEY (chosen, key) {
        zval *value = zend_hash_find_ind(zend_std_get_properties(object), key);
        if (value) {
            Z_TRY_ADDREF_P(value);
            zend_symtable_update(Z_ARR(data), key, value);
        }
    }
    ZEND_HASH_FOREACH_END();
    zend_array_destroy(chosen);
    put_data(encoder, object, &data);
}

static void put_chosen_properties(tp_encoder *encoder, zend_object *object)
{
    zval names;
    zval *name = NULL;
    if (!call_for_array(encoder, zend_hash_find_ptr(&object->ce->function_table, ZSTR_KNOWN(ZEND_STR_SLEEP)), object,
                        &names)) {
        return;
    }
    HashTable *chosen = zend_new_array(0);
    ZEND_HASH_FOREACH_VAL (Z_ARR(names), name) {
        zend_string *text = zval_get_string(name);
        choose(chosen, object, text);
        zend_string_release(text);
    }
    ZEND_HASH_FOREACH_END();
    zval_ptr_dtor(&names);
    if (EG(exception)) {
        zend_array_destroy(chosen);
        tp_encode_give_up(encoder);
    } else {
        (object->ce->__unserialize ? put_chosen_as_data : put_properties)(encoder, object, chosen);
    }
}

/*
 * Built-in classes put live tables into their data: their raw properties, whose entries only point to the values, or
 * an ArrayObject's storage, which user code could change under us.
 */
static void copy_live_tables(const zend_object *object, zval *data)
{
    zval *element = NULL;
    bool has_storage =
        instanceof_function(object->ce, spl_ce_ArrayObject) || instanceof_function(object->ce, spl_ce_ArrayIterator);
    ZEND_HASH_FOREACH_VAL (Z_ARR_P(data), element) {
        if (Z_TYPE_P(element) == IS_ARRAY && (has_storage || Z_ARR_P(element) == object->properties) &&
            Z_REFCOUNT_P(data) == 1) {
            HashTable *resolved = zend_array_dup(Z_ARR_P(element));
            zval_ptr_dtor_nogc(element);
            ZVAL_ARR(element, resolved);
        }
    }
    ZEND_HASH_FOREACH_END();
}

static void put_custom(tp_encoder *encoder, zend_object *object)
{
    zval data;
    if (!object->ce->__serialize) {
        ZVAL_ARR(&data, zend_proptable_to_symtable(zend_std_get_properties(object), true));
    } else if (!call_for_array(encoder, object->ce->__serialize, object, &data)) {
        return;
    }
    copy_live_tables(object, &data);
    put_data(encoder, object, &data);
}

static void put_with_builtin_state(tp_encoder *encoder, zend_object *object)
{
    zval state;
    tp_builtin_read_state(object, &state);
    ZVAL_NEW_REF(&state, &state);
    if (EG(exception)) {
        tp_encode_give_up(encoder);
    } else if (tp_encode_enter(encoder, TP_IN_DECLARED_PROPERTIES, (zend_refcounted *)object, NULL)) {
        tp_encode_tag(encoder, TP_TAG_BUILTIN_OBJECT);
        tp_encode_class(encoder, object->ce);
        /* The later frame is written first. */
        tp_encode_enter(encoder, TP_IN_BUILTIN_STATE, Z_COUNTED(state), NULL);
    }
    zval_ptr_dtor_nogc(&state);
}

static void put_serialized(tp_encoder *encoder, zend_object *object)
{
    zval value;
    smart_str text = {0};
    php_serialize_data_t state = NULL;
    ZVAL_OBJ(&value, object);
    BG(serialize_lock)++;
    PHP_VAR_SERIALIZE_INIT(state);
    php_var_serialize(&text, &value, &state);
    PHP_VAR_SERIALIZE_DESTROY(state);
    BG(serialize_lock)--;
    if (EG(exception) || !text.s) {
        tp_encode_give_up(encoder);
    } else {
        tp_encode_tag(encoder, TP_TAG_SERIALIZED);
        tp_encode_class(encoder, object->ce);
        tp_buffer_put_string(&encoder->draft->bytes, text.s);
    }
    smart_str_free(&text);
}

static void put_handle(tp_encoder *encoder, zend_object *object)
{
    int kind = tp_native_kind_of(object->ce);
    const tp_native_class *native = tp_native_class_at(kind);
    const char *refusal = native->refusal ? native->refusal(object, encoder->destination) : NULL;
    if (refusal) {
        tp_encode_refuse(encoder, "%s", refusal);
        return;
    }
    tp_handle *handle = native->handle_of(object);
    if (!handle) {
        tp_encode_refuse(encoder, "it is a %s that was never constructed", ZSTR_VAL(object->ce->name));
        return;
    }
    tp_encode_tag(encoder, TP_TAG_NATIVE);
    tp_buffer_put_byte(&encoder->draft->bytes, (uint8_t)kind);
    tp_draft_put_handle(encoder->draft, handle);
}

/* Adds a reference to the object meanwhile, because user code runs and may drop every other one. */
static void put_with_hooks(tp_encoder *encoder, zend_object *object, way chosen_way)
{
    GC_ADDREF(object);
    if (chosen_way == BY_SLEEP) {
        put_chosen_properties(encoder, object);
    } else if (chosen_way == BY_SERIALIZABLE) {
        put_serialized(encoder, object);
    } else if (chosen_way == BY_BUILTIN_STATE) {
        put_with_builtin_state(encoder, object);
    } else {
        put_custom(encoder, object);
    }
    OBJ_RELEASE(object);
}

void tp_encode_object(tp_encoder *encoder, zend_object *object)
{
    if (object->ce == zend_ce_closure) {
        tp_encode_closure(encoder, object);
        return;
    }
    zend_object *instance = tp_object_initialized(object);
    if (!instance) {
        tp_encode_give_up(encoder);
        return;
    }
    way chosen_way = remembered_way_of(encoder, object);
    if (TP_UNLIKELY(object->ce->destructor) && chosen_way != NOT_AT_ALL && tp_destructor_is_managed(object->ce)) {
        /* For a lazy proxy, the object that destructs is its instance. */
        tp_encode_copy_tag(encoder, instance);
    }
    switch (chosen_way) {
    case BY_PROPERTIES:
        put_properties(encoder, object, NULL);
        break;
    case BY_CASE_NAME:
        tp_encode_tag(encoder, TP_TAG_ENUM);
        tp_encode_class(encoder, object->ce);
        tp_buffer_put_string(&encoder->draft->bytes, Z_STR_P(zend_enum_fetch_case_name(object)));
        break;
    case BY_HANDLE:
        put_handle(encoder, object);
        break;
    case NOT_AT_ALL:
        tp_encode_refuse(encoder, "it is a %s, whose state cannot be serialized. %s", ZSTR_VAL(object->ce->name),
                         tp_encode_advice(encoder, object->ce));
        break;
    default:
        put_with_hooks(encoder, object, chosen_way);
    }
}

static bool is_dynamic(const tp_encode_frame *frame, const Bucket *entry)
{
    return !Z_ISUNDEF(entry->val) && Z_TYPE(entry->val) != IS_INDIRECT &&
           (!frame->chosen || (entry->key && zend_hash_exists(frame->chosen, entry->key)));
}

static zval *next_dynamic(tp_encoder *encoder, tp_encode_frame *frame)
{
    while (frame->table && frame->next < frame->table->nNumUsed) {
        Bucket *entry = &frame->table->arData[frame->next++];
        if (is_dynamic(frame, entry)) {
            tp_encode_key(encoder, entry->key, entry->h);
            return &entry->val;
        }
    }
    return NULL;
}

static zval *first_dynamic(tp_encoder *encoder, tp_encode_frame *frame, HashTable *properties)
{
    uint32_t count = 0;
    for (uint32_t i = 0; properties && !HT_IS_PACKED(properties) && i < properties->nNumUsed; i++) {
        count += is_dynamic(frame, &properties->arData[i]);
    }
    tp_buffer_put_varint(&encoder->draft->bytes, count);
    frame->kind = TP_IN_DYNAMIC_PROPERTIES;
    frame->next = 0;
    if (count) {
        frame->aliased = GC_REFCOUNT(properties) > 1;
        frame->table = properties;
        GC_TRY_ADDREF(properties);
    }
    return next_dynamic(encoder, frame);
}

static zval *next_declared(tp_encoder *encoder, tp_encode_frame *frame)
{
    zend_object *object = (zend_object *)frame->owner;
    const zend_class_entry *class = object->ce;
    while (frame->next < (uint32_t) class->default_properties_count) {
        uint32_t slot = frame->next++;
        zval *value = OBJ_PROP_NUM(object, slot);
        /* A throwable's trace may lose arguments, even where it travels as a plain value. */
        if (TP_UNLIKELY(slot - TP_THROWABLE_TRACE <= 1) && instanceof_function(class, zend_ce_throwable)) {
            const tp_encode_frame *parent = frame == encoder->frames.items ? NULL : frame - 1;
            tp_encode_pass_trace(encoder, frame, slot == TP_THROWABLE_TRACE);
            frame->lenient =
                slot == TP_THROWABLE_TRACE || (parent ? parent->lenient : encoder->mode == TP_ENCODE_FAILURE);
        }
        if (TP_UNLIKELY(frame->chosen) && class->properties_info_table[slot] &&
            !zend_hash_exists(frame->chosen, class->properties_info_table[slot]->name)) {
            tp_encode_tag(encoder, TP_TAG_DEFAULT);
        } else if (Z_ISUNDEF_P(value)) {
            tp_encode_tag(encoder, Z_PROP_FLAG_P(value) & IS_PROP_UNINIT ? TP_TAG_UNINITIALIZED : TP_TAG_UNSET);
        } else {
            return value;
        }
    }
    return first_dynamic(encoder, frame, object->properties);
}

zval *tp_encode_next_in_object(tp_encoder *encoder, tp_encode_frame *frame)
{
    if (frame->kind == TP_IN_CUSTOM_DATA || frame->kind == TP_IN_BUILTIN_STATE) {
        return frame->next++ ? NULL : &((zend_reference *)frame->owner)->val;
    }
    return frame->kind == TP_IN_DECLARED_PROPERTIES ? next_declared(encoder, frame) : next_dynamic(encoder, frame);
}
