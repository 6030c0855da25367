#include "code/relink.h"

#include "zend_vm.h"

#include "code/partials.h"

size_t tp_relink_spare_literals(const zend_op_array *code)
{
    size_t count = 0;
    for (uint32_t i = 0; i < code->last; i++) {
        count += code->opcodes[i].opcode == ZEND_INIT_FCALL ? 2 : 0;
    }
    return count;
}

/*
 * INIT_FCALL assumes that the function exists, and contains its frame size. If the function does not exist here, the
 * opcode becomes a call by name, and the result is false.
 */
static bool relink_call(zend_op_array *code, zend_op *op)
{
    zend_string *name = Z_STR(code->literals[op->op2.constant]);
    zend_function *function = zend_hash_find_ptr(EG(function_table), name);
    if (function) {
        op->op1.num = zend_vm_calc_used_stack(op->extended_value, function);
        return true;
    }
    op->opcode = ZEND_INIT_FCALL_BY_NAME;
    op->op2.constant = (uint32_t)code->last_literal;
    for (int i = 0; i < 2; i++) {
        ZVAL_STR_COPY(&code->literals[code->last_literal], name);
        code->last_literal++;
    }
    return false;
}

/* The compiler fills $_SERVER and the like when it first meets their names, and copied code is never compiled here. */
static void fill_superglobal(const zend_op_array *code, const zend_op *op)
{
    switch (op->opcode) {
    case ZEND_FETCH_R:
    case ZEND_FETCH_W:
    case ZEND_FETCH_RW:
    case ZEND_FETCH_IS:
    case ZEND_FETCH_FUNC_ARG:
    case ZEND_FETCH_UNSET:
    case ZEND_ISSET_ISEMPTY_VAR:
        if (op->op1_type == IS_CONST && Z_TYPE(code->literals[op->op1.constant]) == IS_STRING) {
            zend_is_auto_global(Z_STR(code->literals[op->op1.constant]));
        }
        break;
    default:
        break;
    }
}

/* Where the compiler has replaced a call such as array_map(), this check names the function by its place in the table.
 */
static void relink_type_check(zend_op_array *code, zend_op *op)
{
#if PHP_VERSION_ID >= 80600
    if (op->opcode == ZEND_TYPE_ASSERT) {
        zval *name = &code->literals[op->op1.constant];
        const Bucket *entry = (const Bucket *)zend_hash_find(EG(function_table), Z_STR_P(name));
        if (entry && Z_FUNC(entry->val)->type == ZEND_INTERNAL_FUNCTION) {
            Z_EXTRA_P(name) = (uint32_t)(entry - EG(function_table)->arData);
        } else {
            MAKE_NOP(op);
        }
    }
#else
    (void)code;
    (void)op;
#endif
}

/* A test build can leave the slots in, to show that the leak tests notice. */
static bool removes_memo_slots(void)
{
#ifdef TP_TESTING
    return !getenv("TASKPOOL_KEEP_MEMO_SLOTS");
#else
    return true;
#endif
}

void tp_relink(zend_op_array *code)
{
    zend_op *end = code->opcodes + code->last;
    bool callees_known = true;
    for (zend_op *op = code->opcodes; op < end; op++) {
        if (op->opcode == ZEND_INIT_FCALL && !relink_call(code, op)) {
            callees_known = false;
        }
        relink_type_check(code, op);
        fill_superglobal(code, op);
    }
    for (zend_op *op = code->opcodes; op < end; op++) {
        if (!callees_known && tp_opcode_is_call(op)) {
            op->opcode = ZEND_DO_FCALL;
        }
        /* A memoized closure is pinned until the request ends, and would pin all of the task's code with it. */
        if (tp_opcode_may_memoize(op) && removes_memo_slots()) {
            op->extended_value = TP_NO_MEMO_SLOT;
        }
        /* OPcache would keep the partial application under this opcode's address, which a later task's code reuses. */
        if (tp_opcode_makes_partial(op)) {
            op->extended_value &= ~(uint32_t)ZEND_PARTIAL_CACHEABLE_IN_SHM;
            tp_partials_watch(code);
        }
        if (op->op1_type == IS_CONST) {
            ZEND_PASS_TWO_UPDATE_CONSTANT(code, op, op->op1);
        }
        if (op->op2_type == IS_CONST) {
            ZEND_PASS_TWO_UPDATE_CONSTANT(code, op, op->op2);
        }
    }
    /* A handler's choice depends on the next opcode too. */
    for (zend_op *op = code->opcodes; op < end; op++) {
        zend_vm_set_opcode_handler(op);
    }
}

bool tp_code_has_memo_slots(const zend_op_array *code)
{
    for (uint32_t i = 0; TP_ENGINE_MEMOIZES_CLOSURES && i < code->last; i++) {
        const zend_op *op = &code->opcodes[i];
        if (tp_opcode_makes_partial(op) || (tp_opcode_may_memoize(op) && op->extended_value != TP_NO_MEMO_SLOT)) {
            return true;
        }
    }
    for (uint32_t i = 0; i < code->num_dynamic_func_defs; i++) {
        if (tp_code_has_memo_slots(code->dynamic_func_defs[i])) {
            return true;
        }
    }
    return false;
}
