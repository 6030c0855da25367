#include "api/future.h"

#include "api/originals.h"
#include "api/outcome.h"
#include "api/records.h"
#include "sched/outcome.h"
#include "sched/report.h"
#include "worker/signals.h"
#include "worker/stop.h"

static zend_object_handlers handlers;

tp_future *tp_future_create(zval *future, tp_owner *owner, tp_task *task)
{
    ZVAL_OBJ(future, tp_object_create(tp_classes.future, &handlers));
    tp_future *created = TP_OBJECT_OF(tp_future, Z_OBJ_P(future));
    created->task = task;
    created->owner = owner;
    owner->references++;
    task->future = created;
    return created;
}

tp_future *tp_future_from(zval *value)
{
    ZVAL_DEREF(value);
    if (Z_TYPE_P(value) != IS_OBJECT || Z_OBJCE_P(value) != tp_classes.future) {
        zend_type_error("Expected a TaskPool\\Future, found %s",
                        Z_TYPE_P(value) == IS_OBJECT ? ZSTR_VAL(Z_OBJCE_P(value)->name) : zend_zval_type_name(value));
        return NULL;
    }
    tp_future *future = TP_OBJECT_OF(tp_future, Z_OBJ_P(value));
    bool is_usable = tp_require_constructed(&future->std, future->task) &&
                     (tp_task_has_ended(future->task) || tp_owner_require_alive(future->owner));
    return is_usable ? future : NULL;
}

static tp_future_extras *extras_of(tp_future *future)
{
    return future->extras ? future->extras : (future->extras = ecalloc(1, sizeof(tp_future_extras)));
}

void tp_future_name_item(tp_future *future, zend_string *item)
{
    extras_of(future)->item = item;
}

static bool has_ended(void *task)
{
    return tp_task_has_ended(task);
}

static void wake_at_end(void *task, tp_waiter *waiter)
{
    if (waiter) {
        tp_task_mark_unless_ended(task, TP_TASK_WAKES_OWNER);
    }
}

tp_wait_result tp_task_wait(tp_task *task, tp_time deadline)
{
    static const tp_condition end = {has_ended, wake_at_end, TP_BLOCKED_ON_POOL};
    if (!tp_task_has_ended(task)) {
        return tp_block(&end, task, deadline);
    }
    return tp_signals_dispatch() ? TP_WAIT_READY : TP_WAIT_INTERRUPTED;
}

static bool is_let_go(void *task)
{
    return !(tp_task_state(task) & TP_TASK_HELD_BY_WORKER);
}

/* It is kept, so that each await() gives the same objects, and the message is no longer needed. */
static void remember(tp_future *future, zval *value)
{
    tp_task *task = future->task;
    if (Z_ISUNDEF(extras_of(future)->value)) {
        ZVAL_COPY(&future->extras->value, value);
    }
    if (is_let_go(task) && !future->readers && tp_message_size(&task->outcome) == (size_t)task->metrics.result_bytes) {
        tp_message_free(&task->outcome);
    }
}

static bool decode_result(tp_future *future, zval *result)
{
    tp_decoder decoder;
    tp_decoder_init(&decoder, tp_message_bytes(&future->task->outcome));
    future->readers++;
    if (TP_UNLIKELY(future->task->metrics.has_destructors)) {
        future->task->metrics.has_destructors = false;
    }
    bool decoded = tp_decode_whole(&decoder, result);
    future->readers--;
    if (TP_UNLIKELY(!decoded)) {
        tp_outcome_refuse_result(&decoder, &(tp_subject){.task = future->task});
    }
    tp_decoder_free(&decoder);
    if (decoded && Z_REFCOUNTED_P(result)) {
        remember(future, result);
    }
    return decoded;
}

static bool read_outcome(tp_future *future, zval *result)
{
    tp_task *task = future->task;
    zval *known = future->extras && !Z_ISUNDEF(future->extras->value) ? &future->extras->value : NULL;
    future->is_observed = true;
    if (is_let_go(task)) {
        tp_message_free(&task->arguments);
    }
    if (tp_task_phase(task) == TP_RETURNED) {
        if (known) {
            ZVAL_COPY(result, known);
        }
        return known || decode_result(future, result);
    }
    zval failure;
    if (known) {
        ZVAL_COPY(&failure, known);
        zend_throw_exception_object(&failure);
    } else {
        tp_outcome_throw(&(tp_subject){task, future->timeout, future->extras ? future->extras->item : NULL});
        ZVAL_OBJ(&failure, EG(exception));
        if (instanceof_function(Z_OBJCE(failure), zend_ce_throwable) && Z_ISUNDEF(extras_of(future)->value)) {
            ZVAL_COPY(&future->extras->value, &failure);
        }
    }
    return false;
}

bool tp_future_result(tp_future *future, zval *result)
{
    bool has_returned = read_outcome(future, result);
    tp_task_release_originals(future->task);
    return has_returned;
}

/* For a task that has ended. A result that is still to be read may be a copy that needs its original. */
static void release_originals_unless_needed(tp_task *task)
{
    if (!tp_outcome_has_destructors(task)) {
        tp_task_release_originals(task);
    }
}

