/*
 * Finds out from a closure's opcodes whether it writes a captured variable. Nothing here runs PHP code or loads a
 * class.
 */
#ifndef TP_CODE_CAPTURES_H
#define TP_CODE_CAPTURES_H

#include "engine/compat.h"

/*
 * Whether the closure, or one inside it, assigns to the variable or takes a reference to it. Passing the variable
 * to a function that is known only at run time does not count, since few functions take references.
 */
bool tp_code_writes_variable(const zend_op_array *closure, const zend_string *name);

#endif
