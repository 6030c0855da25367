#include "code/snapshot.h"

#include "zend_attributes.h"

#include "code/classes.h"
#include "code/literal.h"

/* These flags describe one copy of the code or one closure's binding, so they are not part of a snapshot. */
#define FLAGS_OF_THE_COPY (ZEND_ACC_IMMUTABLE | ZEND_ACC_HEAP_RT_CACHE | ZEND_ACC_PRELOADED | ZEND_ACC_PUBLIC)

/*
 * Counts the nested functions to copy. A partial application lists the closure that it calls only to keep that alive,
 * and so has none.
 */
static uint32_t count_nested(const zend_op_array *code)
{
    for (const zend_op *op = code->opcodes; code->num_dynamic_func_defs && op < code->opcodes + code->last; op++) {
        if (op->opcode == ZEND_DECLARE_LAMBDA_FUNCTION || op->opcode == ZEND_DECLARE_FUNCTION) {
            return code->num_dynamic_func_defs;
        }
    }
    return 0;
}

static void write_header(tp_buffer *out, const zend_op_array *code)
{
    const uint32_t numbers[] = {code->fn_flags & ~FLAGS_OF_THE_COPY,
                                code->num_args,
                                code->required_num_args,
                                code->T,
                                (uint32_t)code->cache_size,
                                (uint32_t)code->last_var,
                                code->last,
                                (uint32_t)code->last_live_range,
                                (uint32_t)code->last_try_catch,
                                code->line_start,
                                code->line_end,
                                (uint32_t)code->last_literal,
                                count_nested(code)};
    for (size_t i = 0; i < TP_COUNT_OF(numbers); i++) {
        tp_buffer_put_varint(out, numbers[i]);
    }
    TP_BUFFER_PUT_VALUE(out, code->arg_flags);
    tp_buffer_put_string(out, code->function_name);
    tp_buffer_put_string(out, code->filename);
    tp_name_write(out, code->doc_comment);
#if PHP_VERSION_ID >= 80600
    tp_buffer_put_varint(out, code->fn_flags2);
#endif
}

static void write_type(tp_buffer *out, zend_type type)
{
    tp_buffer_put_varint(out, ZEND_TYPE_FULL_MASK(type) & ~_ZEND_TYPE_ARENA_BIT);
    if (ZEND_TYPE_HAS_LIST(type)) {
        tp_buffer_put_varint(out, ZEND_TYPE_LIST(type)->num_types);
        for (uint32_t i = 0; i < ZEND_TYPE_LIST(type)->num_types; i++) {
            write_type(out, ZEND_TYPE_LIST(type)->types[i]);
        }
    } else if (ZEND_TYPE_HAS_NAME(type)) {
        tp_buffer_put_string(out, ZEND_TYPE_NAME(type));
    }
}

static void write_signature(tp_buffer *out, const zend_op_array *code)
{
    int count = (int)code->num_args + ((code->fn_flags & ZEND_ACC_VARIADIC) != 0);
    for (int i = code->fn_flags & ZEND_ACC_HAS_RETURN_TYPE ? -1 : 0; i < count; i++) {
        tp_name_write(out, code->arg_info[i].name);
        write_type(out, code->arg_info[i].type);
#if PHP_VERSION_ID >= 80600
        tp_name_write(out, i < 0 ? NULL : code->arg_info[i].doc_comment);
#endif
    }
}

static void write_attributes(tp_buffer *out, HashTable *attributes)
{
    tp_buffer_put_varint(out, attributes ? zend_hash_num_elements(attributes) : 0);
    if (!attributes) {
        return;
    }
    const zend_attribute *attribute = NULL;
    ZEND_HASH_FOREACH_PTR (attributes, attribute) {
        const uint32_t numbers[] = {attribute->argc, attribute->flags, attribute->offset, attribute->lineno};
        TP_BUFFER_PUT_VALUE(out, numbers);
        tp_buffer_put_string(out, attribute->name);
        for (uint32_t i = 0; i < attribute->argc; i++) {
            tp_name_write(out, attribute->args[i].name);
            tp_literal_write(out, &attribute->args[i].value);
        }
    }
    ZEND_HASH_FOREACH_END();
}