static HashTable *table_at(HashTable **table)
{
    if (!*table) {
        *table = zend_new_array(0);
    }
    return *table;
}

static void list_in(HashTable **table, tp_future *future)
{
    /* A packed table would order them by handle, and not as they came. */
    if (HT_FLAGS(table_at(table)) & HASH_FLAG_UNINITIALIZED) {
        zend_hash_real_init_mixed(*table);
    }
    zval *entry = zend_hash_index_lookup(*table, future->std.handle);
    if (Z_TYPE_P(entry) == IS_NULL) {
        ZVAL_OBJ_COPY(entry, &future->std);
    }
}

static void make_due(tp_future *future)
{
    tp_owner *owner = future->owner;
    list_in(&owner->due, future);
    if (owner->watched) {
        zend_hash_index_del(owner->watched, future->std.handle);
    }
}

void tp_future_on_report(tp_task *task)
{
    tp_future *future = task->future;
    uint32_t state = tp_task_state(task);
    bool is_unheard = future ? future->is_dropped && !future->is_observed : !task->label || (state & TP_TASK_WARNS);
    if (future) {
        tp_await_on_report(future);
        future->is_observed |= is_unheard;
        if (future->extras && future->extras->callbacks && !future->owner->is_dropped) {
            make_due(future);
        }
    }
    /* These two run destructors, which may free the future. */
    if (!future || future->is_dropped) {
        tp_outcome_drop_results(task);
    }
    release_originals_unless_needed(task);
    if (is_unheard && tp_phase_of(state) >= TP_THREW) {
        tp_outcome_warn(task, TP_TASK_HELD_BY_REPORT);
    } else {
        tp_task_let_go(task, TP_TASK_HELD_BY_REPORT);
    }
}

/* Takes the future's first callback off its list, and calls it. */
static void call_back(tp_owner *owner, zval *entry)
{
    zval future;
    zval callback;
    zval result;
    HashTable *spent = NULL;
    ZVAL_COPY(&future, entry);
    tp_future_extras *extras = TP_OBJECT_OF(tp_future, Z_OBJ(future))->extras;
    ZVAL_COPY(&callback, zend_hash_get_current_data(extras->callbacks));
    if (zend_hash_move_forward(extras->callbacks) != SUCCESS ||
        zend_hash_has_more_elements(extras->callbacks) != SUCCESS) {
        spent = extras->callbacks;
        extras->callbacks = NULL;
        zend_hash_index_del(owner->due, Z_OBJ_HANDLE(future));
    }
    call_user_function(NULL, NULL, &callback, &result, 1, &future);
    /* Not before the call, which a destructor's exception would prevent. */
    if (spent) {
        zend_array_destroy(spent);
    }
    zval_ptr_dtor(&result);
    zval_ptr_dtor(&callback);
    zval_ptr_dtor(&future);
}

static zval *first_due(tp_owner *owner)
{
    return owner->due ? zend_hash_get_current_data(owner->due) : NULL;
}

/* Later ends wait for the next call, so that callbacks which submit tasks cannot keep this one going. */
static zend_long count_due(tp_owner *owner)
{
    zend_long count = 0;
    zval *future = NULL;
    ZEND_HASH_FOREACH_VAL (table_at(&owner->due), future) {
        const HashTable *callbacks = TP_OBJECT_OF(tp_future, Z_OBJ_P(future))->extras->callbacks;
        count += zend_hash_num_elements(callbacks) - callbacks->nInternalPointer;
    }
    ZEND_HASH_FOREACH_END();
    return count;
}

zend_long tp_futures_dispatch(tp_owner *owner)
{
    zend_long count = 0;
    tp_block_collect();
    tp_owner_take_reports(owner);
    for (zend_long due = count_due(owner); count < due && !EG(exception) && first_due(owner); count++) {
        call_back(owner, first_due(owner));
    }
    /* Silenced first: an end after this rings again, and one before it is found by the second look. */
    tp_pool_set_bell(owner->pool, false);
    tp_owner_take_reports(owner);
    if (first_due(owner)) {
        tp_pool_set_bell(owner->pool, true);
    }
    return count;
}

ZEND_METHOD(TaskPool_Future, await)
{
    double timeout = 0;
    bool no_timeout = true;
    tp_time deadline = TP_NEVER;
    ZEND_PARSE_PARAMETERS_START(0, 1)
    Z_PARAM_OPTIONAL
    Z_PARAM_DOUBLE_OR_NULL(timeout, no_timeout)
    ZEND_PARSE_PARAMETERS_END();
    tp_future *future = tp_future_from(ZEND_THIS);
    if (!future || !tp_parse_timeout(1, timeout, no_timeout, &deadline)) {
        RETURN_THROWS();
    }
    tp_wait_result result = tp_task_wait(future->task, deadline);
    if (result == TP_WAIT_TIMED_OUT) {
        tp_outcome_throw_text(tp_classes.timeout_exception, tp_text_of("The wait timed out; the task goes on"),
                              &(tp_subject){.task = future->task, .timeout = tp_duration(timeout)});
    } else if (result == TP_WAIT_READY && !tp_future_result(future, return_value)) {
        RETURN_NULL();
    }
}

