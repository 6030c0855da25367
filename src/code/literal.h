/* Writes and reads the values in compiled code: scalars, strings, arrays of them, and constant expressions. */
#ifndef TP_CODE_LITERAL_H
#define TP_CODE_LITERAL_H

#include "code/snapshot.h"

void tp_literal_write(tp_buffer *out, const zval *literal);
/* The result is reference-counted like any value, so it may outlive the code that it came with. */
void tp_literal_read(tp_code_reader *reader, zval *literal);
/* The string comes with its hash, as the VM expects. It is interned only if this thread has interned it already. */
zend_string *tp_literal_read_string(tp_cursor *cursor);

/*
 * Whether the literal's Z_EXTRA has a meaning. The compiler stores there an expression's cache slot, that an integer
 * offset was written as a string, or which arguments of a partial application are constant.
 */
static inline bool tp_literal_has_extra(const zval *literal)
{
    return Z_TYPE_P(literal) == IS_CONSTANT_AST || Z_TYPE_P(literal) == IS_LONG ||
           (PHP_VERSION_ID >= 80600 && Z_TYPE_P(literal) == IS_ARRAY);
}

/* These write and read a string that may be null. */
void tp_name_write(tp_buffer *out, const zend_string *name);
zend_string *tp_name_read(tp_cursor *cursor);

#endif
