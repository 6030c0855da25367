#include "engine/frames.h"

/* While an exception unwinds, the frame's opline points outside its code. */
static uint32_t position_in(const zend_execute_data *frame)
{
    const zend_op *op = frame->opline->opcode == ZEND_HANDLE_EXCEPTION ? EG(opline_before_exception) : frame->opline;
    return (uint32_t)(op - frame->func->op_array.opcodes);
}

void tp_frames_push_base(tp_base_frame *base)
{
    /* The function needs a name because warnings print it. Stack traces leave the bottom frame out. */
    *base = (tp_base_frame){.function = {.type = ZEND_INTERNAL_FUNCTION, .function_name = ZSTR_EMPTY_ALLOC()}};
    base->frame.func = (zend_function *)&base->function;
    EG(current_execute_data) = &base->frame;
}

static bool is_in_finally(const zend_execute_data *frame)
{
    const zend_op_array *code = &frame->func->op_array;
    uint32_t position = position_in(frame);
    for (uint32_t i = 0; i < (uint32_t)code->last_try_catch; i++) {
        const zend_try_catch_element *block = &code->try_catch_array[i];
        if (block->finally_op && position >= block->finally_op && position < block->finally_end) {
            return true;
        }
    }
    return false;
}

bool tp_frames_are_cleaning_up(const zend_execute_data *frame)
{
    for (; frame; frame = frame->prev_execute_data) {
        const zend_class_entry *scope = frame->func ? frame->func->common.scope : NULL;
        if (tp_is_user_frame(frame) && (is_in_finally(frame) || (scope && scope->destructor == frame->func))) {
            return true;
        }
    }
    return false;
}

bool tp_frames_are_loading(const zend_execute_data *frame)
{
    for (const zend_execute_data *includer = NULL; frame && (includer = frame->prev_execute_data); frame = includer) {
        if (!frame->func || frame->func->type != ZEND_USER_FUNCTION || frame->func->common.function_name) {
            continue;
        }
        const zend_op *op = tp_is_user_frame(includer) ? includer->opline : NULL;
        if (tp_is_autoloading() || (op && op->opcode == ZEND_INCLUDE_OR_EVAL &&
                                    (op->extended_value & (ZEND_INCLUDE_ONCE | ZEND_REQUIRE_ONCE)))) {
            return true;
        }
    }
    return false;
}

const zend_op *tp_start_of_call(const zend_op *op)
{
    for (int depth = 1;;) {
        switch ((--op)->opcode) {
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
            depth += tp_opcode_is_call(op) || op->opcode == ZEND_CALLABLE_CONVERT || tp_opcode_makes_partial(op);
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

/* The pointer comes from a popped frame and may be stale, so it is followed only if it is a known built-in function. */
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
    if (!tp_is_user_frame(frame) || seen != EG(vm_stack_top) || frame->opline == frame->func->op_array.opcodes ||
        !tp_opcode_is_call(frame->opline - 1) || EG(vm_stack_end) - EG(vm_stack_top) < ZEND_CALL_FRAME_SLOT) {
        return NULL;
    }
    const zend_op *start = tp_start_of_call(frame->opline - 1);
    const zend_function *callee = start->opcode == ZEND_INIT_FCALL
                                      ? zend_hash_find_ptr(EG(function_table), Z_STR_P(RT_CONSTANT(start, start->op2)))
                                      : checked_builtin(((const zend_execute_data *)EG(vm_stack_top))->func);
    return callee && callee->type == ZEND_INTERNAL_FUNCTION ? callee : NULL;
}

/* This read races with the worker on purpose. At worst, a stale value makes one sample lose its innermost frame. */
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

static bool is_caught_in(const zend_execute_data *frame, const zend_object *exception)
{
    const zend_op_array *code = &frame->func->op_array;
    uint32_t position = position_in(frame);
    for (uint32_t i = 0; i < (uint32_t)code->last_try_catch && code->try_catch_array[i].try_op <= position; i++) {
        const zend_try_catch_element *block = &code->try_catch_array[i];
        if (position < block->catch_op && catches(&code->opcodes[block->catch_op], exception)) {
            return true;
        }
    }
    return false;
}

bool tp_frames_will_catch(const zend_object *exception)
{
    for (const zend_execute_data *frame = EG(current_execute_data); frame; frame = frame->prev_execute_data) {
        if (tp_is_user_frame(frame) && is_caught_in(frame, exception)) {
            return true;
        }
    }
    return false;
}

void tp_run_aside_from_exception(void (*work)(void *), void *context)
{
    zend_object *pending = EG(exception);
    zend_execute_data *frame = EG(current_execute_data);
    if (pending && frame && tp_is_user_frame(frame) && frame->opline->opcode != ZEND_HANDLE_EXCEPTION) {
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
