/* Waiting for many futures: await_all() and as_completed(). */
#include "api/future.h"

#include "ext/spl/spl_iterators.h"

#include "api/sequence.h"
#include "base/fork.h"

/* await_all() asks to hear of the other futures' failures only once a wait has lasted this long. */
#define PATIENCE TP_MILLISECOND

typedef struct {
    tp_list_node node;
    /* Parallel lists. What has been yielded is removed. */
    zval keys, futures;
    /* Object handle => its places in those lists, for the futures still running. */
    HashTable running;
    /* Places, in the order of their ends. */
    HashTable ended;
    zend_ulong yielded;
    tp_time deadline;
    unsigned fork_generation;
} completions;

/* A wait for a task, if there is one, or for any report since `reports_seen`. */
typedef struct {
    tp_task *task;
    uint64_t reports_seen;
    bool is_listening;
} news_wait;

static _Thread_local tp_list listeners;
/* Counted, since a signal handler that uses a pool takes the reports that a wait is looking for. */
static _Thread_local uint64_t reports_taken;

void tp_await_on_report(tp_future *future)
{
    reports_taken++;
    TP_LIST_FOREACH (&listeners, node) {
        completions *listener = (completions *)node;
        zval *places = zend_hash_index_find(&listener->running, future->std.handle);
        zval *place = NULL;
        if (places) {
            ZEND_HASH_FOREACH_VAL (Z_ARR_P(places), place) {
                zend_hash_next_index_insert_new(&listener->ended, place);
            }
            ZEND_HASH_FOREACH_END();
            zend_hash_index_del(&listener->running, future->std.handle);
        }
    }
}

static void throw_timeout(void)
{
    zend_throw_exception(tp_classes.timeout_exception, "The wait timed out; the tasks go on", 0);
}

static tp_future *future_in(zval *value)
{
    ZVAL_DEREF(value);
    return TP_OBJECT_OF(tp_future, Z_OBJ_P(value));
}

static bool has_news(const news_wait *wait)
{
    return wait->reports_seen != reports_taken || tp_owners_have_reports();
}

static bool has_ended_or_news(void *context)
{
    const news_wait *wait = context;
    return (wait->task && tp_task_has_ended(wait->task)) || has_news(wait);
}

static void wake_at_end(void *context, tp_waiter *waiter)
{
    const news_wait *wait = context;
    if (wait->task && waiter) {
        tp_task_mark_unless_ended(wait->task, TP_TASK_WAKES_OWNER);
    }
}

static const tp_condition end_or_news = {has_ended_or_news, wake_at_end, TP_BLOCKED_ON_POOL};

static tp_future *first_failed(HashTable *futures)
{
    zval *value = NULL;
    ZEND_HASH_FOREACH_VAL (futures, value) {
        if (tp_task_phase(future_in(value)->task) > TP_RETURNED) {
            return future_in(value);
        }
    }
    ZEND_HASH_FOREACH_END();
    return NULL;
}

static void mark_all(HashTable *futures, uint32_t flags, bool observed)
{
    zval *value = NULL;
    ZEND_HASH_FOREACH_VAL (futures, value) {
        tp_task_mark_unless_ended(future_in(value)->task, flags);
        future_in(value)->is_observed |= observed;
    }
    ZEND_HASH_FOREACH_END();
}

/* Returns the future whose outcome is next: this one, or another that has failed. Null with an exception. */
static tp_future *wait_for_one(HashTable *futures, tp_future *future, tp_time deadline, news_wait *wait)
{
    tp_future *failed = NULL;
    tp_wait_result result = TP_WAIT_READY;
    wait->task = future->task;
    if (!wait->is_listening && !tp_task_has_ended(future->task) &&
        (result = tp_task_wait(future->task, TP_MIN(deadline, tp_now() + PATIENCE))) == TP_WAIT_TIMED_OUT) {
        mark_all(futures, TP_TASK_REPORTS_FAILURE, false);
        wait->is_listening = true;
        failed = first_failed(futures);
        result = TP_WAIT_READY;
    }
    while (result == TP_WAIT_READY && !failed && !EG(exception) && !tp_task_has_ended(future->task)) {
        result = tp_block(&end_or_news, wait, deadline);
        if (result == TP_WAIT_READY && has_news(wait)) {
            tp_owners_take_reports();
            wait->reports_seen = reports_taken;
            failed = first_failed(futures);
            /* A signal handler that uses a pool can have news ready for every round. */
            if (!failed && !EG(exception) && !tp_task_has_ended(future->task) && tp_now() >= deadline) {
                result = TP_WAIT_TIMED_OUT;
            }
        }
    }
    if (result == TP_WAIT_TIMED_OUT) {
        throw_timeout();
    }
    return EG(exception) ? NULL : failed ? failed : future;
}

