#include "submit/task_error.h"

#include "zend_builtin_functions.h"
#include "zend_smart_str.h"

#include "engine/frames.h"
#include "observe/label.h"
#include "sched/outcome.h"
#include "value/whole.h"

/* A failure that passes up a deep chain of tasks is copied at each level, so its trace must stop growing. */
#define LONGEST_TRACE_BETWEEN_TASKS 64

/* Takes `message`. */
static void throw_with_message(zend_class_entry *class, zend_string *message)
{
    /* The message is set afterwards, because it may contain NUL bytes. */
    zend_object *thrown = zend_throw_exception(class, "", 0);
    if (EG(exception) == thrown) {
        zval_ptr_dtor(OBJ_PROP_NUM(thrown, TP_THROWABLE_MESSAGE));
        ZVAL_STR_COPY(OBJ_PROP_NUM(thrown, TP_THROWABLE_MESSAGE), message);
    }
    zend_string_release(message);
}

void tp_task_error_throw_text(zend_class_entry *class, tp_text text, const tp_subject *subject)
{
    smart_str message = {0};
    tp_text label = tp_label_text(subject->label ? subject->label : subject->task->label);
    smart_str_appendl(&message, text.bytes, text.size);
    smart_str_appends(&message, " [task: ");
    smart_str_appendl(&message, label.bytes, label.size);
    if (class == tp_errors.task_timeout_exception || class == tp_errors.timeout_exception) {
        smart_str_append_printf(&message, ", timeout: %.6G s", tp_seconds(subject->timeout));
    }
    if (subject->item) {
        smart_str_appends(&message, ", ");
        smart_str_append(&message, subject->item);
    }
    smart_str_appendc(&message, ']');
    throw_with_message(class, smart_str_extract(&message));
}

void tp_task_error_refuse_result(const tp_decoder *decoder, const tp_subject *subject)
{
    if (decoder->problem) {
        zend_string *text = zend_strpprintf(0, "$result cannot be transferred: %s", ZSTR_VAL(decoder->problem));
        tp_task_error_throw_text(tp_errors.transfer_error, tp_text_of_string(text), subject);
        zend_string_release(text);
    }
}

/* Whether the trace was made in the worker, and not sent there by the submitter. A task's bottom frame has no file. */
static bool ends_in_worker(HashTable *trace)
{
    const zval *last = zend_hash_index_find(trace, zend_hash_num_elements(trace) - 1);
    return !last || (Z_TYPE_P(last) == IS_ARRAY && !zend_hash_exists(Z_ARR_P(last), ZSTR_KNOWN(ZEND_STR_FILE)));
}

/* Adds the awaiting frames. Their arguments are left out: the future keeps the failure, and is often among them. */
static void continue_traces(zval *throwable, uint32_t longest)
{
    zval here;
    HashTable seen;
    zend_fetch_debug_backtrace(&here, 0, DEBUG_BACKTRACE_IGNORE_ARGS, 0);
    zend_hash_init(&seen, 0, NULL, NULL, false);
    while (Z_TYPE_P(throwable) == IS_OBJECT && instanceof_function(Z_OBJCE_P(throwable), zend_ce_throwable) &&
           zend_hash_index_add_empty_element(&seen, Z_OBJ_HANDLE_P(throwable))) {
        zval *trace = OBJ_PROP_NUM(Z_OBJ_P(throwable), TP_THROWABLE_TRACE);
        zval *frame = NULL;
        if (Z_TYPE_P(trace) == IS_ARRAY && zend_hash_num_elements(Z_ARR_P(trace)) < longest &&
            ends_in_worker(Z_ARR_P(trace))) {
            SEPARATE_ARRAY(trace);
            ZEND_HASH_FOREACH_VAL (Z_ARR(here), frame) {
                if (zend_hash_next_index_insert(Z_ARR_P(trace), frame)) {
                    Z_TRY_ADDREF_P(frame);
                }
            }
            ZEND_HASH_FOREACH_END();
        }
        throwable = OBJ_PROP_NUM(Z_OBJ_P(throwable), TP_THROWABLE_PREVIOUS);
    }
    zend_hash_destroy(&seen);
    zval_ptr_dtor(&here);
}

