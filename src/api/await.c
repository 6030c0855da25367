/* The functions await_all() and as_completed(). */
#include "api/future.h"

#include "ext/spl/spl_iterators.h"

#include "api/sequence.h"
#include "submit/group.h"

typedef struct {
    /* Parallel lists. What has been yielded is replaced by null. */
    zval keys, futures;
    tp_group *group;
    uint32_t yielded;
    tp_time deadline;
} completions;

typedef struct {
    zval *keys, *futures;
} gathering;

/* Adds one future to the lists. If there is no list of keys, the future is stored under its own key. */
static bool gather_one(gathering *into, zval *key, zval *value)
{
    if (!tp_future_from(value)) {
        return false;
    }
    ZVAL_DEREF(value);
    if (!into->keys) {
        return array_set_zval_key(Z_ARR_P(into->futures), key, value) == SUCCESS;
    }
    Z_TRY_ADDREF_P(key);
    Z_ADDREF_P(value);
    add_next_index_zval(into->keys, key);
    add_next_index_zval(into->futures, value);
    return true;
}

static int gather_from_iterator(zend_object_iterator *iterator, void *context)
{
    zval key;
    zval *value = iterator->funcs->get_current_data(iterator);
    ZVAL_LONG(&key, iterator->index);
    if (value && !EG(exception) && iterator->funcs->get_current_key) {
        iterator->funcs->get_current_key(iterator, &key);
    }
    bool gathered = value && !EG(exception) && gather_one(context, &key, value);
    zval_ptr_dtor(&key);
    return gathered ? ZEND_HASH_APPLY_KEEP : ZEND_HASH_APPLY_STOP;
}

/* Copies the futures into lists of our own, which a signal handler cannot change during the wait. */
static bool gather(zval *iterable, gathering into)
{
    if (Z_TYPE_P(iterable) == IS_OBJECT) {
        spl_iterator_apply(iterable, gather_from_iterator, &into);
        return !EG(exception);
    }
    HashTable *array = Z_ARR_P(iterable);
    HashPosition position = 0;
    zend_hash_internal_pointer_reset_ex(array, &position);
    for (zval *value = NULL; !EG(exception) && (value = zend_hash_get_current_data_ex(array, &position));) {
        zval key;
        zend_hash_get_current_key_zval_ex(array, &key, &position);
        gather_one(&into, &key, value);
        zval_ptr_dtor(&key);
        zend_hash_move_forward_ex(array, &position);
    }
    return !EG(exception);
}

static bool parse_arguments(zend_execute_data *execute_data, zval **iterable, tp_time *deadline)
{
    double timeout = 0;
    bool no_timeout = true;
    ZEND_PARSE_PARAMETERS_START(1, 2)
    Z_PARAM_ITERABLE(*iterable)
    Z_PARAM_OPTIONAL
    Z_PARAM_DOUBLE_OR_NULL(timeout, no_timeout)
    ZEND_PARSE_PARAMETERS_END_EX(return false);
    return tp_parse_timeout(2, timeout, no_timeout, deadline);
}

/* An iterator may repeat a key. Each of its futures is awaited all the same, and the last result is kept. */
static void await_iterator(zval *iterator, tp_time deadline, zval *futures, zval *keyed)
{
    zval keys;
    zval results;
    array_init(&keys);
    ZVAL_NULL(&results);
    if (gather(iterator, (gathering){&keys, futures}) && tp_await_all(Z_ARR_P(futures), deadline, &results)) {
        array_init(keyed);
        for (uint32_t i = 0; i < zend_hash_num_elements(Z_ARR(keys)) && !EG(exception); i++) {
            array_set_zval_key(Z_ARR_P(keyed), zend_hash_index_find(Z_ARR(keys), i),
                               zend_hash_index_find(Z_ARR(results), i));
        }
    }
    zval_ptr_dtor(&results);
    zval_ptr_dtor(&keys);
}

ZEND_FUNCTION(TaskPool_await_all)
{
    zval *iterable = NULL;
    tp_time deadline = TP_NEVER;
    zval futures;
    if (!parse_arguments(execute_data, &iterable, &deadline)) {
        RETURN_THROWS();
    }
    array_init(&futures);
    if (Z_TYPE_P(iterable) == IS_OBJECT) {
        await_iterator(iterable, deadline, &futures, return_value);
    } else if (gather(iterable, (gathering){NULL, &futures})) {
        tp_await_all(Z_ARR(futures), deadline, return_value);
    }
    zval_ptr_dtor(&futures);
}

static void take_from(zval *list, zend_ulong place, zval *value)
{
    zval *entry = zend_hash_index_find(Z_ARR_P(list), place);
    ZVAL_COPY_VALUE(value, entry);
    ZVAL_NULL(entry);
}

static bool next_completion(void *state, zval *key, zval *value)
{
    completions *self = state;
    uint32_t place = 0;
    if (self->yielded++ == zend_hash_num_elements(Z_ARR(self->futures)) ||
        !tp_group_next(self->group, self->deadline, &place)) {
        return false;
    }
    take_from(&self->keys, place, key);
    take_from(&self->futures, place, value);
    return true;
}

static void free_completions(void *state)
{
    completions *self = state;
    if (self->group) {
        tp_group_free(self->group);
    }
    zval_ptr_dtor(&self->keys);
    zval_ptr_dtor(&self->futures);
    efree(self);
}

static void show_completions(void *state, zend_get_gc_buffer *buffer)
{
    zend_get_gc_buffer_add_zval(buffer, &((completions *)state)->keys);
    zend_get_gc_buffer_add_zval(buffer, &((completions *)state)->futures);
}

ZEND_FUNCTION(TaskPool_as_completed)
{
    static const tp_sequence_source source = {next_completion, free_completions, show_completions};
    zval *iterable = NULL;
    tp_time deadline = TP_NEVER;
    if (!parse_arguments(execute_data, &iterable, &deadline)) {
        RETURN_THROWS();
    }
    completions *self = ecalloc(1, sizeof(*self));
    self->deadline = deadline;
    array_init(&self->keys);
    array_init(&self->futures);
    tp_sequence_create(return_value, &source, self);
    if (gather(iterable, (gathering){&self->keys, &self->futures})) {
        self->group = tp_group_create(Z_ARR(self->futures), TP_TASK_SUBSCRIBED_TO_END);
    }
}
