#include "value/local.h"

#include "engine/errors.h"
#include "value/whole.h"

/*
 * With this few values, each new one first drops those whose Local is gone. With more, that is done at each doubling.
 */
#define ALWAYS_SWEPT 16

static _Thread_local struct {
    HashTable *values, *being_made;
    uint32_t count_after_sweep;
} locals;

HashTable *tp_local_values(void)
{
    return locals.values;
}

void tp_local_forget_if_gone(uint64_t id)
{
    /* A worker process would have to ask its parent, so it leaves this to sweep(). */
    if (locals.values && !tp_parent && zend_hash_index_exists(locals.values, id) && !tp_handle_exists(id)) {
        zend_hash_index_del(locals.values, id);
    }
}

static void sweep(void)
{
    uint32_t count = zend_hash_num_elements(locals.values);
    if (count > ALWAYS_SWEPT && count < 2 * locals.count_after_sweep) {
        return;
    }
    /* The copy keeps the values alive, so that no destructor runs during the loop. */
    HashTable *before = zend_array_dup(locals.values);
    zend_ulong id = 0;
    ZEND_HASH_FOREACH_NUM_KEY (before, id) {
        if (!tp_handle_exists(id)) {
            zend_hash_index_del(locals.values, id);
        }
    }
    ZEND_HASH_FOREACH_END();
    locals.count_after_sweep = zend_hash_num_elements(locals.values);
    zend_array_destroy(before);
}

static void make(tp_blob *factory, void *caller, zval *value)
{
    zval closure;
    zend_string *problem = NULL;
    tp_cursor cursor = tp_message_cursor(&factory->message);
    if (!zend_hash_index_add_ptr(locals.being_made, factory->handle.id, caller)) {
        zend_throw_error(NULL, "This Local's factory is still running");
        return;
    }
    sweep();
    if (!EG(exception) && tp_unpack(&cursor, &closure, &problem)) {
        call_user_function(NULL, NULL, &closure, value, 0, NULL);
        zval_ptr_dtor(&closure);
    }
    tp_throw_transfer_error(problem);
    zend_hash_index_del(locals.being_made, factory->handle.id);
    if (Z_ISREF_P(value)) {
        zend_unwrap_reference(value);
    }
    if (!EG(exception)) {
        Z_TRY_ADDREF_P(value);
        zend_hash_index_update(locals.values, factory->handle.id, value);
    }
}

void *tp_local_maker(uint64_t id)
{
    return locals.being_made ? zend_hash_index_find_ptr(locals.being_made, id) : NULL;
}

void tp_local_get(tp_blob *factory, void *caller, zval *return_value)
{
    if (!locals.values) {
        locals.values = zend_new_array(0);
        locals.being_made = zend_new_array(0);
    }
    zval *value = zend_hash_index_find(locals.values, factory->handle.id);
    if (value) {
        RETURN_COPY(value);
    }
    make(factory, caller, return_value);
}

void tp_local_reset(uint64_t id)
{
    if (locals.values) {
        zend_hash_index_del(locals.values, id);
    }
}

void tp_locals_end_request(void)
{
    HashTable *values = locals.values;
    HashTable *being_made = locals.being_made;
    memset(&locals, 0, sizeof(locals));
    if (values) {
        zend_array_destroy(values);
        zend_array_destroy(being_made);
    }
}
