#include "api/channel.h"
#include "api/future.h"

typedef struct {
    /* One of the two. */
    tp_task *task;
    tp_channel *channel;
    tp_watch watch;
    HashPosition position;
} candidate;

typedef struct {
    candidate *candidates, *end, *chosen;
} selection;

static bool choose(void *context)
{
    selection *self = context;
    for (self->chosen = self->candidates; self->chosen < self->end; self->chosen++) {
        if (self->chosen->task ? tp_task_has_ended(self->chosen->task)
                               : tp_channel_is_readable(self->chosen->channel)) {
            return true;
        }
    }
    return false;
}

static void watch_all(void *context, tp_waiter *waiter)
{
    selection *self = context;
    for (candidate *next = self->candidates; next < self->end; next++) {
        if (next->channel) {
            tp_channel_watch(next->channel, TP_CHANNEL_PEEK, &next->watch, waiter);
        } else if (waiter) {
            tp_task_mark_unless_ended(next->task, TP_TASK_WAKES_OWNER);
        }
    }
}

static bool read_candidate(candidate *next, zval *value)
{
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

static void select_from(HashTable *waitables, tp_time deadline, zval *key)
{
    selection self = {.candidates = ecalloc(zend_hash_num_elements(waitables), sizeof(candidate))};
    tp_condition condition = {choose, watch_all, TP_BLOCKED_ON_POOL};
    HashPosition position = 0;
    zval *value = NULL;
    zend_hash_internal_pointer_reset_ex(waitables, &position);
    for (self.end = self.candidates; (value = zend_hash_get_current_data_ex(waitables, &position)); self.end++) {
        if (!read_candidate(self.end, value)) {
            break;
        }
        condition.blocked_on = self.end->channel ? TP_BLOCKED_ON_CHANNEL : condition.blocked_on;
        self.end->position = position;
        zend_hash_move_forward_ex(waitables, &position);
    }
    if (!EG(exception) && tp_channel_check_wait(tp_block(&condition, &self, deadline))) {
        zend_hash_get_current_key_zval_ex(waitables, key, &self.chosen->position);
    }
    efree(self.candidates);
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
    /* A copy without references, through which a signal handler could take an object away. */
    HashTable *waitables = zend_array_dup(given);
    zval *value = NULL;
    ZEND_HASH_FOREACH_VAL (waitables, value) {
        if (Z_ISREF_P(value)) {
            zend_unwrap_reference(value);
        }
    }
    ZEND_HASH_FOREACH_END();
    select_from(waitables, deadline, return_value);
    zend_array_destroy(waitables);
}
