/* Gives deeply nested PHP calls a new C stack, since the size of a process's own cannot be changed once it runs. */
#ifndef TP_ENGINE_STACK_H
#define TP_ENGINE_STACK_H

#include "engine/compat.h"

/*
 * Runs `work` to its end on a stack as large as a script's. It must not bail out. False, with an exception and without
 * the call, if the stack could not be allocated.
 */
bool tp_call_on_new_stack(void (*work)(void *), void *context);

#endif
