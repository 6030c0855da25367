#include "engine/frames.h"

#define TEMPORARY (IS_TMP_VAR | IS_VAR)

static bool is_user_frame(const zend_execute_data *frame)
{
    return frame->func && ZEND_USER_CODE(frame->func->type);
}

/* While an exception unwinds, the frame's opline points outside its code. */
static uint32_t position_in(const zend_execute_data *frame)
{
    const zend_op *op = frame->opline->opcode == ZEND_HANDLE_EXCEPTION ? EG(opline_before_exception) : frame->opline;
    return (uint32_t)(op - frame->func->op_array.opcodes);
}

void tp_frames_push_base(tp_base_frame *base)
{
    /* Warnings name the running function, so it needs a name; traces leave the bottom frame out. */
    *base = (tp_base_frame){.function = {.type = ZEND_INTERNAL_FUNCTION, .function_name = ZSTR_EMPTY_ALLOC()}};
    base->frame.func = (zend_function *)&base->function;
    EG(current_execute_data) = &base->frame;
}

void tp_frames_unwind(void)
{
    if (!EG(exception)) {
        zend_throw_graceful_exit();
    }
}

/* zend_call_function() calls the hook too, in the middle of an opcode and with its callee's frame still pushed. */
static bool is_between_opcodes(const zend_execute_data *frame)
{
    const zend_execute_data *top = frame->call ? frame->call : frame;
    return (const char *)top + zend_vm_calc_used_stack(ZEND_CALL_NUM_ARGS(top), top->func) ==
           (const char *)EG(vm_stack_top);
}

/* Unwinding takes the current opcode to have run, and so to have freed its operands and sent its argument. */
static bool can_pass_for_run(const zend_execute_data *frame)
{
    const zend_op *op = frame->opline;
    const zend_op_array *code = &frame->func->op_array;
    switch (op->opcode) {
    case ZEND_FE_FETCH_R:
    case ZEND_FE_FETCH_RW:
        return !frame->call;
    case ZEND_JMP:
        /* A forward jump may be carrying one branch's value, which no live range covers. */
        return !frame->call && OP_JMP_ADDR(op, op->op1) <= op;
    case ZEND_CATCH:
    case ZEND_FAST_CALL:
    case ZEND_ROPE_INIT:
    case ZEND_BEGIN_SILENCE:
    case ZEND_ADD_ARRAY_ELEMENT:
    case ZEND_ADD_ARRAY_UNPACK:
        return false;
    default:
        break;
    }
    bool has_data = op + 1 < code->opcodes + code->last && op[1].opcode == ZEND_OP_DATA;
    return !frame->call && !((op->op1_type | op->op2_type | (has_data ? op[1].op1_type : 0)) & TEMPORARY);
}

static bool consumes(const zend_op *op, uint32_t variable)
{
    return ((op->op1_type & TEMPORARY) && op->op1.var == variable) ||
           ((op->op2_type & TEMPORARY) && op->op2.var == variable);
}

bool tp_frames_try_unwind(zend_execute_data *frame)
{
    if (EG(exception) || !frame) {
        return false;
    }
    if (!is_user_frame(frame) || can_pass_for_run(frame)) {
        zend_throw_graceful_exit();
        return true;
    }
    const zend_op *call = frame->opline - 1;
    if (frame->opline == frame->func->op_array.opcodes || !tp_opcode_is_call(call) ||
        !(call->result_type & TEMPORARY) || !consumes(frame->opline, call->result.var) || !is_between_opcodes(frame)) {
        return false;
    }
    /* Just after a call: make it look as if the call had thrown. */
    zval result;
    ZVAL_COPY_VALUE(&result, ZEND_CALL_VAR(frame, call->result.var));
    ZVAL_UNDEF(ZEND_CALL_VAR(frame, call->result.var));
    frame->opline = call;
    zend_throw_graceful_exit();
    zval_ptr_dtor(&result);
    return true;
}

static bool is_in_finally(const zend_execute_data *frame)
{
    const zend_op_array *code = &frame->func->op_array;
    uint32_t position = position_in(frame);
    for (int i = 0; i < code->last_try_catch; i++) {
        const zend_try_catch_element *block = &code->try_catch_array[i];
        if (block->finally_op && position >= block->finally_op && position <= block->finally_end) {
            return true;
        }
    }
    return false;
}

bool tp_frames_are_in_script(void)
{
    const zend_execute_data *frame = EG(current_execute_data);
    while (frame && frame->prev_execute_data) {
        frame = frame->prev_execute_data;
    }
    return frame && is_user_frame(frame) && !frame->func->common.function_name;
}

bool tp_frames_are_cleaning_up(const zend_execute_data *frame)
{
    for (; frame; frame = frame->prev_execute_data) {
        const zend_class_entry *scope = frame->func ? frame->func->common.scope : NULL;
        if (is_user_frame(frame) && (is_in_finally(frame) || (scope && scope->destructor == frame->func))) {
            return true;
        }
    }
    return false;
}

/* The opcode that began the call which `op` ends. */
static const zend_op *start_of_call(const zend_op *op)
{
    for (int depth = 0;; op--) {
        switch (op->opcode) {
        case ZEND_INIT_FCALL:
        case ZEND_INIT_FCALL_BY_NAME:
        case ZEND_INIT_NS_FCALL_BY_NAME:
        case ZEND_INIT_DYNAMIC_CALL:
        case ZEND_INIT_USER_CALL:
        case ZEND_INIT_METHOD_CALL:
        case ZEND_INIT_STATIC_METHOD_CALL:
#ifdef ZEND_INIT_PARENT_PROPERTY_HOOK_CALL
        case ZEND_INIT_PARENT_PROPERTY_HOOK_CALL:
#endif
        case ZEND_NEW:
            if (--depth == 0) {
                return op;
            }
            break;
        default:
            depth += tp_opcode_is_call(op) || op->opcode == ZEND_CALLABLE_CONVERT;
        }
    }
}

