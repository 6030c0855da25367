#include "worker/hooks.h"

#include "zend_observer.h"

#include "base/callers.h"
#include "base/kick.h"
#include "engine/unwind.h"
#include "worker/environment.h"
#include "worker/fibers.h"
#include "worker/lane.h"
#include "engine/script.h"
#include "code/missing.h"

static void (*next_interrupt)(zend_execute_data *frame);
static void (*next_error)(int type, zend_string *file, const uint32_t line, zend_string *message);
static void (*next_throw)(zend_object *exception);

/* Above the hook lie the VM's interrupt helper, perhaps an opcode's handler, and then whatever runs the code. */
#define DEEPEST_CALLER_OF_HANDLER 3

static void on_interrupt(zend_execute_data *frame)
{
    if (next_interrupt) {
        next_interrupt(frame);
    }
    if (tp_this_worker && tp_worker_attend(tp_this_worker, frame)) {
        /*
         * The exit is not thrown if the caller is a VM handler that JIT code called, because the JIT code would mistake
         * the exception for a jump. The JIT's own checks for interrupts call this hook directly, and are safe.
         */
        unsigned callers = tp_callers_count(DEEPEST_CALLER_OF_HANDLER + 1);
        if (callers == 1 || callers > DEEPEST_CALLER_OF_HANDLER || !tp_is_user_frame(frame)) {
            tp_unwind_if_harmless(frame);
            return;
        }
    }
    tp_unwind_not_now();
}

static bool is_at_top_level(void)
{
    const zend_execute_data *frame = EG(current_execute_data);
    while (frame && !tp_is_user_frame(frame)) {
        frame = frame->prev_execute_data;
    }
    return frame && !frame->func->common.function_name;
}

/* The message goes into the task's WorkerError, and in a worker's own request nowhere else. */
static void keep_fatal(tp_worker *worker, zend_string *file, const uint32_t line, zend_string *message)
{
    worker->fatal.size = 0;
    tp_buffer_printf(&worker->fatal, "Fatal error: ");
    tp_buffer_put(&worker->fatal, ZSTR_VAL(message), ZSTR_LEN(message));
    tp_buffer_printf(&worker->fatal, " in %s on line %" PRIu32, file ? ZSTR_VAL(file) : "Unknown", line);
    if (!worker->request_worker) {
        /* The error of an inline task ends the script, which reports it as usual. */
        worker->run.options.captures_output = false;
        return;
    }
    /*
     * The change is made as an ini setting, so that the end of the request, which follows every fatal error, undoes it.
     */
    zend_string *reporting = zend_long_to_str(EG(error_reporting) & ~E_FATAL_ERRORS);
    zend_alter_ini_entry_ex(ZSTR_KNOWN(ZEND_STR_ERROR_REPORTING), reporting, ZEND_INI_USER, ZEND_INI_STAGE_RUNTIME,
                            true);
    zend_string_release(reporting);
}

static void note_fatal(zend_string *file, const uint32_t line, zend_string *message)
{
    tp_script_note_failure();
    if (tp_this_worker) {
        keep_fatal(tp_this_worker, file, line, message);
    }
}

/* Xdebug replaces the error callback in each request and never calls ours, but observers still hear of the error. */
static void observe_error(int type, zend_string *file, uint32_t line, zend_string *message)
{
    bool may_be_handled = (type & (E_USER_ERROR | E_RECOVERABLE_ERROR)) && !Z_ISUNDEF(EG(user_error_handler));
    if ((type & E_FATAL_ERRORS) && !may_be_handled) {
        note_fatal(file, line, message);
    }
}

static bool should_hide_warning(tp_worker *worker, const zend_string *message)
{
    /* When it chains exceptions, the engine treats a stop as a Throwable and warns about its missing properties. */
    return worker->is_quiet || (is_at_top_level() && tp_environment_is_repeated_constant(message)) ||
           (tp_stop_is_wanted(&worker->stopper) && strstr(ZSTR_VAL(message), "GracefulExit"));
}

static void on_error(int type, zend_string *file, const uint32_t line, zend_string *message)
{
    if (type & E_FATAL_ERRORS) {
        note_fatal(file, line, message);
    } else if (tp_this_worker && should_hide_warning(tp_this_worker, message)) {
        return;
    }
    next_error(type, file, line, message);
}

static void on_throw(zend_object *exception)
{
    if (exception && tp_request_worker()) {
        tp_missing_explain(exception);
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

static void on_fiber_switch(zend_fiber_context *from, zend_fiber_context *to)
{
    (void)from;
    tp_lane_note_switch(to);
}

void tp_hooks_startup(void)
{
    zend_observer_fiber_switch_register(on_fiber_switch);
    tp_on_kick_in_generated_code = on_kick_in_generated_code;
    next_interrupt = zend_interrupt_function;
    next_error = zend_error_cb;
    next_throw = zend_throw_exception_hook;
    zend_interrupt_function = on_interrupt;
    zend_error_cb = on_error;
    zend_observer_error_register(observe_error);
    zend_throw_exception_hook = on_throw;
    tp_fibers_startup();
}

void tp_hooks_shutdown(void)
{
    zend_interrupt_function = zend_interrupt_function == on_interrupt ? next_interrupt : zend_interrupt_function;
    zend_error_cb = zend_error_cb == on_error ? next_error : zend_error_cb;
    zend_throw_exception_hook = zend_throw_exception_hook == on_throw ? next_throw : zend_throw_exception_hook;
}
