#include "worker/hooks.h"

#include "base/kick.h"
#include "code/manifest.h"
#include "engine/frames.h"
#include "worker/environment.h"

static void (*next_interrupt)(zend_execute_data *frame);
static void (*next_error)(int type, zend_string *file, const uint32_t line, zend_string *message);
static void (*next_throw)(zend_object *exception);

static _Thread_local bool script_has_failed, is_likely_failing;

static void on_interrupt(zend_execute_data *frame)
{
    if (next_interrupt) {
        next_interrupt(frame);
    }
    if (tp_this_worker && tp_worker_attend(tp_this_worker, frame)) {
        tp_frames_try_unwind(frame);
    }
}

static bool is_at_top_level(void)
{
    const zend_execute_data *frame = EG(current_execute_data);
    while (frame && (!frame->func || !ZEND_USER_CODE(frame->func->type))) {
        frame = frame->prev_execute_data;
    }
    return frame && !frame->func->common.function_name;
}

static void on_error(int type, zend_string *file, const uint32_t line, zend_string *message)
{
    tp_worker *worker = tp_this_worker;
    bool is_fatal = type & E_FATAL_ERRORS;
    script_has_failed |= is_fatal;
    if (worker && is_fatal) {
        /* The message goes into the task's WorkerError, and nowhere else. */
        int reporting = EG(error_reporting);
        worker->fatal.size = 0;
        tp_buffer_printf(&worker->fatal, "Fatal error: ");
        tp_buffer_put(&worker->fatal, ZSTR_VAL(message), ZSTR_LEN(message));
        tp_buffer_printf(&worker->fatal, " in %s on line %" PRIu32, file ? ZSTR_VAL(file) : "Unknown", line);
        EG(error_reporting) = 0;
        next_error(type, file, line, message);
        EG(error_reporting) = reporting;
    } else if (!worker || (!worker->is_quiet && !(is_at_top_level() && tp_environment_is_repeated_constant(message)))) {
        next_error(type, file, line, message);
    }
}

/* An exception handler leaves no other trace of how the script ended. */
static void note_fate(const zend_object *exception)
{
    tp_exception_fate fate =
        instanceof_function(exception->ce, zend_ce_throwable) ? tp_frames_fate_of(exception) : TP_WILL_BE_CAUGHT;
    script_has_failed |= fate == TP_SURELY_UNCAUGHT;
    if (fate == TP_LIKELY_UNCAUGHT ||
        (tp_frames_are_in_script() && !tp_frames_are_cleaning_up(EG(current_execute_data)))) {
        is_likely_failing = fate == TP_LIKELY_UNCAUGHT;
    }
}

static void on_throw(zend_object *exception)
{
    if (exception && tp_this_worker) {
        tp_manifest_explain(exception);
    } else if (exception && !Z_ISUNDEF(EG(user_exception_handler))) {
        note_fate(exception);
    }
    if (next_throw) {
        next_throw(exception);
    }
}

static void on_kick_in_generated_code(void)
{
    if (tp_this_worker) {
        tp_stopper_note_kick(&tp_this_worker->stopper);
    }
}

void tp_hooks_startup(void)
{
    tp_on_kick_in_generated_code = on_kick_in_generated_code;
    next_interrupt = zend_interrupt_function;
    next_error = zend_error_cb;
    next_throw = zend_throw_exception_hook;
    zend_interrupt_function = on_interrupt;
    zend_error_cb = on_error;
    zend_throw_exception_hook = on_throw;
}

void tp_hooks_shutdown(void)
{
    zend_interrupt_function = zend_interrupt_function == on_interrupt ? next_interrupt : zend_interrupt_function;
    zend_error_cb = zend_error_cb == on_error ? next_error : zend_error_cb;
    zend_throw_exception_hook = zend_throw_exception_hook == on_throw ? next_throw : zend_throw_exception_hook;
}

void tp_hooks_begin_request(void)
{
    script_has_failed = is_likely_failing = false;
}

void tp_script_goes_on(void)
{
    is_likely_failing = is_likely_failing && !tp_frames_are_in_script();
}

bool tp_script_has_failed(void)
{
    return script_has_failed || (is_likely_failing && !tp_frames_are_in_script());
}
