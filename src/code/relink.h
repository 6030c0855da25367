/* Fits copied opcodes to this thread: what their compiler took for granted may not hold here. */
#ifndef TP_CODE_RELINK_H
#define TP_CODE_RELINK_H

#include "engine/compat.h"

/* The room that tp_relink() may need behind the literals. */
size_t tp_relink_spare_literals(const zend_op_array *code);
/* Constant operands come in as indexes into the literals. */
void tp_relink(zend_op_array *code);

/* Whether a closure literal, f(...) or f(?, 1) in it, at any depth, would keep something until the request ends. */
bool tp_code_has_memo_slots(const zend_op_array *code);

#endif
