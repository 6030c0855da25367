#include "code/captures.h"

#include "engine/frames.h"

/* The compiler puts a name's lowercase form in the literal after it, and the form without a namespace after that. */
static void *find_literal(const HashTable *table, const zend_op *op, znode_op operand, int form)
{
    return zend_hash_find_ptr(table, Z_STR_P(RT_CONSTANT(op, operand) + form));
}

/* Returns the function that a call will reach, or null if only running the code would tell. */
static const zend_function *callee_of(const zend_op *start, const zend_class_entry *scope)
{
    if (start->op2_type != IS_CONST) {
        return NULL;
    }
    if (start->opcode == ZEND_INIT_METHOD_CALL || start->opcode == ZEND_INIT_STATIC_METHOD_CALL) {
        const zend_class_entry *class = start->op1_type == IS_UNUSED ? scope : NULL;
        if (start->opcode == ZEND_INIT_STATIC_METHOD_CALL && start->op1_type == IS_CONST) {
            class = find_literal(EG(class_table), start, start->op1, 1);
        }
        return class ? find_literal(&class->function_table, start, start->op2, 1) : NULL;
    }
    bool has_namespace = start->opcode == ZEND_INIT_NS_FCALL_BY_NAME;
    if (!has_namespace && start->opcode != ZEND_INIT_FCALL_BY_NAME) {
        return NULL;
    }
    const zend_function *function = find_literal(EG(function_table), start, start->op2, 1);
    return !function && has_namespace ? find_literal(EG(function_table), start, start->op2, 2) : function;
}

/* Whether an argument is passed by reference, for a call in which the compiler could not tell. */
static bool is_sent_by_reference(const zend_op *send, const zend_class_entry *scope)
{
    const zend_function *callee = send->op2_type == IS_CONST ? NULL : callee_of(tp_start_of_call(send), scope);
    return callee && ARG_MUST_BE_SENT_BY_REF(callee, send->op2.num);
}

static bool writes_first_operand(const zend_op *op, const zend_class_entry *scope)
{
    switch (op->opcode) {
    case ZEND_ASSIGN:
    case ZEND_ASSIGN_OP:
    case ZEND_ASSIGN_DIM:
    case ZEND_ASSIGN_DIM_OP:
    case ZEND_PRE_INC:
    case ZEND_PRE_DEC:
    case ZEND_POST_INC:
    case ZEND_POST_DEC:
    case ZEND_FETCH_DIM_W:
    case ZEND_FETCH_DIM_RW:
    case ZEND_FETCH_DIM_UNSET:
    case ZEND_UNSET_DIM:
    case ZEND_FETCH_LIST_W:
    case ZEND_FE_RESET_RW:
    case ZEND_MAKE_REF:
    case ZEND_SEND_REF:
    case ZEND_RETURN_BY_REF:
    /* A change to a captured object counts too, because the script would expect to see it. */
    case ZEND_ASSIGN_OBJ:
    case ZEND_ASSIGN_OBJ_OP:
    case ZEND_PRE_INC_OBJ:
    case ZEND_PRE_DEC_OBJ:
    case ZEND_POST_INC_OBJ:
    case ZEND_POST_DEC_OBJ:
    case ZEND_FETCH_OBJ_W:
    case ZEND_FETCH_OBJ_RW:
    case ZEND_UNSET_OBJ:
        return true;
    case ZEND_INIT_ARRAY:
    case ZEND_ADD_ARRAY_ELEMENT:
        return op->extended_value & ZEND_ARRAY_ELEMENT_REF;
    case ZEND_OP_DATA:
        return op[-1].opcode == ZEND_ASSIGN_OBJ_REF || op[-1].opcode == ZEND_ASSIGN_STATIC_PROP_REF;
    case ZEND_SEND_VAR_EX:
        return is_sent_by_reference(op, scope);
    case ZEND_FETCH_DIM_FUNC_ARG:
        while (op[1].opcode == ZEND_FETCH_DIM_FUNC_ARG) {
            op++;
        }
        return op[1].opcode == ZEND_SEND_FUNC_ARG && is_sent_by_reference(op + 1, scope);
    default:
        return false;
    }
}

static bool is_variable(const zend_op_array *code, uint8_t type, znode_op operand, const zend_string *name)
{
    return type == IS_CV && zend_string_equals(code->vars[EX_VAR_TO_NUM(operand.var)], name);
}

static bool writes(const zend_op_array *code, const zend_string *name, const zend_class_entry *scope)
{
    const zend_op_array *inner = NULL;
    for (const zend_op *op = code->opcodes; op < code->opcodes + code->last; op++) {
        if (op->opcode == ZEND_DECLARE_LAMBDA_FUNCTION) {
            inner = code->dynamic_func_defs[op->op2.num];
        }
        if (is_variable(code, op->op1_type, op->op1, name) && writes_first_operand(op, scope)) {
            return true;
        }
        if (op->opcode == ZEND_CATCH && is_variable(code, op->result_type, op->result, name)) {
            return true;
        }
        if (!is_variable(code, op->op2_type, op->op2, name)) {
            continue;
        }
        bool is_passed_in = op->opcode == ZEND_BIND_LEXICAL && (op->extended_value & ZEND_BIND_REF) && inner;
        if (op->opcode == ZEND_ASSIGN_REF || op->opcode == ZEND_FE_FETCH_R ||
            (is_passed_in && writes(inner, name, scope))) {
            return true;
        }
    }
    return false;
}

bool tp_code_writes_variable(const zend_op_array *closure, const zend_string *name)
{
    return writes(closure, name, closure->scope);
}
