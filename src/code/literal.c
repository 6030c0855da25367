#include "code/literal.h"

#include "code/partials.h"

zend_string *tp_literal_read_string(tp_cursor *cursor)
{
    tp_text text = tp_cursor_text(cursor);
    zend_string *string = zend_string_init_existing_interned(text.bytes, text.size, false);
    zend_string_hash_val(string);
    return string;
}

void tp_name_write(tp_buffer *out, const zend_string *name)
{
    tp_buffer_put_byte(out, name != NULL);
    if (name) {
        tp_buffer_put_string(out, name);
    }
}

zend_string *tp_name_read(tp_cursor *cursor)
{
    return tp_cursor_byte(cursor) ? tp_literal_read_string(cursor) : NULL;
}

static bool holds_value(const zend_ast *node)
{
    return node->kind == ZEND_AST_ZVAL || node->kind == ZEND_AST_CONSTANT;
}

static zend_ast **children_of(zend_ast *node, uint32_t *count)
{
    if (zend_ast_is_list(node)) {
        *count = zend_ast_get_list(node)->children;
        return zend_ast_get_list(node)->child;
    }
    if (TP_AST_HAS_ARGUMENTS(node)) {
        *count = 1;
        return &((tp_callable_node *)node)->args;
    }
    *count = holds_value(node) || TP_AST_HOLDS_CODE(node) ? 0 : zend_ast_get_num_children(node);
    return node->child;
}

static size_t node_size(zend_ast *node)
{
    uint32_t count = 0;
    zend_ast **children = children_of(node, &count);
    if (TP_AST_HOLDS_CODE(node)) {
        return TP_AST_CODE_NODE_SIZE + sizeof(zend_op_array);
    }
    if (TP_AST_CACHES_FUNCTION(node)) {
        return TP_AST_CACHE_NODE_SIZE;
    }
    return holds_value(node) ? sizeof(zend_ast_zval) : (size_t)((char *)(children + count) - (char *)node);
}

static size_t tree_size(zend_ast *node)
{
    uint32_t count = 0;
    zend_ast **children = children_of(node, &count);
    size_t size = node_size(node);
    for (uint32_t i = 0; i < count; i++) {
        size += children[i] ? tree_size(children[i]) : 0;
    }
    return size;
}

static void write_tree(tp_buffer *out, zend_ast *node)
{
    tp_buffer_put_varint(out, node ? node->kind : 0);
    if (!node) {
        return;
    }
    uint32_t count = 0;
    zend_ast **children = children_of(node, &count);
    tp_buffer_put_varint(out, node->attr);
    /* Values and lists have no `lineno` field that every PHP version sets, so they get 0. */
    tp_buffer_put_varint(out, holds_value(node) || zend_ast_is_list(node) ? 0 : node->lineno);
    tp_buffer_put_varint(out, count);
    if (holds_value(node)) {
        tp_literal_write(out, &((zend_ast_zval *)node)->val);
    } else if (TP_AST_HOLDS_CODE(node)) {
        tp_code_write(out, TP_AST_CODE(node), true);
    } else if (TP_AST_HAS_ARGUMENTS(node)) {
        tp_name_write(out, ((tp_callable_node *)node)->filename);
        tp_name_write(out, ((tp_callable_node *)node)->name);
    }
    for (uint32_t i = 0; i < count; i++) {
        write_tree(out, children[i]);
    }
}

static void read_callable(tp_code_reader *reader, zend_ast *node)
{
    tp_callable_node *callable = (tp_callable_node *)node;
    node->attr &= (zend_ast_attr)~ZEND_PARTIAL_CACHEABLE_IN_SHM;
    callable->filename = tp_name_read(&reader->cursor);
    callable->name = tp_name_read(&reader->cursor);
    if (callable->filename && reader->code) {
        tp_partials_watch(reader->code);
        zend_string_release(callable->filename);
        callable->filename = zend_string_copy(reader->code->filename);
    }
}

