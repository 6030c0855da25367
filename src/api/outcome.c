#include "api/outcome.h"

#include "engine/frames.h"
#include "observe/label.h"
#include "sched/outcome.h"

void tp_outcome_refuse_result(const tp_decoder *decoder)
{
    if (decoder->problem) {
        zend_throw_exception_ex(tp_classes.transfer_error, 0, "$result cannot be transferred: %s",
                                ZSTR_VAL(decoder->problem));
    }
}

static void throw_with_text(zend_class_entry *class, tp_text text)
{
    zend_string *message = text.size ? tp_string_of_text(text) : ZSTR_INIT_LITERAL("Memory ran out", false);
    /* Set afterwards, since it may hold NUL bytes. */
    zend_object *thrown = zend_throw_exception(class, "", 0);
    if (EG(exception) == thrown) {
        zval_ptr_dtor(OBJ_PROP_NUM(thrown, TP_THROWABLE_MESSAGE));
        ZVAL_STR_COPY(OBJ_PROP_NUM(thrown, TP_THROWABLE_MESSAGE), message);
    }
    zend_string_release(message);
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
        zend_throw_exception_object(&throwable);
    } else if (decoded) {
        zval_ptr_dtor(&throwable);
    }
    return EG(exception) != NULL;
}

/* The cause is thrown first, which makes it the previous. */
static void throw_worker_error(const tp_task *task, const tp_trailer *trailer)
{
    throw_decoded(task, trailer);
    throw_with_text(tp_classes.worker_error, trailer->summary);
}

void tp_outcome_throw(tp_task *task)
{
    tp_phase phase = tp_task_phase(task);
    if (phase == TP_CANCELLED) {
        zend_throw_exception(tp_classes.cancelled_exception, "The task was cancelled", 0);
        return;
    }
    if (phase == TP_TIMED_OUT) {
        zend_throw_exception(tp_classes.task_timeout_exception, "The task ran past its timeout and was stopped", 0);
        return;
    }
    tp_trailer trailer = tp_trailer_of(task);
    if (phase == TP_WORKER_DIED) {
        throw_worker_error(task, &trailer);
    } else if (phase == TP_REFUSED) {
        throw_with_text(tp_classes.transfer_error, trailer.summary);
    } else if (!throw_decoded(task, &trailer)) {
        throw_with_text(tp_classes.remote_exception, trailer.summary);
    }
}

static void raise_warning(void *message)
{
    zend_error_zstr(E_USER_WARNING, message);
}

void tp_outcome_warn(tp_task *task, uint32_t holder)
{
    bool timed_out = tp_task_phase(task) == TP_TIMED_OUT;
    tp_text summary = timed_out ? tp_text_of("it ran past its timeout") : tp_trailer_of(task).summary;
    tp_text label = task->label ? tp_label_text(task->label) : (tp_text){0};
    zend_string *message = task->label ? zend_strpprintf(0, "A task that nobody awaited (%.*s) failed: %.*s",
                                                         (int)label.size, label.bytes, (int)summary.size, summary.bytes)
                                       : tp_string_of_text(summary);
    if (holder) {
        tp_task_let_go(task, holder);
    }
    tp_run_aside_from_exception(raise_warning, message);
    zend_string_release(message);
}
