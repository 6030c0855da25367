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
    /* For the Locals that this thread has made, oldest first: the id => the size of the factory. */
    HashTable *made;
} locals;

tp_blob *tp_local_create(tp_draft *factory)
{
    zval size;
    ZVAL_LONG(&size, (zend_long)factory->bytes.size);
    tp_blob *local = tp_draft_seal_blob(factory, 0);
    if (local) {
        local->role = TP_BLOB_LOCAL;
        locals.made = locals.made ? locals.made : zend_new_array(0);
        zend_hash_index_update(locals.made, local->handle.id, &size);
    }
    return local;
}

tp_blob *tp_local_take_older(const tp_blob *local)
{
    zend_ulong id = 0;
    const zval *size = NULL;
    if (!locals.made || !zend_hash_index_exists(locals.made, local->handle.id)) {
        return NULL;
    }
    ZEND_HASH_FOREACH_NUM_KEY_VAL (locals.made, id, size) {
        if (id == local->handle.id) {
            break;
        }
        tp_handle *older =
            (size_t)Z_LVAL_P(size) == tp_message_size(&local->message) ? tp_handle_acquire_local(id) : NULL;
        if (older) {
            zend_hash_index_del(locals.made, id);
            return (tp_blob *)older;
        }
    }
    ZEND_HASH_FOREACH_END();
    return NULL;
}

HashTable *tp_local_values(void)
{
    return locals.values;
}

void tp_local_forget_if_gone(uint64_t id)
{
    if (locals.made) {
        zend_hash_index_del(locals.made, id);
    }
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
    if (locals.made) {
        zend_array_destroy(locals.made);
    }
    memset(&locals, 0, sizeof(locals));
    if (values) {
        zend_array_destroy(values);
        zend_array_destroy(being_made);
    }
}