static bool throw_decoded(const tp_task *task, const tp_trailer *trailer)
{
    zval throwable;
    tp_decoder decoder;
    tp_decoder_init(&decoder, tp_message_bytes(&task->outcome) + trailer->throwable_offset);
    decoder.lenient = true;
    bool decoded = trailer->has_throwable && tp_decode_whole(&decoder, &throwable);
    tp_decoder_free(&decoder);
    if (decoded && Z_TYPE(throwable) == IS_OBJECT && instanceof_function(Z_OBJCE(throwable), zend_ce_throwable)) {
        continue_traces(&throwable, task->state & TP_TASK_OF_GUEST ? LONGEST_TRACE_BETWEEN_TASKS : UINT32_MAX);
        zend_throw_exception_object(&throwable);
    } else if (decoded) {
        zval_ptr_dtor(&throwable);
    }
    return EG(exception) != NULL;
}

static void throw_failure(const tp_subject *subject)
{
    tp_task *task = subject->task;
    tp_phase phase = tp_task_phase(task);
    if (phase == TP_CANCELLED) {
        tp_task_error_throw_text(tp_errors.cancelled_exception, tp_text_of("The task was cancelled"), subject);
        return;
    }
    if (phase == TP_TIMED_OUT) {
        tp_task_error_throw_text(tp_errors.task_timeout_exception,
                                 tp_text_of("The task ran past its timeout and was stopped"), subject);
        return;
    }
    tp_trailer trailer = tp_trailer_of(task);
    tp_text summary = trailer.summary.size ? trailer.summary : tp_text_of("Memory ran out");
    if (phase == TP_WORKER_DIED) {
        /* The cause is thrown first, which makes it the previous. */
        throw_decoded(task, &trailer);
        tp_task_error_throw_text(tp_errors.worker_error, summary, subject);
    } else if (phase == TP_DISCONNECTED) {
        tp_task_error_throw_text(tp_errors.connection_exception, summary, subject);
    } else if (phase == TP_REFUSED) {
        tp_task_error_throw_text(tp_errors.transfer_error, summary, subject);
    } else if (!throw_decoded(task, &trailer)) {
        throw_with_message(tp_errors.remote_exception, tp_string_of_text(summary));
    }
}

void tp_task_error_throw_failure(tp_failure *failure)
{
    tp_task task = {.outcome = failure->outcome, .metrics.result_bytes = failure->value_bytes};
    tp_trailer trailer = tp_trailer_of(&task);
    throw_decoded(&task, &trailer);
    throw_with_message(tp_errors.worker_error,
                       tp_string_of_text(trailer.summary.size ? trailer.summary : tp_text_of("Memory ran out")));
    tp_message_free(&task.outcome);
}

void tp_task_error_throw(const tp_subject *subject)
{
    const tp_origin *origin = subject->task->schedule ? &subject->task->schedule->origin : NULL;
    if (!origin || !origin->label) {
        throw_failure(subject);
        return;
    }
    /* The task failed because an input did, so it gets that input's error unchanged. */
    const tp_message *item = origin->item ? &((tp_blob *)origin->item)->message : NULL;
    zend_string *name =
        item ? zend_string_init((const char *)tp_message_bytes(item), tp_message_size(item), false) : NULL;
    throw_failure(&(tp_subject){subject->task, origin->timeout, name, origin->label});
    zend_tmp_string_release(name);
}

static void raise_warning(void *message)
{
    zend_error_zstr(E_USER_WARNING, message);
}

void tp_task_error_warn(tp_task *task, uint32_t keeper)
{
    bool timed_out = tp_task_phase(task) == TP_TIMED_OUT;
    tp_text summary = timed_out ? tp_text_of("it ran past its timeout") : tp_trailer_of(task).summary;
    tp_text label = task->label ? tp_label_text(task->label) : (tp_text){0};
    zend_string *message = task->label ? zend_strpprintf(0, "A task that nobody awaited (%.*s) failed: %.*s",
                                                         (int)label.size, label.bytes, (int)summary.size, summary.bytes)
                                       : tp_string_of_text(summary);
    if (keeper) {
        tp_task_release(task, keeper);
    }
    tp_run_aside_from_exception(raise_warning, message);
    zend_string_release(message);
}
