/* Throws the engine's graceful exit, which no catch block catches, while finally blocks and destructors run. */
#ifndef TP_ENGINE_UNWIND_H
#define TP_ENGINE_UNWIND_H

#include "engine/compat.h"

/* For internal functions. */
void tp_unwind(void);
/* For the interrupt hook. It does nothing where values would leak or be freed twice. */
void tp_unwind_if_harmless(zend_execute_data *frame);
/* For the interrupt hook, whenever it does not call that. */
void tp_unwind_not_now(void);

#endif
