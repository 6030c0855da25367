/* The function select(). */
#include "submit/select.h"

#include "api/channel.h"
#include "api/future.h"
#include "wait/signals.h"

static bool read_candidate(tp_candidate *next, zval *value)
{
    ZVAL_DEREF(value);
    zend_class_entry *class = Z_TYPE_P(value) == IS_OBJECT ? Z_OBJCE_P(value) : NULL;
    if (class == tp_classes.channel) {
        next->channel = tp_channel_from(Z_OBJ_P(value));
    } else if (class == tp_classes.future) {
        tp_future *future = tp_future_from(value);
        next->task = future ? future->task : NULL;
    } else {
        zend_argument_type_error(1, "must hold only futures and channels, but holds %s",
                                 class ? ZSTR_VAL(class->name) : zend_zval_type_name(value));
    }
    return next->channel || next->task;
}

static void get_key(HashTable *waitables, HashPosition position, zval *key)
{
    zend_hash_get_current_key_zval_ex(waitables, key, &position);
}

static bool has_only_waitables(HashTable *waitables)
{
    const zend_class_entry *future = tp_classes.future;
    const zend_class_entry *channel = tp_classes.channel;
    const zval *value = NULL;
    ZEND_HASH_FOREACH_VAL (waitables, value) {
        if (Z_TYPE_P(value) != IS_OBJECT || (Z_OBJCE_P(value) != future && Z_OBJCE_P(value) != channel)) {
            return false;
        }
    }
    ZEND_HASH_FOREACH_END();
    return true;
}

/* A loop over a long list usually finds one ready near its start, and then need not copy the list. */
static bool select_at_once(HashTable *waitables, zval *key)
{
    zval *value = NULL;
    ZEND_HASH_FOREACH_VAL (waitables, value) {
        tp_candidate next = {0};
        if (!read_candidate(&next, value)) {
            return false;
        }
        if (tp_candidate_is_ready(&next)) {
            size_t distance = (size_t)((char *)value - (char *)waitables->arData);
            get_key(waitables, (HashPosition)(distance / ZEND_HASH_ELEMENT_SIZE(waitables)), key);
            return true;
        }
    }
    ZEND_HASH_FOREACH_END();
    return false;
}

static void wait_and_select(HashTable *waitables, tp_time deadline, zval *key)
{
    tp_candidate *candidates = ecalloc(zend_hash_num_elements(waitables), sizeof(tp_candidate));
    size_t count = 0;
    zval *value = NULL;
    ZEND_HASH_FOREACH_VAL (waitables, value) {
        if (!read_candidate(&candidates[count++], value)) {
            break;
        }
    }
    ZEND_HASH_FOREACH_END();
    const tp_candidate *chosen = EG(exception) ? NULL : tp_select(candidates, count, deadline);
    if (chosen) {
        HashPosition position = 0;
        zend_hash_internal_pointer_reset_ex(waitables, &position);
        for (; chosen > candidates; chosen--) {
            zend_hash_move_forward_ex(waitables, &position);
        }
        get_key(waitables, position, key);
    }
    efree(candidates);
}

ZEND_FUNCTION(TaskPool_select)
{
    HashTable *given = NULL;
    double timeout = 0;
    bool no_timeout = true;
    tp_time deadline = TP_NEVER;
    if (zend_parse_parameters(ZEND_NUM_ARGS(), "h|d!", &given, &timeout, &no_timeout) == FAILURE ||
        !tp_parse_timeout(2, timeout, no_timeout, &deadline)) {
        RETURN_THROWS();
    }
    if (!zend_hash_num_elements(given)) {
        zend_argument_value_error(1, "must not be empty");
        RETURN_THROWS();
    }
    tp_block_collect();
    if (!tp_signals_dispatch() || tp_block_is_interrupted() ||
        (has_only_waitables(given) && (select_at_once(given, return_value) || EG(exception)))) {
        return;
    }
    /* The list is copied without references, through which a signal handler could free an object during the wait. */
    HashTable *waitables = zend_array_dup(given);
    zval *value = NULL;
    ZEND_HASH_FOREACH_VAL (waitables, value) {
        if (Z_ISREF_P(value)) {
            zend_unwrap_reference(value);
        }
    }
    ZEND_HASH_FOREACH_END();
    wait_and_select(waitables, deadline, return_value);
    zend_array_destroy(waitables);
}
