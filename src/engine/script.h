/*
 * Tells whether this thread's script has failed: by a fatal error, or by an uncaught exception, even one that went to
 * an exception handler.
 */
#ifndef TP_ENGINE_SCRIPT_H
#define TP_ENGINE_SCRIPT_H

#include "engine/compat.h"

void tp_script_startup(void);
void tp_script_begin_request(void);
/* Starts to notice calls of the exception handler. It is not done earlier, so scripts without a pool are unaffected. */
void tp_script_watch(void);
void tp_script_note_failure(void);
bool tp_script_has_failed(void);

#endif
