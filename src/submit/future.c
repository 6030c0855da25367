#include "submit/future.h"

#include "submit/originals.h"
#include "submit/task_error.h"
#include "value/destructor.h"
#include "worker/worker.h"

tp_future_extras *tp_future_extras_of(tp_future *future)
{
    return future->extras ? future->extras : (future->extras = ecalloc(1, sizeof(tp_future_extras)));
}

void tp_future_observe(tp_future *future)
{
    future->is_observed = true;
    /* At the end of a script, one destructor may await a future whose own destructor has run. */
    if (TP_UNLIKELY(tp_task_state(future->task) & TP_TASK_WARNS)) {
        future->task->state &= ~(uint32_t)TP_TASK_WARNS;
    }
}

static bool is_released_by_worker(void *task)
{
    return !(tp_task_state(task) & TP_TASK_KEPT_BY_WORKER);
}

/* Keeps the value, so that each await() gives the same objects, and frees the outcome if nothing else needs it. */
static void remember(tp_future *future, zval *value)
{
    tp_task *task = future->task;
    if (Z_ISUNDEF(tp_future_extras_of(future)->value)) {
        ZVAL_COPY(&future->extras->value, value);
    }
    if (!(tp_task_state(task) & (TP_TASK_KEPT_BY_WORKER | TP_TASK_KEPT_BY_DEPENDENTS)) && !future->readers &&
        tp_message_size(&task->outcome) == (size_t)task->metrics.result_bytes) {
        tp_message_free(&task->outcome);
    }
}

static zend_never_inline bool decode_result(tp_future *future, zval *result)
{
    tp_decoder decoder;
    tp_decoder_init(&decoder, tp_message_bytes(&future->task->outcome));
    future->readers++;
    if (TP_UNLIKELY(future->task->metrics.has_destructors)) {
        future->task->metrics.has_destructors = false;
        /* The task may have returned an object of an input's result, which only that input's future can destruct. */
        if (future->task->schedule && future->task->schedule->input_count &&
            (decoder.originals = tp_task_originals(future->task))) {
            GC_ADDREF(decoder.originals);
        }
    }
    bool decoded = tp_decode_whole(&decoder, result);
    future->readers--;
    if (TP_UNLIKELY(!decoded)) {
        tp_task_error_refuse_result(&decoder, &(tp_subject){.task = future->task});
    }
    if (TP_UNLIKELY(decoder.originals)) {
        tp_originals_release(decoder.originals);
    }
    tp_decoder_free(&decoder);
    if (decoded && Z_REFCOUNTED_P(result)) {
        remember(future, result);
    }
    return decoded;
}

static zend_never_inline void throw_failure(tp_future *future, zval *known)
{
    tp_task *task = future->task;
    zval failure;
    if (known) {
        ZVAL_COPY(&failure, known);
        zend_throw_exception_object(&failure);
    } else {
        tp_task_error_throw(&(tp_subject){
            .task = task, .timeout = future->timeout, .item = future->extras ? future->extras->item : NULL});
        ZVAL_OBJ(&failure, EG(exception));
        if (instanceof_function(Z_OBJCE(failure), zend_ce_throwable) && Z_ISUNDEF(tp_future_extras_of(future)->value)) {
            ZVAL_COPY(&future->extras->value, &failure);
        }
    }
}

static bool read_outcome(tp_future *future, zval *result)
{
    tp_task *task = future->task;
    zval *known = future->extras && !Z_ISUNDEF(future->extras->value) ? &future->extras->value : NULL;
    tp_future_observe(future);
    if (is_released_by_worker(task)) {
        tp_message_free(&task->arguments);
    }
    if (TP_UNLIKELY(tp_task_phase(task) != TP_RETURNED)) {
        throw_failure(future, known);
        return false;
    }
    if (known) {
        ZVAL_COPY(result, known);
        return true;
    }
    const uint8_t *bytes = tp_message_bytes(&task->outcome);
    return tp_read_scalar(&bytes, result) || decode_result(future, result);
}

bool tp_future_result(tp_future *future, zval *result)
{
    bool has_returned = read_outcome(future, result);
    tp_task_release_originals(future->task);
    return has_returned;
}

bool tp_future_wait_for_metrics(tp_future *future)
{
    static const tp_condition released = {is_released_by_worker, tp_watch_nothing, TP_BLOCKED_ON_POOL};
    tp_task *task = future->task;
    return tp_task_has_ended(task) && (tp_task_state(task) & TP_TASK_STARTED) &&
           (is_released_by_worker(task) ||
            tp_block(&released, task, tp_now() + TP_STOP_KILL + TP_STOP_GRACE) == TP_WAIT_READY) &&
           /* A served pool says only now whether a cancelled task had started. */
           (tp_task_state(task) & TP_TASK_STARTED);
}

/* True if the future lives on until the tasks that were given it have ended. It is then dropped again. */
static bool end_loan(tp_future *future)
{
    HashTable *loan = future->loan;
    tp_task *task = future->task;
    bool is_unreachable = GC_REFCOUNT(&future->std) == 1 && !(GC_FLAGS(&future->std) & IS_OBJ_WEAKLY_REFERENCED);
    bool lives_on =
        GC_REFCOUNT(loan) > 1 && (tp_task_mark_unless_ended(task, is_unreachable ? TP_TASK_ONLY_PASSED_ON : 0) ||
                                  tp_results_have_destructors(task) || future->extras);
    future->loan = NULL;
    if (lives_on) {
        tp_originals_add_overdue(loan, &future->std);
    }
    tp_originals_release(loan);
    return lives_on;
}

static zend_never_inline void drop_unfinished(tp_future *future)
{
    if (TP_UNLIKELY(future->loan) && end_loan(future)) {
        return;
    }
    tp_task *task = future->task;
    bool warns = !future->is_observed;
    if (!task || !tp_hold_is_alive(future->hold) ||
        tp_subscribe(task, NULL, TP_TASK_SUBSCRIBED_TO_FAILURE | TP_TASK_DROPPED | (warns ? TP_TASK_WARNS : 0))) {
        return;
    }
    future->is_observed = true;
    tp_results_drop(task);
    tp_task_release_originals(task);
    /* An exit() in a task that ran in place ends this one too, whose failure then tells of it. */
    if (warns && tp_task_phase(task) >= TP_THREW &&
        !(future->hold->is_guest && tp_this_worker && tp_this_worker->fatal.size)) {
        tp_task_error_warn(task, 0);
    }
}

void tp_future_drop(tp_future *future)
{
    tp_task *task = future->task;
    bool is_finished = future->is_observed && !future->loan && task && tp_task_phase(task) == TP_RETURNED &&
                       !task->metrics.has_destructors && !task->has_originals;
    if (!is_finished) {
        drop_unfinished(future);
    }
}

void tp_future_free(tp_future *future)
{
    tp_future_extras *extras = future->extras;
    tp_task *task = future->task;
    future->task = NULL;
    future->extras = NULL;
    if (TP_UNLIKELY(future->loan)) {
        tp_originals_release(future->loan);
    }
    /* The collector may free a future before the pool whose list it is on. */
    if (extras && extras->list) {
        tp_list_remove(extras->list, &extras->node);
    }
    if (task) {
        if (task->subscriptions) {
            tp_unsubscribe_all(task);
        }
        tp_task_release(task, TP_TASK_KEPT_BY_SUBMITTER);
        tp_hold_release(future->hold);
    }
    if (extras) {
        zval_ptr_dtor(&extras->value);
        zend_tmp_string_release(extras->item);
        if (extras->callbacks) {
            zend_array_destroy(extras->callbacks);
        }
        efree(extras);
    }
}
