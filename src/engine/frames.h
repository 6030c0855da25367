/*
 * Reads the VM's call frames, to tell what kind of code is running and whether an exception will be caught. It also
 * gives a worker a bottom frame and a fast way to call a closure.
 */
#ifndef TP_ENGINE_FRAMES_H
#define TP_ENGINE_FRAMES_H

#include "engine/compat.h"

#include "zend_observer.h"

/*
 * The frame below all of a worker's calls. With it, the engine returns an uncaught exception to the worker instead of
 * ending the request.
 */
typedef struct {
    zend_execute_data frame;
    zend_internal_function function;
} tp_base_frame;

void tp_frames_push_base(tp_base_frame *base);

/* Whether tp_frames_call() can call the closure, which must need none of zend_call_function()'s checks. */
static inline bool tp_frames_can_call(const tp_closure *closure)
{
    const zend_function *function = &closure->function;
    return function->type == ZEND_USER_FUNCTION && !ZEND_OBSERVER_ENABLED && !ARG_SHOULD_BE_SENT_BY_REF(function, 1) &&
           !(function->common.fn_flags & (ZEND_ACC_DEPRECATED | ZEND_ACC_FAKE_CLOSURE));
}

/* Many calls of one closure with one argument, which all use the same frame. */
typedef struct {
    zend_executor_globals *engine;
    tp_closure *closure;
    zend_execute_data *frame;
    uint32_t info;
    void *this_or_scope;
} tp_calls;

/* The current frame must be a worker's base frame. */
static zend_always_inline tp_calls tp_frames_begin_calls(tp_closure *closure)
{
    zend_object *object = tp_closure_this(closure);
    uint32_t info = ZEND_CALL_TOP_FUNCTION | ZEND_CALL_DYNAMIC | ZEND_CALL_CLOSURE | (object ? ZEND_CALL_HAS_THIS : 0);
    void *this_or_scope = object ? (void *)object : (void *)closure->called_scope;
    zend_execute_data *frame = zend_vm_stack_push_call_frame(info, &closure->function, 1, this_or_scope);
    return (tp_calls){tp_engine_of_this_thread(), closure, frame, ZEND_CALL_INFO(frame), this_or_scope};
}

/* Takes over the argument's reference. */
static zend_always_inline void tp_frames_call(const tp_calls *calls, zval *argument, zval *result)
{
    uint32_t trace = calls->engine->jit_trace_num;
    zend_vm_init_call_frame(calls->frame, calls->info, &calls->closure->function, 1, calls->this_or_scope);
    ZVAL_COPY_VALUE(ZEND_CALL_ARG(calls->frame, 1), argument);
    ZVAL_UNDEF(result);
    GC_ADDREF(&calls->closure->std);
    zend_init_func_execute_data(calls->frame, &calls->closure->function.op_array, result);
    zend_execute_ex(calls->frame);
    calls->engine->jit_trace_num = trace;
}

static zend_always_inline void tp_frames_end_calls(const tp_calls *calls)
{
    zend_vm_stack_free_call_frame(calls->frame);
}

/* The opcode that began the call which `op` ends, or to which it sends an argument. */
const zend_op *tp_start_of_call(const zend_op *op);

/* Whether a finally block or a destructor is running. */
bool tp_frames_are_cleaning_up(const zend_execute_data *frame);
/* Whether a file is running that would not be run again if it were stopped: one included once, or by an autoloader. */
bool tp_frames_are_loading(const zend_execute_data *frame);

/*
 * In the interrupt hook: the internal function that has just returned to `frame`, or null. `seen` is the value that
 * EG(current_execute_data) had when the interrupt was asked for; it is compared, never followed.
 */
const zend_function *tp_frames_returned_from(const zend_execute_data *frame, const void *seen);

/* Reads another thread's EG(current_execute_data), for use as `seen` above. */
const void *tp_frames_peek_current(const zend_executor_globals *engine);

/* Runs `work` with any pending exception put aside, as the engine does for a destructor. */
void tp_run_aside_from_exception(void (*work)(void *), void *context);

/*
 * Whether a catch block on the stack matches the exception. Even if none does, a finally block or native code may still
 * discard it.
 */
bool tp_frames_will_catch(const zend_object *exception);

#endif
