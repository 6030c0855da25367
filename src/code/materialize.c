/*
 * The reading half of snapshot.h. It uses no memory that only the end of the request frees, since a worker's request
 * may last for ever.
 */
#include "code/snapshot.h"

#include "zend_attributes.h"

#include "code/classes.h"
#include "code/literal.h"
#include "code/relink.h"

static uint32_t read_number(tp_code_reader *reader)
{
    return (uint32_t)tp_cursor_varint(&reader->cursor);
}

static void *read_block(tp_code_reader *reader, size_t size)
{
    void *block = size ? emalloc(size) : NULL;
    if (block) {
        tp_cursor_copy(&reader->cursor, block, size);
    }
    return block;
}

static void read_header(tp_code_reader *reader, zend_op_array *code)
{
    memset(code, 0, sizeof(*code));
    code->type = ZEND_USER_FUNCTION;
    code->fn_flags = read_number(reader);
    code->num_args = read_number(reader);
    code->required_num_args = read_number(reader);
    code->T = read_number(reader);
    code->cache_size = (int)read_number(reader);
    code->last_var = (int)read_number(reader);
    code->last = read_number(reader);
    code->last_live_range = (int)read_number(reader);
    code->last_try_catch = (int)read_number(reader);
    code->line_start = read_number(reader);
    code->line_end = read_number(reader);
    code->last_literal = (int)read_number(reader);
    code->num_dynamic_func_defs = read_number(reader);
    TP_CURSOR_READ_VALUE(&reader->cursor, code->arg_flags);
    code->function_name = tp_literal_read_string(&reader->cursor);
    code->filename = tp_literal_read_string(&reader->cursor);
    code->doc_comment = tp_name_read(&reader->cursor);
#if PHP_VERSION_ID >= 80600
    code->fn_flags2 = read_number(reader);
#endif
    code->refcount = emalloc(sizeof(*code->refcount));
    *code->refcount = 1;
}

static void read_literal(tp_code_reader *reader, zval *literal)
{
    if (tp_cursor_byte(&reader->cursor)) {
        ZVAL_STR(literal, tp_class_site_read(&reader->cursor, &reader->problem));
    } else {
        tp_literal_read(reader, literal);
    }
    Z_EXTRA_P(literal) = tp_literal_has_extra(literal) ? read_number(reader) : 0;
}

/* Opcodes and literals share one block, as the compiler leaves them. */
static void read_body(tp_code_reader *reader, zend_op_array *code)
{
    size_t opcodes_size = code->last * sizeof(zend_op);
    code->opcodes = read_block(reader, opcodes_size);
    size_t literal_count = (size_t)code->last_literal + tp_relink_spare_literals(code);
    code->opcodes = erealloc(code->opcodes, opcodes_size + literal_count * sizeof(zval));
    code->literals = (zval *)(code->opcodes + code->last);
    for (uint32_t i = 0; i < (uint32_t)code->last_literal; i++) {
        read_literal(reader, &code->literals[i]);
    }
    tp_relink(code);
}

static zend_type read_type(tp_code_reader *reader)
{
    zend_type type = {.type_mask = read_number(reader)};
    if (ZEND_TYPE_HAS_LIST(type)) {
        uint32_t count = read_number(reader);
        zend_type_list *list = emalloc(ZEND_TYPE_LIST_SIZE(count));
        list->num_types = count;
        for (uint32_t i = 0; i < count; i++) {
            list->types[i] = read_type(reader);
        }
        type.ptr = list;
    } else if (ZEND_TYPE_HAS_NAME(type)) {
        type.ptr = tp_literal_read_string(&reader->cursor);
    }
    return type;
}

static void read_signature(tp_code_reader *reader, zend_op_array *code)
{
    uint32_t returns = (code->fn_flags & ZEND_ACC_HAS_RETURN_TYPE) != 0;
    uint32_t count = returns + code->num_args + ((code->fn_flags & ZEND_ACC_VARIADIC) != 0);
    if (!count) {
        return;
    }
    zend_arg_info *signature = ecalloc(count, sizeof(zend_arg_info));
    for (uint32_t i = 0; i < count; i++) {
        signature[i].name = tp_name_read(&reader->cursor);
        signature[i].type = read_type(reader);
#if PHP_VERSION_ID >= 80600
        signature[i].doc_comment = tp_name_read(&reader->cursor);
#endif
    }
    code->arg_info = signature + returns;
}

static void read_attributes(tp_code_reader *reader, zend_op_array *code)
{
    for (uint32_t left = read_number(reader); left; left--) {
        struct {
            uint32_t count, flags, offset, line;
        } numbers;
        TP_CURSOR_READ_VALUE(&reader->cursor, numbers);
        zend_string *name = tp_literal_read_string(&reader->cursor);
        zend_attribute *attribute =
            zend_add_attribute(&code->attributes, name, numbers.count, numbers.flags, numbers.offset, numbers.line);
        zend_string_release(name);
        for (uint32_t i = 0; i < numbers.count; i++) {
            attribute->args[i].name = tp_name_read(&reader->cursor);
            tp_literal_read(reader, &attribute->args[i].value);
        }
    }
}

static void read_variables(tp_code_reader *reader, zend_op_array *code)
{
    uint32_t count = read_number(reader);
    code->static_variables = count ? zend_new_array(count - 1) : NULL;
    for (; count > 1; count--) {
        zval value;
        zend_string *name = tp_literal_read_string(&reader->cursor);
        tp_literal_read(reader, &value);
        zend_hash_add_new(code->static_variables, name, &value);
        zend_string_release(name);
    }
    code->vars = code->last_var ? safe_emalloc((size_t)code->last_var, sizeof(zend_string *), 0) : NULL;
    for (int i = 0; i < code->last_var; i++) {
        code->vars[i] = tp_literal_read_string(&reader->cursor);
    }
}

/* The engine frees the list but never the headers that it points to, so they lie in the list's own block. */
static void read_nested(tp_code_reader *reader, zend_op_array *code)
{
    uint32_t count = code->num_dynamic_func_defs;
    if (!count) {
        return;
    }
    code->dynamic_func_defs = safe_emalloc(count, sizeof(zend_op_array *) + sizeof(zend_op_array), 0);
    zend_op_array *headers = (zend_op_array *)(code->dynamic_func_defs + count);
    for (uint32_t i = 0; i < count; i++) {
        code->dynamic_func_defs[i] = &headers[i];
        tp_code_read(reader, &headers[i]);
    }
}

void tp_code_read(tp_code_reader *reader, zend_op_array *code)
{
    zend_op_array *outer = reader->code;
    reader->code = code;
    read_header(reader, code);
    read_body(reader, code);
    read_signature(reader, code);
    read_attributes(reader, code);
    read_variables(reader, code);
    code->live_range = read_block(reader, (size_t)code->last_live_range * sizeof(zend_live_range));
    code->try_catch_array = read_block(reader, (size_t)code->last_try_catch * sizeof(zend_try_catch_element));
    read_nested(reader, code);
    reader->code = outer;
    if (code->fn_flags & ZEND_ACC_CLOSURE) {
        /*
         * If the prototype's cache is on the heap, so is each closure's. Otherwise they would come from the arena, and
         * leak.
         */
        code->fn_flags |= ZEND_ACC_HEAP_RT_CACHE;
        ZEND_MAP_PTR_INIT(code->run_time_cache, emalloc(sizeof(void *)));
    } else {
        reader->declares_functions = true;
    }
}
