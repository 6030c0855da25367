/*
 * One step of reduce(), on either side. zend_call_function() keeps a reference to each argument, so a $combine that
 * writes to an array would copy that array at every step. Here the arguments are moved into the call where possible.
 */
#ifndef TP_ENGINE_FOLD_H
#define TP_ENGINE_FOLD_H

#include "engine/compat.h"

#include "zend_observer.h"

static inline bool tp_fold_can_move_arguments(const zend_function *function)
{
    return function->type == ZEND_USER_FUNCTION && !ZEND_OBSERVER_ENABLED && !ARG_SHOULD_BE_SENT_BY_REF(function, 1) &&
           !ARG_SHOULD_BE_SENT_BY_REF(function, 2) && !(function->common.fn_flags & ZEND_ACC_DEPRECATED);
}

static inline void tp_fold_call_moving(tp_closure *combine, zval arguments[2], zval *result)
{
    zend_object *object = tp_closure_this(combine);
    uint32_t info = ZEND_CALL_TOP_FUNCTION | ZEND_CALL_DYNAMIC | ZEND_CALL_CLOSURE | (object ? ZEND_CALL_HAS_THIS : 0) |
                    (combine->function.common.fn_flags & ZEND_ACC_FAKE_CLOSURE ? ZEND_CALL_FAKE_CLOSURE : 0);
    zend_execute_data *frame = zend_vm_stack_push_call_frame(info, &combine->function, 2,
                                                             object ? (void *)object : (void *)combine->called_scope);
    uint32_t trace = EG(jit_trace_num);
    ZVAL_COPY_VALUE(ZEND_CALL_ARG(frame, 1), &arguments[0]);
    ZVAL_COPY_VALUE(ZEND_CALL_ARG(frame, 2), &arguments[1]);
    GC_ADDREF(&combine->std);
    zend_init_func_execute_data(frame, &combine->function.op_array, result);
    zend_execute_ex(frame);
    EG(jit_trace_num) = trace;
    zend_vm_stack_free_call_frame(frame);
}

/*
 * Takes `next`, and makes `total` the result of combine(total, next); an undefined total becomes `next`. The current
 * frame must be an internal function's, with no exception pending. Whether or not it throws, the caller destroys
 * `total`.
 */
static inline void tp_fold(zend_object *combine, zval *total, zval *next)
{
    tp_closure *closure = tp_closure_of(combine);
    if (Z_ISREF_P(next)) {
        zend_unwrap_reference(next);
    }
    if (Z_ISUNDEF_P(total)) {
        ZVAL_COPY_VALUE(total, next);
        return;
    }
    zval arguments[] = {*total, *next};
    ZVAL_UNDEF(total);
    if (tp_fold_can_move_arguments(&closure->function)) {
        tp_fold_call_moving(closure, arguments, total);
    } else {
        zend_call_known_function(&closure->function, tp_closure_this(closure), closure->called_scope, total, 2,
                                 arguments, NULL);
        zval_ptr_dtor(&arguments[0]);
        zval_ptr_dtor(&arguments[1]);
    }
    if (Z_ISREF_P(total)) {
        zend_unwrap_reference(total);
    }
}

#endif