static bool is_listed(const HashTable *functions, const zend_function *function)
{
    const zend_function *listed = NULL;
    ZEND_HASH_FOREACH_PTR ((HashTable *)functions, listed) {
        if (listed == function) {
            return true;
        }
    }
    ZEND_HASH_FOREACH_END();
    return false;
}

/* The pointer comes from a popped frame, so it is followed only once it is known to be a built-in's. */
static const zend_function *checked_builtin(const zend_function *function)
{
    if (is_listed(EG(function_table), function)) {
        return function;
    }
    const zend_class_entry *class = NULL;
    ZEND_HASH_FOREACH_PTR (EG(class_table), class) {
        if (class->type == ZEND_INTERNAL_CLASS && is_listed(&class->function_table, function)) {
            return function;
        }
    }
    ZEND_HASH_FOREACH_END();
    return NULL;
}

const zend_function *tp_frames_returned_from(const zend_execute_data *frame, const void *seen)
{
    if (!is_user_frame(frame) || seen != EG(vm_stack_top) || frame->opline == frame->func->op_array.opcodes ||
        !tp_opcode_is_call(frame->opline - 1) || EG(vm_stack_end) - EG(vm_stack_top) < ZEND_CALL_FRAME_SLOT) {
        return NULL;
    }
    const zend_op *start = start_of_call(frame->opline - 1);
    const zend_function *callee = start->opcode == ZEND_INIT_FCALL
                                      ? zend_hash_find_ptr(EG(function_table), Z_STR_P(RT_CONSTANT(start, start->op2)))
                                      : checked_builtin(((const zend_execute_data *)EG(vm_stack_top))->func);
    return callee && callee->type == ZEND_INTERNAL_FUNCTION ? callee : NULL;
}

/* A race on purpose: a stale value only costs a sample its leaf. */
TP_UNCHECKED_BY_TSAN const void *tp_frames_peek_current(const zend_executor_globals *engine)
{
    return *(zend_execute_data *const volatile *)&engine->current_execute_data;
}

static bool catches(const zend_op *op, const zend_object *exception)
{
    for (;; op = OP_JMP_ADDR(op, op->op2)) {
        const zend_class_entry *class = zend_hash_find_ptr(EG(class_table), Z_STR_P(RT_CONSTANT(op, op->op1) + 1));
        if (class && (class->ce_flags & ZEND_ACC_LINKED) && instanceof_function(exception->ce, class)) {
            return true;
        }
        if (op->extended_value & ZEND_LAST_CATCH) {
            return false;
        }
    }
}

static tp_exception_fate fate_in(const zend_execute_data *frame, const zend_object *exception)
{
    const zend_op_array *code = &frame->func->op_array;
    tp_exception_fate fate = TP_SURELY_UNCAUGHT;
    uint32_t position = position_in(frame);
    for (int i = 0; i < code->last_try_catch && code->try_catch_array[i].try_op <= position; i++) {
        const zend_try_catch_element *block = &code->try_catch_array[i];
        if (position < block->catch_op && catches(&code->opcodes[block->catch_op], exception)) {
            return TP_WILL_BE_CAUGHT;
        }
        for (uint32_t at = block->finally_op; position < block->finally_op && at < block->finally_end; at++) {
            /* A return in the finally block. */
            if (code->opcodes[at].opcode == ZEND_DISCARD_EXCEPTION) {
                return TP_WILL_BE_CAUGHT;
            }
        }
        fate = position < block->finally_end ? TP_LIKELY_UNCAUGHT : fate;
    }
    return fate;
}

tp_exception_fate tp_frames_fate_of(const zend_object *exception)
{
    tp_exception_fate fate = TP_SURELY_UNCAUGHT;
    const zend_execute_data *frame = EG(current_execute_data);
    /* The internal function that throws is not going to swallow it. */
    frame = frame && !is_user_frame(frame) ? frame->prev_execute_data : frame;
    for (; frame && fate != TP_WILL_BE_CAUGHT; frame = frame->prev_execute_data) {
        tp_exception_fate here = is_user_frame(frame) ? fate_in(frame, exception) : TP_LIKELY_UNCAUGHT;
        fate = TP_MIN(fate, here);
    }
    return fate;
}

void tp_run_aside_from_exception(void (*work)(void *), void *context)
{
    zend_object *pending = EG(exception);
    zend_execute_data *frame = EG(current_execute_data);
    if (pending && frame && is_user_frame(frame) && frame->opline->opcode != ZEND_HANDLE_EXCEPTION) {
        zend_rethrow_exception(frame);
    }
    const zend_op *thrown_at = EG(opline_before_exception);
    EG(exception) = NULL;
    work(context);
    if (!pending) {
        return;
    }
    EG(opline_before_exception) = thrown_at;
    if (!EG(exception)) {
        EG(exception) = pending;
    } else if (instanceof_function(EG(exception)->ce, zend_ce_throwable)) {
        zend_exception_set_previous(EG(exception), pending);
    } else {
        OBJ_RELEASE(pending);
    }
}