/* Builds the tree in the zeroed memory at `*space`, and advances `*space` past it. */
static zend_ast *read_tree(tp_code_reader *reader, char **space)
{
    zend_ast_kind kind = (zend_ast_kind)tp_cursor_varint(&reader->cursor);
    if (!kind) {
        return NULL;
    }
    zend_ast *node = (zend_ast *)*space;
    node->kind = kind;
    node->attr = (zend_ast_attr)tp_cursor_varint(&reader->cursor);
    node->lineno = (uint32_t)tp_cursor_varint(&reader->cursor);
    uint32_t count = (uint32_t)tp_cursor_varint(&reader->cursor);
    if (zend_ast_is_list(node)) {
        zend_ast_get_list(node)->children = count;
    } else if (holds_value(node)) {
        tp_literal_read(reader, &((zend_ast_zval *)node)->val);
    } else if (TP_AST_HOLDS_CODE(node)) {
        TP_AST_CODE(node) = (zend_op_array *)(*space + TP_AST_CODE_NODE_SIZE);
        tp_code_read(reader, TP_AST_CODE(node));
    } else if (TP_AST_HAS_ARGUMENTS(node)) {
        read_callable(reader, node);
    }
    *space += node_size(node);
    zend_ast **children = children_of(node, &count);
    for (uint32_t i = 0; i < count; i++) {
        children[i] = read_tree(reader, space);
    }
    return node;
}

static void read_expression(tp_code_reader *reader, zval *literal)
{
    zend_ast_ref *expression = ecalloc(1, sizeof(zend_ast_ref) + tp_cursor_varint(&reader->cursor));
    char *space = (char *)GC_AST(expression);
    GC_SET_REFCOUNT(expression, 1);
    GC_TYPE_INFO(expression) = GC_CONSTANT_AST;
    read_tree(reader, &space);
    ZVAL_AST(literal, expression);
}

static void write_array(tp_buffer *out, HashTable *array)
{
    zend_ulong index = 0;
    zend_string *key = NULL;
    zval *element = NULL;
    tp_buffer_put_varint(out, zend_hash_num_elements(array));
    ZEND_HASH_FOREACH_KEY_VAL (array, index, key, element) {
        tp_name_write(out, key);
        tp_buffer_put_varint(out, key ? 0 : index);
        tp_literal_write(out, element);
    }
    ZEND_HASH_FOREACH_END();
}

static void read_array(tp_code_reader *reader, zval *literal)
{
    uint32_t count = (uint32_t)tp_cursor_varint(&reader->cursor);
    if (!count) {
        ZVAL_EMPTY_ARRAY(literal);
        return;
    }
    array_init_size(literal, count);
    for (; count; count--) {
        zval element;
        zend_string *key = tp_name_read(&reader->cursor);
        zend_ulong index = tp_cursor_varint(&reader->cursor);
        tp_literal_read(reader, &element);
        if (key) {
            zend_hash_add_new(Z_ARR_P(literal), key, &element);
            zend_string_release(key);
        } else {
            zend_hash_index_add(Z_ARR_P(literal), index, &element);
        }
    }
}

void tp_literal_write(tp_buffer *out, const zval *literal)
{
    tp_buffer_put_byte(out, Z_TYPE_P(literal));
    switch (Z_TYPE_P(literal)) {
    case IS_NULL:
        /* PHP 8.3 uses the type's flags to mark a static variable that has no value yet. */
        tp_buffer_put_varint(out, Z_TYPE_INFO_P(literal));
        break;
    case IS_LONG:
    case IS_DOUBLE:
        TP_BUFFER_PUT_VALUE(out, literal->value);
        break;
    case IS_STRING:
        tp_buffer_put_string(out, Z_STR_P(literal));
        break;
    case IS_ARRAY:
        write_array(out, Z_ARR_P(literal));
        break;
    case IS_CONSTANT_AST:
        tp_buffer_put_varint(out, tree_size(Z_ASTVAL_P(literal)));
        write_tree(out, Z_ASTVAL_P(literal));
        break;
    default:
        break;
    }
}

void tp_literal_read(tp_code_reader *reader, zval *literal)
{
    uint8_t type = tp_cursor_byte(&reader->cursor);
    Z_TYPE_INFO_P(literal) = type;
    switch (type) {
    case IS_UNDEF:
    case IS_FALSE:
    case IS_TRUE:
        break;
    case IS_NULL:
        Z_TYPE_INFO_P(literal) = (uint32_t)tp_cursor_varint(&reader->cursor);
        break;
    case IS_LONG:
    case IS_DOUBLE:
        TP_CURSOR_READ_VALUE(&reader->cursor, literal->value);
        break;
    case IS_STRING:
        ZVAL_STR(literal, tp_literal_read_string(&reader->cursor));
        break;
    case IS_ARRAY:
        read_array(reader, literal);
        break;
    case IS_CONSTANT_AST:
        read_expression(reader, literal);
        break;
    default:
        ZVAL_NULL(literal);
        if (!reader->problem) {
            reader->problem = ZSTR_INIT_LITERAL("the compiler put an object or a resource into its code", false);
        }
    }
}
