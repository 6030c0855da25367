#include "value/fingerprint.h"

#include "engine/frames.h"
#include "value/builtin.h"
#include "value/native.h"
#include "value/stack.h"

typedef struct {
    uint64_t hash;
    size_t values_left;
    /* Counted references to the arrays and objects found so far. */
    TP_STACK(zval) found;
    /* Handle => the object's place in `found`. */
    HashTable objects;
} walk;

static void mix(walk *state, uint64_t word)
{
    state->hash = (state->hash ^ word) * 0x9e3779b97f4a7c15U;
    state->hash ^= state->hash >> 32;
}

static void add_object(walk *state, zend_object *object)
{
    zval *place = zend_hash_index_lookup(&state->objects, object->handle);
    if (Z_TYPE_P(place) == IS_NULL) {
        ZVAL_LONG(place, state->found.count);
        ZVAL_OBJ_COPY(TP_STACK_PUSH(state->found), object);
    }
    mix(state, (uint64_t)Z_LVAL_P(place));
    mix(state, (uintptr_t)object->ce);
}

static void add_value(walk *state, zval *value)
{
    state->values_left -= state->values_left > 0;
    ZVAL_DEREF(value);
    mix(state, Z_TYPE_P(value));
    switch (Z_TYPE_P(value)) {
    case IS_LONG:
    case IS_DOUBLE:
        mix(state, (uint64_t)Z_LVAL_P(value));
        break;
    case IS_STRING:
        mix(state, Z_STRLEN_P(value));
        mix(state, zend_string_hash_val(Z_STR_P(value)));
        break;
    case IS_ARRAY:
        mix(state, zend_hash_num_elements(Z_ARR_P(value)));
        ZVAL_COPY(TP_STACK_PUSH(state->found), value);
        break;
    case IS_OBJECT:
        add_object(state, Z_OBJ_P(value));
        break;
    default:
        break;
    }
}

/* An indirect entry is a declared property, which is read from its slot. */
static void add_entries(walk *state, HashTable *table)
{
    for (uint32_t i = 0; table && i < table->nNumUsed && state->values_left; i++) {
        zval *value = ZEND_HASH_ELEMENT(table, i);
        if (!Z_ISUNDEF_P(value) && Z_TYPE_P(value) != IS_INDIRECT) {
            mix(state, HT_IS_PACKED(table) ? i : table->arData[i].h);
            add_value(state, value);
        }
    }
}

/* What a date, an ArrayObject and their like keep outside their properties. */
static void add_builtin_state(walk *state, zend_object *object)
{
    zval data;
    zend_class_entry *base = tp_builtin_base(object->ce);
    if (!base || tp_native_kind_of(base) >= 0 || EG(exception)) {
        return;
    }
    if (base->__serialize) {
        zend_call_known_instance_method_with_0_params(base->__serialize, object, &data);
    } else if (tp_builtin_has_state(base)) {
        tp_builtin_read_state(object, &data);
    } else {
        return;
    }
    if (EG(exception) && instanceof_function(EG(exception)->ce, zend_ce_throwable)) {
        zend_clear_exception();
    }
    add_value(state, &data);
    zval_ptr_dtor_nogc(&data);
}

static void add_contents(walk *state, zend_object *object)
{
    if (object->ce == zend_ce_closure) {
        tp_closure *closure = tp_closure_of(object);
        if (tp_closure_this(closure)) {
            add_object(state, tp_closure_this(closure));
        }
        if (closure->function.type == ZEND_USER_FUNCTION &&
            !(closure->function.common.fn_flags & ZEND_ACC_FAKE_CLOSURE)) {
            add_entries(state, tp_closure_variables(closure));
        }
        return;
    }
    for (int i = 0; i < object->ce->default_properties_count; i++) {
        add_value(state, OBJ_PROP_NUM(object, i));
    }
    add_entries(state, object->properties);
    if (object->handlers->offset) {
        add_builtin_state(state, object);
    }
}

static void follow(void *context)
{
    walk *state = context;
    for (uint32_t next = 0; next < state->found.count && state->values_left; next++) {
        zval value = state->found.items[next];
        if (Z_TYPE(value) == IS_ARRAY) {
            add_entries(state, Z_ARR(value));
        } else {
            add_contents(state, Z_OBJ(value));
        }
    }
}

uint64_t tp_fingerprint(zend_object *object, size_t most_values)
{
    walk state = {.values_left = most_values};
    zend_hash_init(&state.objects, 0, NULL, NULL, false);
    zend_hash_real_init_mixed(&state.objects);
    add_object(&state, object);
    tp_run_aside_from_exception(follow, &state);
    while (state.found.count) {
        zval_ptr_dtor_nogc(&state.found.items[--state.found.count]);
    }
    TP_STACK_FREE(state.found);
    zend_hash_destroy(&state.objects);
    return state.hash;
}
