/*
 * An interrupt arrives before an opcode runs. Unwinding, however, assumes that the frame's opcode has run: that it has
 * freed its operands and sent its argument. So the exit is thrown as if by an opcode for which that assumption does no
 * harm, either the current one or the one before.
 */
#include "engine/unwind.h"

#define TEMPORARY (IS_TMP_VAR | IS_VAR)
/* A finally block's state has this in place of an opcode's number when no FAST_CALL is to be returned to. */
#define NO_FAST_CALL ((uint32_t)-1)

void tp_unwind(void)
{
    if (!EG(exception)) {
        zend_throw_graceful_exit();
    }
}

/* A generator's frame lies on the heap, and so does the stand-in that `yield from` puts under it. */
static const zend_execute_data *top_of_stack(const zend_execute_data *frame)
{
    for (; frame->prev_execute_data; frame = frame->prev_execute_data) {
        if (tp_is_user_frame(frame) && frame->call) {
            return frame->call;
        }
        if (frame->func && !(ZEND_CALL_INFO(frame) & ZEND_CALL_GENERATOR)) {
            break;
        }
    }
    return frame;
}

/* zend_call_function() calls the hook too, in the middle of an opcode and with its callee's frame still pushed. */
static bool is_between_opcodes(const zend_execute_data *frame)
{
    const zend_execute_data *top = top_of_stack(frame);
    uintptr_t end = top->func ? (uintptr_t)top + zend_vm_calc_used_stack(ZEND_CALL_NUM_ARGS(top), top->func) : 0;
    /* Named and unpacked arguments can leave a frame a little larger than it needs to be. */
    return (uintptr_t)EG(vm_stack_top) - end < ZEND_CALL_FRAME_SLOT * sizeof(zval);
}

/* A return or a jump is under way that has already freed a loop's value or run a finally block. */
static bool is_leaving(const zend_execute_data *frame)
{
    const zend_op *previous = frame->opline - 1;
    if (frame->opline == frame->func->op_array.opcodes) {
        return false;
    }
    bool frees = previous->opcode == ZEND_FREE || previous->opcode == ZEND_FE_FREE;
    return frees ? previous->extended_value == ZEND_FREE_ON_RETURN
                 : previous->opcode == ZEND_FAST_CALL || previous->opcode == ZEND_DISCARD_EXCEPTION;
}

static bool has_temporary_operands(const zend_op_array *code, const zend_op *op)
{
    bool has_data = op + 1 < code->opcodes + code->last && op[1].opcode == ZEND_OP_DATA;
    return (op->op1_type | op->op2_type | (has_data ? op[1].op1_type : 0)) & TEMPORARY;
}

static bool can_throw_at_current(const zend_execute_data *frame)
{
    const zend_op *op = frame->opline;
    if (frame->call || is_leaving(frame)) {
        return false;
    }
    switch (op->opcode) {
    case ZEND_FE_FETCH_R:
    case ZEND_FE_FETCH_RW:
        return true;
    case ZEND_JMP:
        /* A forward jump may be carrying one branch's value, which no live range covers. */
        return OP_JMP_ADDR(op, op->op1) <= op;
    case ZEND_CATCH:
    case ZEND_FAST_CALL:
    case ZEND_CALL_TRAMPOLINE:
    case ZEND_ADD_ARRAY_ELEMENT:
    case ZEND_ADD_ARRAY_UNPACK:
        return false;
    /* The opcodes on objects may have just called a lazy proxy's factory, whose result the engine leaks if it finds an
     * exception. */
    case ZEND_FETCH_OBJ_R:
    case ZEND_FETCH_OBJ_W:
    case ZEND_FETCH_OBJ_RW:
    case ZEND_FETCH_OBJ_IS:
    case ZEND_FETCH_OBJ_UNSET:
    case ZEND_ASSIGN_OBJ:
    case ZEND_ASSIGN_OBJ_OP:
    case ZEND_ASSIGN_OBJ_REF:
    case ZEND_PRE_INC_OBJ:
    case ZEND_PRE_DEC_OBJ:
    case ZEND_POST_INC_OBJ:
    case ZEND_POST_DEC_OBJ:
    case ZEND_ISSET_ISEMPTY_PROP_OBJ:
    case ZEND_UNSET_OBJ:
    case ZEND_CLONE:
    case ZEND_FE_RESET_R:
    case ZEND_FE_RESET_RW:
    case ZEND_ROPE_INIT:
    case ZEND_BEGIN_SILENCE:
        return !has_temporary_operands(&frame->func->op_array, op) && is_between_opcodes(frame);
    default:
        return !has_temporary_operands(&frame->func->op_array, op);
    }
}

static void throw_at_current(zend_execute_data *frame)
{
    const zend_op *op = frame->opline;
    if (op->opcode == ZEND_ROPE_INIT) {
        /* Unwinding releases the rope's first piece. */
        *(zend_string **)ZEND_CALL_VAR(frame, op->result.var) = ZSTR_EMPTY_ALLOC();
    }
    zend_throw_graceful_exit();
}