static void write_variables(tp_buffer *out, HashTable *variables, bool with_values)
{
    tp_buffer_put_varint(out, variables ? variables->nNumUsed + 1 : 0);
    /*
     * The loop goes by position, because ZEND_HASH_FOREACH would skip an arrow function's capture of an unset variable.
     */
    for (uint32_t i = 0; variables && i < variables->nNumUsed; i++) {
        tp_buffer_put_string(out, variables->arData[i].key);
        tp_literal_write(out, with_values ? &variables->arData[i].val : &EG(uninitialized_zval));
    }
}

static uint32_t literal_index(const zend_op_array *code, const zend_op *op, znode_op operand)
{
    return (uint32_t)(RT_CONSTANT(op, operand) - code->literals);
}

/* The key under which the compiler filed a class differs in each compilation, so it travels as the class's site. */
static void write_literals(tp_buffer *out, const zend_op_array *code)
{
    bool *is_class_key = ecalloc((size_t)code->last_literal + 1, sizeof(bool));
    for (const zend_op *op = code->opcodes; op < code->opcodes + code->last; op++) {
        if (op->opcode == ZEND_DECLARE_ANON_CLASS || op->opcode == ZEND_DECLARE_CLASS) {
            is_class_key[literal_index(code, op, op->op1) + (op->opcode == ZEND_DECLARE_CLASS)] = true;
        }
    }
    for (uint32_t i = 0; i < (uint32_t)code->last_literal; i++) {
        tp_buffer_put_byte(out, is_class_key[i]);
        if (is_class_key[i]) {
            tp_class_site_write(out, Z_STR(code->literals[i]), code->filename);
        } else {
            tp_literal_write(out, &code->literals[i]);
        }
        if (tp_literal_has_extra(&code->literals[i])) {
            tp_buffer_put_varint(out, Z_EXTRA(code->literals[i]));
        }
    }
    efree(is_class_key);
}

static void write_opcodes(tp_buffer *out, const zend_op_array *code)
{
    for (const zend_op *op = code->opcodes; op < code->opcodes + code->last; op++) {
        zend_op portable = *op;
        portable.handler = NULL;
        if (op->op1_type == IS_CONST) {
            portable.op1.constant = literal_index(code, op, op->op1);
        }
        if (op->op2_type == IS_CONST) {
            portable.op2.constant = literal_index(code, op, op->op2);
        }
        TP_BUFFER_PUT_VALUE(out, portable);
    }
}

void tp_code_write(tp_buffer *out, const zend_op_array *code, bool with_values)
{
    write_header(out, code);
    write_opcodes(out, code);
    write_literals(out, code);
    write_signature(out, code);
    write_attributes(out, code->attributes);
    write_variables(out, code->static_variables, with_values);
    for (int i = 0; i < code->last_var; i++) {
        tp_buffer_put_string(out, code->vars[i]);
    }
    tp_buffer_put(out, code->live_range, (size_t)code->last_live_range * sizeof(zend_live_range));
    tp_buffer_put(out, code->try_catch_array, (size_t)code->last_try_catch * sizeof(zend_try_catch_element));
    for (uint32_t i = 0, count = count_nested(code); i < count; i++) {
        tp_code_write(out, code->dynamic_func_defs[i], true);
    }
}

void tp_snapshot_write(tp_buffer *out, const zend_op_array *closure)
{
    tp_buffer_put_string(out, closure->filename);
    tp_buffer_put_varint(out, closure->line_start);
    tp_buffer_put_byte(out, tp_code_is_opcache_owned(closure));
    tp_code_write(out, closure, false);
}

tp_snapshot_origin tp_snapshot_read_origin(tp_cursor *cursor)
{
    tp_snapshot_origin origin = {.file = tp_cursor_text(cursor)};
    origin.line = (uint32_t)tp_cursor_varint(cursor);
    origin.from_opcache = tp_cursor_byte(cursor);
    return origin;
}
