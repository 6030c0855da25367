/*
 * Stops running PHP code by throwing the engine's graceful exit. No catch block catches that exit, but finally blocks
 * and destructors run.
 */
#ifndef TP_ENGINE_UNWIND_H
#define TP_ENGINE_UNWIND_H

#include "engine/compat.h"

/* Throws the exit from inside an internal function, where that is always safe. */
void tp_unwind(void);
/* Throws the exit from the interrupt hook, unless values would leak or be freed twice at this opcode. */
void tp_unwind_if_harmless(zend_execute_data *frame);
/* The interrupt hook must call this whenever it does not call tp_unwind_if_harmless(). */
void tp_unwind_not_now(void);

#endif