bool tp_await_all(HashTable *futures, tp_time deadline, zval *results)
{
    zend_ulong index = 0;
    zend_string *key = NULL;
    zval *value = NULL;
    news_wait wait = {.reports_seen = reports_taken};
    array_init_size(results, zend_hash_num_elements(futures));
    ZEND_HASH_FOREACH_KEY_VAL (futures, index, key, value) {
        zval result;
        tp_future *next = wait_for_one(futures, future_in(value), deadline, &wait);
        if (!next || !tp_future_result(next, &result)) {
            /* The caller hears of the group's failure, and can still ask each future for its own. */
            mark_all(futures, 0, next != NULL);
            return false;
        }
        if (key) {
            zend_hash_add_new(Z_ARR_P(results), key, &result);
        } else {
            zend_hash_index_add(Z_ARR_P(results), index, &result);
        }
    }
    ZEND_HASH_FOREACH_END();
    return true;
}

typedef struct {
    zval *keys, *futures;
} gathering;

/* With null keys, under its own key. */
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

/* Into lists of our own, which no signal handler can change. */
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
    if (self->yielded == zend_hash_num_elements(Z_ARR(self->futures))) {
        return false;
    }
    while (self->yielded == zend_hash_num_elements(&self->ended)) {
        if (self->fork_generation != tp_fork_generation) {
            zend_throw_exception(tp_classes.closed_exception, "The tasks belong to the process that forked this one",
                                 0);
            return false;
        }
        tp_wait_result result = tp_block(&end_or_news, &(news_wait){.reports_seen = reports_taken}, self->deadline);
        if (result == TP_WAIT_READY) {
            tp_owners_take_reports();
        }
        if (EG(exception)) {
            return false;
        }
        /* Not only when the wait ran out: a signal handler that uses a pool can have news ready for every round. */
        bool is_still_waiting = self->yielded == zend_hash_num_elements(&self->ended);
        if (result == TP_WAIT_TIMED_OUT || (is_still_waiting && tp_now() >= self->deadline)) {
            throw_timeout();
            return false;
        }
    }
    zend_ulong place = (zend_ulong)Z_LVAL_P(zend_hash_index_find(&self->ended, self->yielded++));
    take_from(&self->keys, place, key);
    take_from(&self->futures, place, value);
    return true;
}

static void free_completions(void *state)
{
    completions *self = state;
    tp_list_remove(&listeners, &self->node);
    zend_hash_destroy(&self->running);
    zend_hash_destroy(&self->ended);
    zval_ptr_dtor(&self->keys);
    zval_ptr_dtor(&self->futures);
    efree(self);
}

static void show_completions(void *state, zend_get_gc_buffer *buffer)
{
    zend_get_gc_buffer_add_zval(buffer, &((completions *)state)->keys);
    zend_get_gc_buffer_add_zval(buffer, &((completions *)state)->futures);
}

static void listen_to_futures(completions *self)
{
    zend_ulong index = 0;
    zval *value = NULL;
    ZEND_HASH_FOREACH_NUM_KEY_VAL (Z_ARR(self->futures), index, value) {
        zval place;
        ZVAL_LONG(&place, (zend_long)index);
        if (!tp_task_mark_unless_ended(future_in(value)->task, TP_TASK_REPORTS_END)) {
            zend_hash_next_index_insert_new(&self->ended, &place);
            continue;
        }
        zval *places = zend_hash_index_lookup(&self->running, Z_OBJ_HANDLE_P(value));
        if (Z_TYPE_P(places) == IS_NULL) {
            array_init(places);
        }
        add_next_index_zval(places, &place);
    }
    ZEND_HASH_FOREACH_END();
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
    self->fork_generation = tp_fork_generation;
    array_init(&self->keys);
    array_init(&self->futures);
    zend_hash_init(&self->running, 0, NULL, ZVAL_PTR_DTOR, false);
    zend_hash_init(&self->ended, 0, NULL, NULL, false);
    tp_list_append(&listeners, &self->node);
    tp_sequence_create(return_value, &source, self);
    if (gather(iterable, (gathering){&self->keys, &self->futures})) {
        listen_to_futures(self);
    }
}
