/*
 * Adapts copied opcodes to this thread. Their compiler made assumptions, such as which functions exist, that may not
 * hold here.
 */
#ifndef TP_CODE_RELINK_H
#define TP_CODE_RELINK_H

#include "engine/compat.h"

/* How many literals tp_relink() may add after the existing ones. */
size_t tp_relink_spare_literals(const zend_op_array *code);
/* The code's constant operands must be indexes into its literals. */
void tp_relink(zend_op_array *code);

/* Whether a closure literal, f(...) or f(?, 1) in it, at any depth, would keep something until the request ends. */
bool tp_code_has_memo_slots(const zend_op_array *code);

#endif