/* If the call is to a constructor, unwinding treats the object as unfinished and skips its destructor. */
static bool would_skip_destructor(const zend_execute_data *frame, const zend_op *call)
{
    const zend_op_array *code = &frame->func->op_array;
    for (uint32_t i = 0; i < (uint32_t)code->last_live_range; i++) {
        const zend_live_range *range = &code->live_range[i];
        if ((range->var & ZEND_LIVE_MASK) == ZEND_LIVE_NEW && code->opcodes + range->end == call + 1) {
            return Z_OBJCE_P(ZEND_CALL_VAR(frame, range->var & ~ZEND_LIVE_MASK))->destructor != NULL;
        }
    }
    return false;
}

/*
 * The frame may have jumped here instead of running the previous opcode. That does no harm, because the same values are
 * alive on every path to an opcode, including the result of a call or of a conditional's last branch.
 */
static bool can_throw_at_previous(const zend_execute_data *frame)
{
    const zend_op_array *code = &frame->func->op_array;
    if (frame->opline == code->opcodes || frame->opline->opcode == ZEND_CATCH || !is_between_opcodes(frame)) {
        return false;
    }
    const zend_op *previous = frame->opline - 1;
    return tp_opcode_is_call(previous) ? !would_skip_destructor(frame, previous) : previous->opcode == ZEND_QM_ASSIGN;
}

static void throw_at_previous(zend_execute_data *frame)
{
    const zend_op *previous = --frame->opline;
    zval result;
    ZVAL_UNDEF(&result);
    if (previous->result_type & TEMPORARY) {
        ZVAL_COPY_VALUE(&result, ZEND_CALL_VAR(frame, previous->result.var));
        ZVAL_UNDEF(ZEND_CALL_VAR(frame, previous->result.var));
    }
    zend_throw_graceful_exit();
    zval_ptr_dtor(&result);
}

/*
 * Returns the last opcode of the finally block that has just run, or null if none has or an exception waits for it.
 * Some engines look for interrupts at that opcode, and others after it has jumped back behind the block's FAST_CALL.
 */
static const zend_op *end_of_finished_finally(const zend_execute_data *frame)
{
    const zend_op_array *code = &frame->func->op_array;
    const zend_op *op = frame->opline;
    if (op->opcode == ZEND_FAST_RET) {
        return Z_OPLINE_NUM_P(ZEND_CALL_VAR(frame, op->op1.var)) == NO_FAST_CALL ? NULL : op;
    }
    for (int i = 0; op > code->opcodes && op[-1].opcode == ZEND_FAST_CALL && i < (int)code->last_try_catch; i++) {
        const zend_try_catch_element *block = &code->try_catch_array[i];
        if (code->opcodes + block->finally_op == OP_JMP_ADDR(op - 1, op[-1].op1)) {
            return code->opcodes + block->finally_end;
        }
    }
    return NULL;
}

/* Only some engines free the value of a return that is given up at this opcode, so it is taken from all of them. */
static void throw_at_end_of_finally(zend_execute_data *frame, const zend_op *end)
{
    zval *state = ZEND_CALL_VAR(frame, end->op1.var);
    const zend_op *call = frame->func->op_array.opcodes + Z_OPLINE_NUM_P(state);
    Z_OPLINE_NUM_P(state) = NO_FAST_CALL;
    frame->opline = end;
    zend_throw_graceful_exit();
    if (call->op2_type & TEMPORARY) {
        zval_ptr_dtor(ZEND_CALL_VAR(frame, call->op2.var));
    }
}

static bool is_frameless_call(const zend_op *op)
{
#if PHP_VERSION_ID >= 80400
    return op->opcode >= ZEND_FRAMELESS_ICALL_0 && op->opcode <= ZEND_FRAMELESS_ICALL_3;
#else
    (void)op;
    return false;
#endif
}

/* The frameless call at which the latest interrupts all arrived, and how many arrived there in a row. */
static _Thread_local struct {
    const zend_op *op;
    unsigned count;
} interrupted_call;

/*
 * Some engines also call the hook at the end of a frameless call, when its operands are already freed. To tell that
 * from an interrupt before the call, we ask for another interrupt at once: at most one arrives at the end of the call,
 * and the next then arrives at another opcode.
 */
static bool may_have_run(const zend_op *op, const zend_op *last)
{
    if (!is_frameless_call(op)) {
        return false;
    }
    interrupted_call.count = op == last ? interrupted_call.count + 1 : 1;
    if (interrupted_call.count > 2) {
        return false;
    }
    interrupted_call.op = op;
    zend_atomic_bool_store(&EG(vm_interrupt), true);
    return true;
}

void tp_unwind_not_now(void)
{
    interrupted_call.op = NULL;
}

void tp_unwind_if_harmless(zend_execute_data *frame)
{
    const zend_op *last = interrupted_call.op;
    interrupted_call.op = NULL;
    if (EG(exception)) {
        return;
    }
    if (!tp_is_user_frame(frame)) {
        zend_throw_graceful_exit();
        return;
    }
    /* A loop that spends its time in a finally block may be interrupted nowhere else. */
    const zend_op *end = end_of_finished_finally(frame);
    if (end) {
        throw_at_end_of_finally(frame, end);
    } else if (can_throw_at_current(frame)) {
        throw_at_current(frame);
    } else if (!may_have_run(frame->opline, last) && can_throw_at_previous(frame)) {
        throw_at_previous(frame);
    }
}
