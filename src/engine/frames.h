/* What the VM's call frames say: whether a task can be unwound here, and where an exception will end. */
#ifndef TP_ENGINE_FRAMES_H
#define TP_ENGINE_FRAMES_H

#include "engine/compat.h"

#include "zend_observer.h"

typedef enum {
    TP_WILL_BE_CAUGHT,
    /* Unless a finally block or native code swallows it. */
    TP_LIKELY_UNCAUGHT,
    TP_SURELY_UNCAUGHT,
} tp_exception_fate;

/* Stands under a worker's calls, so that the engine hands exceptions back in place of ending the request. */
typedef struct {
    zend_execute_data frame;
    zend_internal_function function;
} tp_base_frame;

void tp_frames_push_base(tp_base_frame *base);

/* Whether tp_frames_call() can call it: a call that needs none of zend_call_function()'s checks. */
static inline bool tp_frames_can_call(const tp_closure *closure)
{
    const zend_function *function = &closure->function;
    return function->type == ZEND_USER_FUNCTION && !ZEND_OBSERVER_ENABLED && !ARG_SHOULD_BE_SENT_BY_REF(function, 1) &&
           !(function->common.fn_flags & (ZEND_ACC_DEPRECATED | ZEND_ACC_FAKE_CLOSURE));
}

/* Takes the argument. Only from a worker's base frame. */
static zend_always_inline void tp_frames_call(tp_closure *closure, zval *argument, zval *result)
{
    bool has_this = !Z_ISUNDEF(closure->this_value);
    uint32_t info =
        ZEND_CALL_TOP_FUNCTION | ZEND_CALL_DYNAMIC | ZEND_CALL_CLOSURE | (has_this ? ZEND_CALL_HAS_THIS : 0);
    zend_execute_data *frame = zend_vm_stack_push_call_frame(
        info, &closure->function, 1, has_this ? (void *)Z_OBJ(closure->this_value) : (void *)closure->called_scope);
    uint32_t trace = EG(jit_trace_num);
    ZVAL_COPY_VALUE(ZEND_CALL_ARG(frame, 1), argument);
    ZVAL_UNDEF(result);
    GC_ADDREF(&closure->std);
    zend_init_func_execute_data(frame, &closure->function.op_array, result);
    zend_execute_ex(frame);
    EG(jit_trace_num) = trace;
    zend_vm_stack_free_call_frame(frame);
}

/* Throws what no catch block catches, while finally blocks and destructors run. For internal functions. */
void tp_frames_unwind(void);
/* The same from the interrupt hook. False, with nothing done, if values would leak or be freed twice here. */
bool tp_frames_try_unwind(zend_execute_data *frame);
/* Whether the script's top level is still running, and not an exception handler or the shutdown. */
bool tp_frames_are_in_script(void);
/* Whether a finally block or a destructor is running. */
bool tp_frames_are_cleaning_up(const zend_execute_data *frame);

/*
 * In the interrupt hook: the internal function that has just returned to `frame`, or null. `seen` is the value that
 * EG(current_execute_data) had when the interrupt was asked for; it is compared, never followed.
 */
const zend_function *tp_frames_returned_from(const zend_execute_data *frame, const void *seen);

/* That value, from another thread. */
const void *tp_frames_peek_current(const zend_executor_globals *engine);

/* Puts a pending exception aside meanwhile, as the engine does for a destructor. */
void tp_run_aside_from_exception(void (*work)(void *), void *context);

tp_exception_fate tp_frames_fate_of(const zend_object *exception);

#endif
