/* Whether this thread's script has failed: by a fatal error, or an uncaught exception with a handler or without. */
#ifndef TP_ENGINE_SCRIPT_H
#define TP_ENGINE_SCRIPT_H

#include "engine/compat.h"

void tp_script_startup(void);
void tp_script_begin_request(void);
/* From now on, a call of the exception handler is noticed. Scripts that make no pool are left alone. */
void tp_script_watch(void);
void tp_script_note_failure(void);
bool tp_script_has_failed(void);

#endif