static tp_future *this_without_arguments(zend_execute_data *execute_data)
{
    return zend_parse_parameters_none() == SUCCESS ? tp_future_from(ZEND_THIS) : NULL;
}

ZEND_METHOD(TaskPool_Future, cancel)
{
    tp_future *future = this_without_arguments(execute_data);
    RETURN_BOOL(future && !tp_task_has_ended(future->task) && tp_pool_cancel(future->owner->pool, future->task));
}

ZEND_METHOD(TaskPool_Future, isDone)
{
    tp_future *future = this_without_arguments(execute_data);
    tp_block_collect();
    RETVAL_BOOL(future && tp_task_has_ended(future->task));
    if (Z_TYPE_P(return_value) == IS_TRUE) {
        release_originals_unless_needed(future->task);
    }
}

ZEND_METHOD(TaskPool_Future, onDone)
{
    zval *callback = NULL;
    tp_future *future = NULL;
    if (zend_parse_parameters(ZEND_NUM_ARGS(), "O", &callback, zend_ce_closure) == FAILURE ||
        !(future = tp_future_from(ZEND_THIS)) || !tp_owner_require_alive(future->owner)) {
        RETURN_THROWS();
    }
    if (future->owner->is_dropped) {
        zend_throw_exception(tp_classes.closed_exception, "The pool is gone, so nothing can dispatch the callback", 0);
        RETURN_THROWS();
    }
    Z_ADDREF_P(callback);
    zend_hash_next_index_insert_new(table_at(&extras_of(future)->callbacks), callback);
    if (tp_task_mark_unless_ended(future->task, TP_TASK_REPORTS_END | TP_TASK_RINGS)) {
        list_in(&future->owner->watched, future);
    } else {
        make_due(future);
        tp_pool_set_bell(future->owner->pool, true);
    }
}

/* A stopped task ends before its worker has unwound it. False if the worker is stuck, or the task never ran. */
static bool wait_for_account(tp_future *future)
{
    static const tp_condition let_go = {is_let_go, tp_watch_nothing, TP_BLOCKED_ON_POOL};
    tp_task *task = future->task;
    return tp_task_has_ended(task) && (tp_task_state(task) & TP_TASK_STARTED) &&
           (is_let_go(task) || tp_block(&let_go, task, tp_now() + TP_STOP_KILL + TP_STOP_GRACE) == TP_WAIT_READY);
}

ZEND_METHOD(TaskPool_Future, output)
{
    tp_future *future = this_without_arguments(execute_data);
    if (!future || !wait_for_account(future)) {
        RETURN_EMPTY_STRING();
    }
    RETURN_STR(tp_string_of_text(tp_trailer_of(future->task).output));
}

ZEND_METHOD(TaskPool_Future, metrics)
{
    tp_future *future = this_without_arguments(execute_data);
    if (future && wait_for_account(future)) {
        tp_metrics_create(return_value, future->task);
    }
}

static void drop(zend_object *object)
{
    tp_future *future = TP_OBJECT_OF(tp_future, object);
    future->is_dropped = true;
    bool is_unheard = !future->is_observed;
    if (!future->task || !tp_owner_is_alive(future->owner) ||
        tp_task_mark_unless_ended(future->task, TP_TASK_REPORTS_FAILURE | (is_unheard ? TP_TASK_WARNS : 0))) {
        return;
    }
    future->is_observed = true;
    tp_outcome_drop_results(future->task);
    tp_task_release_originals(future->task);
    if (is_unheard && tp_task_phase(future->task) >= TP_THREW) {
        tp_outcome_warn(future->task, 0);
    }
}

static void free_object(zend_object *object)
{
    tp_future *future = TP_OBJECT_OF(tp_future, object);
    tp_future_extras *extras = future->extras;
    if (future->task) {
        future->task->future = NULL;
        tp_task_let_go(future->task, TP_TASK_HELD_BY_OWNER);
        tp_owner_release(future->owner);
    }
    future->task = NULL;
    future->extras = NULL;
    if (extras) {
        zval_ptr_dtor(&extras->value);
        zend_tmp_string_release(extras->item);
        if (extras->callbacks) {
            zend_array_destroy(extras->callbacks);
        }
        efree(extras);
    }
    zend_object_std_dtor(object);
}

static HashTable *get_gc(zend_object *object, zval **values, int *count)
{
    tp_future_extras *extras = TP_OBJECT_OF(tp_future, object)->extras;
    *values = extras ? &extras->value : NULL;
    *count = extras != NULL;
    return extras ? extras->callbacks : NULL;
}

static zend_object *create(zend_class_entry *class)
{
    return tp_object_create(class, &handlers);
}

void tp_future_class_init(zend_class_entry *class)
{
    class->create_object = create;
    tp_handlers_init(&handlers, offsetof(tp_future, std), free_object);
    handlers.dtor_obj = drop;
    handlers.get_gc = get_gc;
}
